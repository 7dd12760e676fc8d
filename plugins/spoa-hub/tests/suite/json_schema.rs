use data_encoding::BASE64;

use crate::{check, params};

fn config(mark: &str, schema: &str) -> String {
    let encoded = BASE64.encode(schema.as_bytes());
    params("api_gateway", &format!("schemas.order.schema_base64 = {mark}'{encoded}'"))
}

#[test]
fn a_fault_is_named_by_its_pointer() {
    for (schema, expected) in [
        (r#"[]"#, "it must be an object or a boolean"),
        (
            r#"{"properties":{"a":{"type":"strng"}}}"#,
            "'#/properties/a/type' must be a type's name, or an array of different ones (help: did you mean 'string'?)",
        ),
        (r#"{"required":true}"#, "'#/required' must be an array of different strings"),
        (r#"{"pattern":"("}"#, "has '(', which is not a regular expression"),
        (r##"{"$ref":"#/$defs/a"}"##, "leads to '#/$defs/a', where there is no schema"),
        (r#"{"$ref":"https://example.com/a.json"}"#, "leads to another document"),
        (r#"{"$schema":"https://example.com/mine"}"#, "names no known draft"),
    ] {
        check(&config("§", schema), &[expected]);
    }
}
