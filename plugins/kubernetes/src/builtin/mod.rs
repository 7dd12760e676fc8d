//! The built-in kinds: their schemas, strict decoding, and the form in which the server holds them.

mod decode;
mod defaults;
mod normalize;
mod prepare;
mod schema;
#[rustfmt::skip]
mod table;

pub use decode::{decode, decode_metadata};
pub use normalize::{normalize, normalize_metadata};
pub use prepare::{as_admitted, fill_metadata};
pub use schema::Kind;
pub use table::{DISABLED, KINDS};

/// The built-in kind with this `apiVersion` and `kind`.
pub fn find(api_version: &str, name: &str) -> Option<&'static Kind> {
    KINDS.iter().find(|kind| kind.name == name && kind.api_version == api_version)
}

/// The last `apiVersion` in the table with a kind of this name: the newest, within one group.
pub fn version_of(name: &str) -> Option<&'static str> {
    KINDS.iter().rfind(|kind| kind.name == name).map(|kind| kind.api_version)
}

pub fn is_kind(name: &str) -> bool {
    version_of(name).is_some()
}
