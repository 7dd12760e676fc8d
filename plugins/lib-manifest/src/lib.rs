//! Reads Kubernetes manifests as kubectl does, and remembers where every key and value stood.
//!
//! [`read`] turns a file's text into [`Object`]s, each a tree of [`Node`]s. A [`Field`] walks such a
//! tree and knows its own path and place. [`gather`] and [`Stored`] look beyond the file at hand.

#![warn(missing_docs)]

mod build;
mod field;
mod gather;
mod json;
mod object;
mod quantity;
mod reader;
mod selector;
mod source_map;
mod text;
mod value;
mod yaml;

pub use build::{Duplicate, MAX_DEPTH, MAX_EXPANDED_BYTES, MAX_VALUES, SyntaxError};
pub use field::Field;
pub use gather::{Found, STORED_PREFIX, Stored, gather};
pub use object::Object;
pub use quantity::Quantity;
pub use reader::{Manifest, parse_value, read, read_mentioning};
pub use selector::selector_matches;
pub use source_map::SourceMap;
pub use text::{Span, Text, decode_base64, quote};
pub use value::{Entry, Node, Value};
