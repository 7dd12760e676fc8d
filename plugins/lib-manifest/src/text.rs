//! Shared strings and places in a file.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::rc::Rc;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use vetbox_sdk::Place;

/// A range of bytes in a file. Values made in code have [`Span::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// Just past the last byte.
    pub end: u32,
}

impl Span {
    /// No place at all.
    pub const NONE: Self = Self { start: 0, end: 0 };

    /// The bytes from `start` up to `end`.
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// The same bytes as a range.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// This span, or `other` if this one covers nothing.
    pub fn or(self, other: Self) -> Self {
        if self.start == self.end { other } else { self }
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        (span != Span::NONE).then(|| span.range()).into()
    }
}

/// An immutable string. Most are slices of the file, so reading and cloning allocate nothing.
#[derive(Clone)]
pub struct Text {
    source: Rc<str>,
    start: u32,
    len: u32,
}

impl Text {
    pub(crate) fn slice(source: &Rc<str>, start: usize, end: usize) -> Self {
        Self { source: Rc::clone(source), start: start as u32, len: (end - start) as u32 }
    }

    /// The string.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.source[self.range()]
    }

    /// Its bytes, without the cost of checking character boundaries.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.source.as_bytes()[self.range()]
    }

    #[inline]
    fn range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { source: text.into(), start: 0, len: text.len() as u32 }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl PartialEq for Text {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && self.as_bytes() == other.as_bytes()
    }
}

impl Eq for Text {}

impl PartialEq<str> for Text {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        self.len as usize == other.len() && self.as_bytes() == other.as_bytes()
    }
}

impl PartialEq<&str> for Text {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_bytes().cmp(other.as_bytes())
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

/// `text` as messages show it: in single quotes, on one line, and cut short if it is long.
pub fn quote(text: &str) -> String {
    format!("'{}'", shorten(text))
}

pub(crate) fn shorten(text: &str) -> String {
    const SHOWN: usize = 80;
    let mut short = String::new();
    for (index, character) in text.chars().enumerate() {
        if index == SHOWN {
            return short + "…";
        } else if character.is_control() {
            short.extend(character.escape_default());
        } else {
            short.push(character);
        }
    }
    short
}

/// Decodes base64 as Go does: padding is required, and line breaks are skipped.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    const GO: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    if memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_none() {
        return GO.decode(text).ok();
    }
    GO.decode(text.replace(['\n', '\r'], "")).ok()
}
