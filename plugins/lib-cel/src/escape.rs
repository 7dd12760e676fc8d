//! How Kubernetes spells property names that are not CEL identifiers.

use std::borrow::Cow;

const RESERVED: [&str; 21] = [
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];

const ESCAPES: [(&str, &str); 4] =
    [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];

/// The identifier by which rules reach a property, if there is one.
pub fn escape(name: &str) -> Option<String> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "_.-/".contains(c);
    if name.chars().next()?.is_ascii_digit() || !name.chars().all(allowed) {
        return None;
    }
    if RESERVED.contains(&name) {
        return Some(format!("__{name}__"));
    }
    Some(
        ESCAPES.iter().fold(name.to_owned(), |name, (plain, escaped)| name.replace(plain, escaped)),
    )
}

/// The property that an identifier stands for.
pub fn unescape(identifier: &str) -> Cow<'_, str> {
    if !identifier.as_bytes().windows(2).any(|pair| pair == b"__") {
        return identifier.into();
    }
    let inner = identifier.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    if let Some(word) = inner.filter(|word| RESERVED.contains(word)) {
        return word.into();
    }
    let (mut name, mut rest) = (String::new(), identifier);
    while let Some(first) = rest.chars().next() {
        let same = &rest[..first.len_utf8()];
        let found = ESCAPES.into_iter().find(|(_, escaped)| rest.starts_with(escaped));
        let (plain, written) = found.unwrap_or((same, same));
        name.push_str(plain);
        rest = &rest[written.len()..];
    }
    name.into()
}
