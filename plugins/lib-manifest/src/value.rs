//! The value tree. Cloning shares the tree, and a change copies only the nodes above it.

use std::fmt::{self, Write};
use std::ops::Index;
use std::rc::Rc;

use crate::{Span, Text};

/// A JSON value, as kubectl would send it.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// `null`, `~` or nothing.
    #[default]
    Null,
    /// Also `yes`, `off` and the like.
    Bool(bool),
    /// Any whole number that fits, however it was written: `3.0` and `1e3` are integers.
    Int(i64),
    /// Any other number. Those read from a file are finite.
    Float(f64),
    /// A string.
    String(Text),
    /// A sequence.
    List(Rc<Vec<Node>>),
    /// A mapping with distinct keys, in the file's order.
    Map(Rc<Vec<Entry>>),
}

/// A value and its place. Equality ignores places and the order of keys; `Display` writes JSON.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The value.
    pub value: Value,
    /// Where it stands, with its quotes or block header. For an alias, that is the alias itself.
    pub span: Span,
}

/// One key of a mapping.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The key. One that YAML reads as a number or boolean has its JSON spelling.
    pub key: Text,
    /// Where the key stands.
    pub key_span: Span,
    /// Its value.
    pub value: Node,
}

impl Node {
    /// The null that stands in for absent fields.
    pub const NULL: &'static Node = &Node { value: Value::Null, span: Span::NONE };

    /// A list made in code.
    pub fn list(items: impl IntoIterator<Item = Node>) -> Self {
        Value::List(Rc::new(items.into_iter().collect())).into()
    }

    /// A mapping made in code. The keys must be distinct.
    pub fn map<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Node)>) -> Self {
        let entry =
            |(key, value): (K, Node)| Entry { key: key.into(), key_span: Span::NONE, value };
        Value::Map(Rc::new(entries.into_iter().map(entry).collect())).into()
    }

    /// A mapping made in code, without keys.
    pub fn empty_map() -> Self {
        Value::Map(Rc::default()).into()
    }

    /// The same value with every place in it set to `span`, for moving it into another file's tree.
    pub fn placed_at(mut self, span: Span) -> Self {
        self.span = span;
        for item in self.items_mut().into_iter().flatten() {
            *item = std::mem::take(item).placed_at(span);
        }
        for entry in self.entries_mut().into_iter().flatten() {
            entry.key_span = span;
            entry.value = std::mem::take(&mut entry.value).placed_at(span);
        }
        self
    }

    /// Whether this is null.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// Whether this is a mapping.
    #[inline]
    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    /// Whether this is a list.
    #[inline]
    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    /// The boolean, if this is one.
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(value) = self.value { Some(value) } else { None }
    }

    /// The integer, if this is one.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        if let Value::Int(value) = self.value { Some(value) } else { None }
    }

    /// The number, if this is an integer or a float.
    pub fn as_f64(&self) -> Option<f64> {
        match self.value {
            Value::Int(value) => Some(value as f64),
            Value::Float(value) => Some(value),
            _ => None,
        }
    }

    /// The string, if this is one.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    /// The string, or `""` for anything else.
    #[inline]
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or("")
    }

    /// The items of a list. Anything else has none.
    #[inline]
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// The entries of a mapping. Anything else has none.
    #[inline]
    pub fn entries(&self) -> &[Entry] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    /// The entry with this key. The search is linear, so iterate over a large mapping instead.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    /// The value of this key, even if it is null. `node["key"]` gives null for an absent key.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The items of a list, to change.
    pub fn items_mut(&mut self) -> Option<&mut Vec<Node>> {
        if let Value::List(items) = &mut self.value { Some(Rc::make_mut(items)) } else { None }
    }

    /// The entries of a mapping, to change.
    pub fn entries_mut(&mut self) -> Option<&mut Vec<Entry>> {
        if let Value::Map(entries) = &mut self.value { Some(Rc::make_mut(entries)) } else { None }
    }

    /// The value of this key, to change.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let index = self.position(key)?;
        Some(&mut self.entries_mut()?[index].value)
    }

    /// The value of this key, added as null if it is absent. Anything but a mapping first becomes one.
    pub fn slot(&mut self, key: &str) -> &mut Node {
        if !self.is_map() {
            self.value = Value::Map(Rc::default());
        }
        let found = self.position(key);
        let Some(entries) = self.entries_mut() else { unreachable!("it was just made a mapping") };
        let index = found.unwrap_or_else(|| {
            entries.push(Entry { key: key.into(), key_span: Span::NONE, value: Node::default() });
            entries.len() - 1
        });
        &mut entries[index].value
    }

    /// Sets a key, as [`slot`](Self::slot) finds or adds it.
    pub fn set(&mut self, key: &str, value: impl Into<Node>) {
        *self.slot(key) = value.into();
    }

    /// Removes a key, and returns its value.
    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let index = self.position(key)?;
        Some(self.entries_mut()?.remove(index).value)
    }

    /// The type with its article, for messages: `a string`, `an integer`, `null`.
    pub fn type_name(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) => "an integer",
            Value::Float(_) => "a number",
            Value::String(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
        }
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.entries().iter().position(|entry| entry.key == key)
    }
}

