//! Decides which library Coraza gives an `@rx` pattern to.

/// Whether the pattern, with its `\x` escapes taken as bytes, is not UTF-8.
///
/// Coraza looks no closer than this: it also counts the `\x` in `\\xff`, and takes only the first
/// two digits of `\x{…}`.
pub fn is_binary(pattern: &str) -> bool {
    let pattern = pattern.as_bytes();
    let is_high = |at: usize| matches!(pattern[at..], [_, b'x', b'{', digit, ..] | [_, b'x', digit, ..] if digit >= b'8');
    if !memchr::memchr_iter(b'\\', pattern).any(is_high) {
        return false;
    }
    let last_brace = memchr::memrchr(b'}', pattern);
    let (mut decoded, mut at) = (Vec::with_capacity(pattern.len()), 0);
    while let Some(&byte) = pattern.get(at) {
        let escape = match pattern[at..] {
            [b'\\', b'x', b'{', high, low, ..] if last_brace > Some(at) => hex_byte(high, low)
                .and_then(|byte| Some((byte, memchr::memchr(b'}', &pattern[at..])? + 1))),
            [b'\\', b'x', high, low, ..] => hex_byte(high, low).map(|byte| (byte, 4)),
            _ => None,
        };
        let (byte, length) = escape.unwrap_or((byte, 1));
        decoded.push(byte);
        at += length;
    }
    str::from_utf8(&decoded).is_err()
}

fn hex_byte(high: u8, low: u8) -> Option<u8> {
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}
