//! Custom resources and their definitions.

use vetbox_manifest::Object;

use crate::context::Context;
use crate::findings::Findings;

/// What this module keeps for the length of one call.
#[derive(Default)]
pub struct Cache {}

/// Checks a CustomResourceDefinition whose fields, types and metadata have been checked.
pub fn check_definition(_context: &Context, _object: &Object, _findings: &mut Findings) {}

/// Checks an object that is not built in, and passes a valid one on to admission.
///
/// Gives `false`, and reports nothing, if no CRD defines its group and kind.
pub fn check_resource(_context: &Context, _object: &Object, _findings: &mut Findings) -> bool {
    false
}
