//! Which branches of a failed `anyOf` or `oneOf` the author can have meant.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;

/// The errors against one alternative.
pub type Branch = Vec<ValidationError<'static>>;

/// The branches of `parent` that are not plainly about something else.
pub fn plausible<'a>(parent: &ValidationError, branches: &'a [Branch]) -> Vec<&'a Branch> {
    branches.iter().filter(|branch| mismatch(parent, branch).is_none()).collect()
}

/// One error for each branch that came nearest, when no single one was meant.
pub fn reasons<'a>(
    parent: &ValidationError,
    branches: &'a [Branch],
) -> Vec<&'a ValidationError<'static>> {
    let plausible = plausible(parent, branches);
    if !plausible.is_empty() {
        return plausible.iter().filter_map(|branch| branch.first()).collect();
    }
    // A branch that objects to a tag has at least accepted the value's type.
    let mismatches = branches.iter().filter_map(|branch| mismatch(parent, branch));
    let deepest = mismatches.clone().map(depth).max();
    mismatches.filter(|error| Some(depth(error)) == deepest).collect()
}

/// The first of `reasons`, if all are about the same field.
pub fn common<'a>(reasons: &[&'a ValidationError<'a>]) -> Option<&'a ValidationError<'a>> {
    let first = *reasons.first()?;
    reasons.iter().all(|other| other.instance_path() == first.instance_path()).then_some(first)
}

/// The error that rules a branch out: the value is of another kind altogether, or has another tag,
/// such as `type: tcp` where the branch wants `type: http`.
fn mismatch<'a>(
    parent: &ValidationError,
    branch: &'a Branch,
) -> Option<&'a ValidationError<'static>> {
    branch.iter().find(|error| match depth(error).saturating_sub(depth(parent)) {
        0 => {
            matches!(error.kind(), Kind::Type { .. } | Kind::FalseSchema)
                || !choices(error).is_empty()
        }
        1 => choices(error).len() == 1,
        _ => false,
    })
}

/// The values that an `enum` or a `const` allows. Other errors have none.
pub fn choices<'a>(error: &'a ValidationError) -> &'a [Value] {
    match error.kind() {
        Kind::Constant { expected_value } => std::slice::from_ref(expected_value),
        Kind::Enum { options } => options.as_array().map_or(&[], Vec::as_slice),
        _ => &[],
    }
}

fn depth(error: &ValidationError) -> usize {
    error.instance_path().as_str().matches('/').count()
}
