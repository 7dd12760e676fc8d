use data_encoding::BASE64;

use serde_json::{Map, Value};

use crate::{Random, check, params, run};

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
        (&format!(r#"{{"pattern":"{}"}}"#, "a".repeat(16385)), "more than 16384 bytes"),
        (r#"{"pattern":"("}"#, "has '(', which is not a regular expression"),
        (r##"{"$ref":"#/$defs/a"}"##, "leads to '#/$defs/a', where there is no schema"),
        (r#"{"$ref":"https://example.com/a.json"}"#, "leads to another document"),
        (r#"{"$schema":"https://example.com/mine"}"#, "names no known draft"),
    ] {
        check(&config("§", schema), &[expected]);
    }
}

/// Keywords, and values to try for them. `S` stands for a generated schema.
const KEYWORDS: &[(&str, &str)] = &[
    ("type", r#""string" "object" ["null","array"] "text" ["null","null"] []"#),
    ("minimum maximum exclusiveMinimum multipleOf", "0 1 2.5 -1 true"),
    ("minLength maxItems minContains maxProperties", "0 3 2.0 -1 1.5"),
    ("uniqueItems deprecated readOnly $recursiveAnchor", "true false"),
    ("title format $comment x-own contentMediaType", r#""email" "own""#),
    ("enum required examples const", r#"["a"] ["a","b"] ["a","a"] [] [1]"#),
    (
        "pattern",
        r#""^a+$" "\\d{2}" "(?=a)b" "(a)\\1" "\\p{L}" "(" "[b-a]" "\\p{Nope}" "a{2,1}"
        "(?i)a" "\\_" "[\\w-.]" "\\p{Greek}" "a{" "\\z" "(?<n>a)" "[^]" "\\u00e9" "a++""#,
    ),
    ("not items contains propertyNames additionalProperties additionalItems", "S S S true [S]"),
    ("if then else unevaluatedProperties contentSchema", "S S false"),
    ("allOf anyOf oneOf prefixItems", "[S] [S,S] []"),
    ("properties $defs definitions dependentSchemas", r#"{"a":S} {"a":S,"b/c":S} {}"#),
    ("patternProperties", r#"{"^a":S} {"(":S}"#),
    ("dependencies dependentRequired", r#"{"a":["b"]} {"a":S} {"a":[1]}"#),
    ("$id id", r##""https://example.com/a" "b.json" "#a" "a#b""##),
    ("$anchor $dynamicAnchor", r#""a" "_a" "1""#),
    (
        "$ref $ref $dynamicRef",
        r##""#" "#/$defs/a" "#/definitions/a" "#/properties/b~1c" "#/%24defs/a" "#a" "b.json"
            "https://example.com/a" "#/type" "#/definitions/<a>" "<a>""##,
    ),
];

/// Each draft, and the keywords of later drafts in which the library still follows references.
/// The plugin ignores those, as the specification says.
const DRAFTS: [(&str, &str); 5] = [
    (
        "draft-04",
        "$defs contains propertyNames if then else unevaluatedProperties contentSchema prefixItems \
         dependentSchemas",
    ),
    ("draft-06", ""),
    ("draft-07", ""),
    ("draft/2019-09", "$dynamicRef"),
    ("draft/2020-12", ""),
];

fn generate(random: &mut Random, depth: usize, left_out: &str) -> Map<String, Value> {
    let mut schema = Map::new();
    for _ in 0..random.below(depth + 2) {
        let (keywords, values) = random.pick(KEYWORDS);
        let values = if random.below(30) == 0 { random.pick(KEYWORDS).1 } else { values };
        let mut one_of =
            |words: &'static str| random.pick(&Vec::from_iter(words.split_whitespace()));
        let (keyword, value) = (one_of(keywords), one_of(values));
        if left_out.split(' ').any(|word| word == keyword) {
            continue;
        }
        let mut inner = || match depth {
            0 => "{}".to_owned(),
            _ => Value::from(generate(random, depth - 1, left_out)).to_string(),
        };
        let pieces = value.split('S').map(str::to_owned);
        let value = pieces.reduce(|before, after| before + &inner() + &after).unwrap();
        schema.insert(keyword.into(), serde_json::from_str(&value).unwrap());
    }
    schema
}

#[test]
fn verdicts_are_those_of_the_library_that_the_plugin_uses() {
    let count = std::env::var("SCHEMA_CASES").map_or(3000, |count| count.parse().unwrap());
    let mut random = Random(2);
    let (mut valid, mut disagreements) = (0, Vec::new());
    for _ in 0..count {
        let draft = DRAFTS.get(random.below(7));
        let mut schema = generate(&mut random, 3, draft.map_or("", |draft| draft.1));
        if let Some((draft, _)) = draft {
            schema
                .insert("$schema".into(), format!("https://json-schema.org/{draft}/schema").into());
        }
        let schema = Value::from(schema);
        let theirs = jsonschema::validator_for(&schema).err().map(|error| error.to_string());
        let ours = run(&config("", &schema.to_string()), &[]).pop().map(|found| found.message);
        valid += usize::from(theirs.is_none());
        if ours.is_some() != theirs.is_some() {
            disagreements.push(format!("{schema}\n  ours {ours:?}\n  theirs {theirs:?}"));
        }
    }
    disagreements.sort_by_key(String::len);
    let shortest = disagreements[..disagreements.len().min(20)].join("\n");
    assert!(disagreements.is_empty(), "{} disagreements:\n{shortest}", disagreements.len());
    assert!((count / 4..count * 3 / 4).contains(&valid), "{valid} of {count} were valid");
}
