//! The values that expressions compute with.

use std::cmp::Ordering;
use std::net::IpAddr;
use std::rc::Rc;

use crate::compare::key_order;
use crate::escape::unescape;
use crate::go::{quantity::Quantity, time::Timestamp, url::Url};
use crate::{Error, Result};

/// A CEL value. Cloning is cheap.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the variants are CEL's own types")]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Rc<str>),
    Bytes(Rc<[u8]>),
    List(Rc<List>),
    Map(Rc<Map>),
    Optional(Option<Rc<Value>>),
    /// Nanoseconds.
    Duration(i64),
    Timestamp(Timestamp),
    Type(&'static str),
    Url(Rc<Url>),
    Quantity(Rc<Quantity>),
    Ip(IpAddr),
    Cidr(IpAddr, u8),
    Format(&'static str),
    Semver(Rc<semver::Version>),
    /// Data that fails only when an expression reads it.
    Invalid(Rc<Error>),
}

/// How a list compares and concatenates: its `x-kubernetes-list-type`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ListKind {
    /// Order matters.
    #[default]
    Atomic,
    /// Order does not matter, and `+` is a union.
    Set,
    /// Items are told apart by these fields, and `+` replaces items with the same ones.
    Map(Rc<[String]>),
}

/// A list's items and kind.
#[derive(Debug)]
pub struct List {
    pub(crate) items: Vec<Value>,
    pub(crate) kind: ListKind,
}

/// A map, or an object whose fields come from a schema.
#[derive(Debug)]
pub struct Map {
    /// Sorted by key.
    pub(crate) entries: Vec<(Value, Value)>,
    /// An object's fields are named with escapes, and a null field is absent.
    pub(crate) is_object: bool,
}

impl Map {
    pub(crate) fn get(&self, key: &Value) -> Option<&Value> {
        if let Value::String(name) = key {
            return self.field(name);
        }
        let at = self.entries.binary_search_by(|(other, _)| key_order(other, key)).ok()?;
        Some(&self.entries[at].1)
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Value> {
        if self.is_object {
            self.entry(&unescape(name)).filter(|value| !matches!(value, Value::Null))
        } else {
            self.entry(name)
        }
    }

    pub(crate) fn entry(&self, name: &str) -> Option<&Value> {
        let at = self.entries.binary_search_by(|(key, _)| match key {
            Value::String(key) => (**key).cmp(name),
            _ => Ordering::Less,
        });
        Some(&self.entries[at.ok()?].1)
    }
}

impl Value {
    /// A list in which order matters.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::list_of_kind(items.into_iter().collect(), ListKind::Atomic)
    }

    /// A list that compares and concatenates as `kind` says.
    pub fn list_of_kind(items: Vec<Self>, kind: ListKind) -> Self {
        Self::List(Rc::new(List { items, kind }))
    }

    /// A map. Of equal keys, the last wins.
    pub fn map(entries: Vec<(Self, Self)>) -> Self {
        Self::sorted(entries, false)
    }

    /// An object with these unescaped field names.
    pub fn object(fields: Vec<(Self, Self)>) -> Self {
        Self::sorted(fields, true)
    }

    fn sorted(mut entries: Vec<(Self, Self)>, is_object: bool) -> Self {
        entries.reverse();
        entries.sort_by(|a, b| key_order(&a.0, &b.0));
        entries.dedup_by(|a, b| key_order(&a.0, &b.0).is_eq());
        Self::Map(Rc::new(Map { entries, is_object }))
    }

    /// An optional with or without a value.
    pub fn optional(value: Option<Self>) -> Self {
        Self::Optional(value.map(Rc::new))
    }

    /// The value, or one that fails with the error when it is read.
    pub fn deferred(result: Result<Self>) -> Self {
        result.unwrap_or_else(|error| Self::Invalid(Rc::new(error)))
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The name of its type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::Type(_) => "type",
            Self::Url(_) => "kubernetes.URL",
            Self::Quantity(_) => "kubernetes.Quantity",
            Self::Ip(_) => "net.IP",
            Self::Cidr(..) => "net.CIDR",
            Self::Format(_) => "kubernetes.NamedFormat",
            Self::Semver(_) => "kubernetes.Semver",
            Self::Invalid(_) => "error",
        }
    }

    /// A copy for an expression to use, or the error of invalid data.
    pub(crate) fn read(&self) -> Result<Self> {
        if let Self::Invalid(error) = self { Err((**error).clone()) } else { Ok(self.clone()) }
    }

    /// Its bytes, items or entries; 1 for anything else.
    pub(crate) fn extent(&self) -> u64 {
        (match self {
            Self::String(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::List(list) => list.items.len(),
            Self::Map(map) => map.entries.len(),
            _ => 1,
        }) as u64
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}
