//! Turns a file's bytes into text, and remembers what that took.

use crate::finding::{Finding, Position, Severity, code};
use crate::package::Manifest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    /// With a byte order mark, as PowerShell writes it.
    Utf16,
    /// UTF-8 but for stray bytes, the first of them here, which were read as Latin-1.
    Latin1(Position),
    /// UTF-32, UTF-16 that is broken or unmarked, or no text at all.
    Unknown,
}

pub fn decode(bytes: Vec<u8>) -> (String, Encoding) {
    let error = match String::from_utf8(bytes) {
        // UTF-16 without a byte order mark is valid UTF-8, with a NUL beside each letter.
        Ok(text) if text.bytes().take(2).any(|byte| byte == 0) => {
            return (text.replace('\0', ""), Encoding::Unknown);
        }
        Ok(text) => return (text, Encoding::Utf8),
        Err(error) => error,
    };
    let bytes = error.as_bytes();
    let utf16 = |body: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = body.as_chunks();
        let units: Vec<_> = pairs.iter().copied().map(unit).collect();
        match String::from_utf16(&units) {
            Ok(text) if odd.is_empty() && !text.starts_with('\0') => (text, Encoding::Utf16),
            _ => (String::from_utf16_lossy(&units).replace('\0', ""), Encoding::Unknown),
        }
    };
    match bytes {
        [0xff, 0xfe, body @ ..] => utf16(body, u16::from_le_bytes),
        [0xfe, 0xff, body @ ..] => utf16(body, u16::from_be_bytes),
        _ => {
            let mut text = String::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                text += chunk.valid();
                text.extend(chunk.invalid().iter().copied().map(char::from));
            }
            let clean = text[..error.utf8_error().valid_up_to()].trim_start_matches('\u{feff}');
            let line = 1 + clean.matches('\n').count() as u32;
            let column = 1 + clean.rsplit('\n').next().unwrap_or_default().chars().count() as u32;
            let encoding = if bytes.contains(&0) {
                Encoding::Unknown
            } else {
                Encoding::Latin1(Position { line, column })
            };
            (text, encoding)
        }
    }
}

impl Encoding {
    /// The finding for a file whose consumer, as the manifest describes it, cannot read this encoding.
    pub fn refusal(self, manifest: &Manifest, severity: Severity, path: &str) -> Option<Finding> {
        let (start, message) = match self {
            Self::Utf16 if !manifest.accepts_utf16 => {
                (Position::default(), "this file is UTF-16, which its consumer cannot read")
            }
            Self::Latin1(start) if !manifest.accepts_latin1 => {
                (start, "this byte is not UTF-8; the file may be Latin-1 or Windows-1252")
            }
            Self::Unknown => (
                Position::default(),
                "this file is neither UTF-8, nor UTF-16 with a byte order mark",
            ),
            _ => return None,
        };
        let finding = Finding::on_file(severity, path, code::ENCODING, message.to_owned());
        // The plugin alone knows which lines hold secrets.
        Some(Finding {
            start,
            hide_source: true,
            ..finding.with_help("save it as UTF-8, without a byte order mark")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_editors_write() {
        let at = |line, column| Encoding::Latin1(Position { line, column });
        for (bytes, text, encoding) in [
            (&b"\xef\xbb\xbfa"[..], "\u{feff}a", Encoding::Utf8),
            (b"\xff\xfea\0\xe9\0", "aé", Encoding::Utf16),
            (b"\xfe\xff\0a\0\xe9", "aé", Encoding::Utf16),
            (b"\xff\xfea\0b", "a", Encoding::Unknown),
            (b"a\0b\0", "ab", Encoding::Unknown),
            (b"\xff\xfe\0\0a\0\0\0", "a", Encoding::Unknown),
            (b"a\n\xc3\xa9\xe9", "a\néé", at(2, 2)),
        ] {
            assert_eq!(decode(bytes.to_vec()), (text.to_owned(), encoding), "{bytes:?}");
        }
    }
}
