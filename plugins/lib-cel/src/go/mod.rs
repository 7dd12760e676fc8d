//! Text as the API server's Go libraries read it.

pub mod quantity;
pub mod regex;
pub mod time;
pub mod url;

/// Splits `text` after its leading ASCII digits.
pub fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
