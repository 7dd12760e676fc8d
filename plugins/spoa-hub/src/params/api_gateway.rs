//! The params of the api_gateway plugin.

use data_encoding::BASE64;

use crate::findings::Findings;
use crate::json_schema;
use crate::node::Node;
use crate::shape::Shape::*;
use crate::shape::{NAME, Shape, TEXT, may, need};

/// A schema becomes a tree many times its size, which must fit the plugin's memory.
const LARGEST_SCHEMA: usize = 1 << 20;

const SCHEMA: Shape =
    Table(&[need("schema_base64", And(&TEXT, check_schema)), may("content_types", List(&NAME))]);

pub const PARAMS: Shape = Table(&[
    may("default_fail_open", Bool),
    may("max_body_bytes", Int(1, 1 << 20)),
    may("schemas", Named("schema", &SCHEMA)),
]);

fn check_schema(node: &Node, findings: &mut Findings) {
    let text = node.text().unwrap_or_default().trim();
    // This decoder would take padded pieces in a row, and the plugin's does not.
    let is_one_piece = !text.trim_end_matches('=').contains('=');
    let (predicate, help) = match BASE64.decode(text.as_bytes()).ok().filter(|_| is_one_piece) {
        None => (
            "is not standard base64".into(),
            Some("encode the schema on one line and with padding, as 'base64 -w0' does".into()),
        ),
        Some(json) if json.len() > LARGEST_SCHEMA => {
            let predicate = format!("holds more than {LARGEST_SCHEMA} bytes, too many to check");
            findings.error(node, "spoa-hub/too-large", &predicate);
            return;
        }
        Some(json) => match serde_json::from_slice(&json).map(|json| json_schema::check(&json)) {
            Ok(Ok(())) => return,
            Ok(Err(fault)) => (format!("is not a JSON Schema: {}", fault.message), fault.help),
            Err(error) => (format!("does not decode to JSON: {error}"), None),
        },
    };
    findings.error(node, "spoa-hub/invalid-schema", &predicate).maybe_help(help);
}
