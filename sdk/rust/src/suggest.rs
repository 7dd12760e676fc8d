//! "Did you mean", for misspelt names.

/// The candidate nearest to `word`, if one is near enough to be what its author meant.
///
/// Letter case is ignored, a swap of neighbours is one edit, and the first of equals wins.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = (word.chars().count() / 3).clamp(1, 4);
    let lowered = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| *candidate != word && candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lowered, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed && *distance < word.len())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The help text `did you mean 'x'?`, for [`Diagnostic::maybe_help`](crate::Diagnostic::maybe_help).
pub fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    closest(word, candidates).map(|name| format!("did you mean '{name}'?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_near_names() {
        let names = ["replicas", "image", "a"];
        assert_eq!(did_you_mean("repilcas", names).unwrap(), "did you mean 'replicas'?");
        assert_eq!(closest("IMAGE", names), Some("image"));
        assert_eq!(closest("volume", names), None);
        assert_eq!(closest("b", names), None);
    }
}
