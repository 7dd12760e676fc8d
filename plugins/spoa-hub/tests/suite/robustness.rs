use toml::de::DeTable;

use crate::{Random, params, run};

const PIECES: &[&str] = &[
    "\\", "\"", "'", "\"\"\"", "'''", "\n", "\r", "[", "]", "{", "}", ".", "=", "#", ",", "é",
    "\u{feff}", "\0", "\\x", "\\u00e9", "\\\n", "\\b", " ", "0", "-",
];

/// The explanation of a syntax error must never lose the error itself.
#[test]
fn a_damaged_file_has_a_syntax_error_exactly_if_the_parser_says_so() {
    let original = include_str!("../../../../examples/valid/spoa-hub-config.toml");
    let mut random = Random(1);
    for _ in 0..3000 {
        let mut text = original.to_owned();
        for _ in 0..=random.below(3) {
            let start = text.floor_char_boundary(random.below(text.len() + 1));
            let removed = random.pick(&[0, 0, 0, 1, 1, 5, 40, 5000]);
            let end = text.floor_char_boundary(start + removed);
            text.replace_range(start..end, random.pick(PIECES));
        }
        let found = run(&text, &[]);
        let reported = found.iter().any(|finding| finding.code.starts_with("spoa-hub/toml-"));
        assert_eq!(reported, DeTable::parse(&text).is_err(), "{text:?}");
        assert!(found.iter().all(|finding| !finding.message.contains('\n')), "{text:?}");
    }
}

#[test]
fn deep_nesting_is_an_error() {
    for text in [format!("a = {}", "[".repeat(50_000)), format!("{}a = 1", "a.".repeat(50_000))] {
        assert_eq!(run(&text, &[])[0].code, "spoa-hub/toml-syntax");
    }
}

#[test]
fn a_flood_of_unknown_keys_is_cut_short_and_hides_no_declared_key() {
    let flood: String = (0..3000).map(|n| format!("key{n} = 1\n")).collect();
    let found = run(&params("mirror", &(flood + "verify_tls = 1")), &[]);
    assert_eq!((found.len(), found[1000].code.as_str()), (1001, "spoa-hub/wrong-type"));
}