impl Index<&str> for Node {
    type Output = Node;

    fn index(&self, key: &str) -> &Node {
        self.get(key).unwrap_or(Node::NULL)
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self { value, span: Span::NONE }
    }
}

macro_rules! node_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Node {
            fn from(value: $source) -> Self {
                Value::$variant(value.into()).into()
            }
        }
    )*};
}

node_from!(bool => Bool, i64 => Int, f64 => Float, &str => String, String => String, Text => String);

impl Value {
    /// A number as it comes back from JSON, where a whole float is an integer.
    pub fn number(value: f64) -> Self {
        let fits = value.fract() == 0.0 && value.abs() < i64::MAX as f64;
        if fits { Self::Int(value as i64) } else { Self::Float(value) }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b,
            (Value::String(a), Value::String(b)) => a == b,
            (Value::List(a), Value::List(b)) => Rc::ptr_eq(a, b) || a == b,
            (Value::Map(a), Value::Map(b)) => Rc::ptr_eq(a, b) || same_entries(a, b),
            _ => false,
        }
    }
}

fn same_entries(left: &[Entry], right: &[Entry]) -> bool {
    fn sorted(entries: &[Entry]) -> Vec<&Entry> {
        let mut sorted: Vec<&Entry> = entries.iter().collect();
        sorted.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        sorted
    }
    if left.len() != right.len() {
        return false;
    }
    if left.iter().zip(right).all(|(a, b)| a.key == b.key) {
        return left.iter().zip(right).all(|(a, b)| a.value == b.value);
    }
    sorted(left).into_iter().zip(sorted(right)).all(|(a, b)| a.key == b.key && a.value == b.value)
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index: usize| if index == 0 { "" } else { "," };
        match &self.value {
            Value::Null => f.write_str("null"),
            Value::Bool(value) => write!(f, "{value}"),
            Value::Int(value) => write!(f, "{value}"),
            Value::Float(value) => write!(f, "{value:?}"),
            Value::String(text) => write_json_string(f, text),
            Value::List(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(index))?;
                }
                f.write_char(']')
            }
            Value::Map(entries) => {
                f.write_char('{')?;
                for (index, entry) in entries.iter().enumerate() {
                    f.write_str(comma(index))?;
                    write_json_string(f, &entry.key)?;
                    write!(f, ":{}", entry.value)?;
                }
                f.write_char('}')
            }
        }
    }
}

fn write_json_string(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    for character in text.chars() {
        match character {
            '"' | '\\' => write!(f, "\\{character}")?,
            '\n' => f.write_str("\\n")?,
            ..' ' => write!(f, "\\u{:04x}", character as u32)?,
            _ => f.write_char(character)?,
        }
    }
    f.write_char('"')
}
