//! The tree that every format is parsed into.

use std::ops::Range;
use std::rc::Rc;

use serde_json::Number;

use super::{ParseError, Parsed};

/// A value and its place. Clones share their contents.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// The bytes of the text that it came from.
    pub span: Range<usize>,
    /// What it holds.
    pub value: Value,
}

/// The values of JSON, which the other formats are mapped to.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Null, which is also what YAML's empty value and "not a number" become.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// An integer or a float. An infinity becomes the largest float of its sign.
    Number(Number),
    /// A string, or a TOML date or time in the form of RFC 3339.
    String(Rc<str>),
    /// An array or a sequence.
    List(Rc<[Node]>),
    /// An object, a table or a mapping.
    Map(Rc<Map>),
}

/// A key and its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The key, without quotes or escapes.
    pub key: Rc<str>,
    /// The bytes of the key.
    pub key_span: Range<usize>,
    /// The value.
    pub node: Node,
}

/// Entries with distinct keys.
#[derive(Debug, PartialEq)]
pub struct Map {
    entries: Box<[Entry]>,
    /// Indexes of the entries, sorted by key, so that many findings in one large map stay cheap.
    by_key: Box<[usize]>,
}

impl Map {
    /// The entries, in the order of the file.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entry with this key.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        let found = self.by_key.binary_search_by_key(&key, |&index| &self.entries[index].key);
        Some(&self.entries[self.by_key[found.ok()?]])
    }
}

impl Value {
    /// Refuses a repeated key, since readers disagree on which of its values counts.
    pub(super) fn map(entries: Vec<Entry>) -> Parsed<Self> {
        let mut by_key: Box<[usize]> = (0..entries.len()).collect();
        by_key.sort_unstable_by_key(|&index| (&entries[index].key, index));
        let repeats = by_key.windows(2).filter(|pair| entries[pair[0]].key == entries[pair[1]].key);
        if let Some(index) = repeats.map(|pair| pair[1]).min() {
            let Entry { key, key_span, .. } = &entries[index];
            let message = format!("duplicate key '{:.60}'", key.escape_debug().to_string());
            return Err(ParseError::syntax(key_span.clone(), message));
        }
        Ok(Self::Map(Rc::new(Map { entries: entries.into(), by_key })))
    }

    #[cfg(any(feature = "toml", feature = "yaml"))]
    pub(super) fn float(value: f64) -> Self {
        Number::from_f64(value.clamp(f64::MIN, f64::MAX)).map_or(Self::Null, Self::Number)
    }
}

impl Node {
    /// The value of one key, if this is a map that has it. [`find`](Self::find) takes a path.
    pub fn get(&self, key: &str) -> Option<&Node> {
        Some(&self.as_map()?.entry(key)?.node)
    }

    /// Whether this is null.
    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// The boolean, if this is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(value) = self.value { Some(value) } else { None }
    }

    /// The integer, if this is one that fits.
    pub fn as_i64(&self) -> Option<i64> {
        if let Value::Number(number) = &self.value { number.as_i64() } else { None }
    }

    /// The number, if this is an integer or a float.
    pub fn as_f64(&self) -> Option<f64> {
        if let Value::Number(number) = &self.value { number.as_f64() } else { None }
    }

    /// The string, if this is one.
    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Node]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    /// The map, if this is one.
    pub fn as_map(&self) -> Option<&Map> {
        if let Value::Map(map) = &self.value { Some(map) } else { None }
    }

    /// The same data without places, for serde or a schema library.
    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(value) => (*value).into(),
            Value::Number(number) => number.clone().into(),
            Value::String(text) => text.as_ref().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(map) => {
                map.entries.iter().map(|entry| (entry.key.as_ref(), entry.node.to_json())).collect()
            }
        }
    }
}
