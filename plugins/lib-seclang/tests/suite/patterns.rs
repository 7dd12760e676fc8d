use crate::{check, check_each};

const RULE: &str = r#"SecRule ARGS "@rx …""#;

#[test]
fn go_takes_more_than_most_engines() {
    check_each(
        RULE,
        &[
            r"a{,5}b{01}\Q(*\E+\<",
            r"(?P<n>a)(?<n>b)(?i-s:c)(?U)",
            r"[]a][^]][\d-a][[:^alpha:]][[:a]",
            r"\pL\p{^greek}\x{10FFFF}\12\0",
            r"(a{10}){100}((a{1000}){0}){1000}a*(?i)*",
        ],
    );
}

#[test]
fn the_faulty_part_is_marked() {
    let parts = [
        ("a", "(?=", "b)"),
        ("", "(?x", ")"),
        ("(a)", r"\1", ""),
        ("a", "++", ""),
        ("a", r"\Z", ""),
        ("a|", "*", ""),
        ("a", "{1001}", ""),
        ("a", "{3,2}", ""),
        ("(a{10})", "{101}", ""),
        ("a", "(", "b"),
        ("a", ")", ""),
        ("", "[", "]"),
        ("[", "z-a", "]"),
        ("[", r"\b", "]"),
        ("[", "[:text:]", "]"),
        ("", r"\p{Nope}", ""),
        ("", r"\x4", "g"),
        ("", "(?P<a-b>", ")"),
        ("", r"\C", ""),
    ];
    for (before, part, after) in parts {
        check_each(RULE, &[&format!("{before}«invalid-regex|{part}»{after}")]);
    }
    assert!(
        check(&RULE.replace('…', "«invalid-regex|(?<!»a)b"))
            .contains("Go patterns have no look-behind")
    );
}

#[test]
fn raw_bytes_select_the_older_library() {
    check_each(
        RULE,
        &[
            r"\xc3\xa9(?<n>a)",
            r"\xff\C\p{Old_Italic}",
            r"\xff«invalid-regex|(?<»n>a)",
            r"\\x{e9}«invalid-regex|\p{greek}»",
        ],
    );
}

#[test]
fn nesting_and_size_are_limited() {
    let nested =
        |opening: &str, levels| format!("{}a{}", opening.repeat(levels), ")".repeat(levels));
    let wide = |length| format!("(?:{}){{1000}}", ".".repeat(length));
    check_each(
        RULE,
        &[
            &nested("(", 999),
            &nested("(?:", 5000),
            &wide(3355),
            &format!(r"\xff{}", nested("(", 1000)),
        ],
    );
    check_each(
        r#"SecRule ARGS "@rx «invalid-regex|…»""#,
        &[&nested("(", 1000), &nested("(a", 501), &wide(3356)],
    );
}

#[test]
fn one_text_cannot_be_two_kinds_of_pattern() {
    check(
        "SecRule ARGS \"@pm admin\"\nSecRule ARGS \"@rx admin\"\nSecRule ARGS:/«cache-clash|admin»/ \"a\"",
    );
}
