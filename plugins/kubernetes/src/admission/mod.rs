//! ValidatingAdmissionPolicies and their bindings.

use vetbox_manifest::Object;

use crate::check::Admitted;
use crate::context::Context;
use crate::findings::Findings;

/// What this module keeps for the length of one call.
#[derive(Default)]
pub struct Cache {}

/// Checks a policy or binding whose fields, types and metadata have been checked.
pub fn check_definition(_context: &Context, _object: &Object, _findings: &mut Findings) {}

/// Applies the policies at hand to an object without errors.
pub fn admit(_context: &Context, _admitted: &Admitted, _findings: &mut Findings) {}
