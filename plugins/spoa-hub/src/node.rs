//! A value of the TOML file, together with the words that name it in a message.

use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;

use toml::Spanned;
use toml::de::{DeString, DeValue};

use crate::findings::quoted;

/// How a value is reached. Kept as links, since most nodes are never named in a message.
enum Path<'a> {
    Root,
    /// A table that users know by name, such as `application 'shop/storefront'`.
    Owner(&'static str, &'a str),
    Key(Rc<Path<'a>>, &'a str),
    Index(Rc<Path<'a>>, usize),
}

/// Who reads a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Hub,
    Params,
    /// Params that may hold a secret under any key, a misspelt one included.
    SecretParams,
}

#[derive(Clone)]
pub struct Node<'a> {
    value: &'a Spanned<DeValue<'a>>,
    key: Option<&'a Spanned<DeString<'a>>>,
    path: Rc<Path<'a>>,
    pub scope: Scope,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { value, key: None, path: Rc::new(Path::Root), scope: Scope::Hub }
    }

    /// Names this table and its contents after `noun` and `name`, instead of by their full path.
    pub fn owned_by(&self, noun: &'static str, name: &'a str) -> Self {
        Self { path: Rc::new(Path::Owner(noun, name)), ..self.clone() }
    }

    pub fn in_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    pub fn value(&self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    /// The key that the value stands under. An array's items have none.
    pub fn key(&self) -> &'a str {
        self.key.map_or("", |key| key.get_ref())
    }

    pub fn span(&self) -> Range<usize> {
        self.value.span()
    }

    pub fn key_span(&self) -> Range<usize> {
        self.key.map_or_else(|| self.span(), Spanned::span)
    }

    pub fn is_root(&self) -> bool {
        matches!(*self.path, Path::Root)
    }

    pub fn text(&self) -> Option<&'a str> {
        self.value().as_str()
    }

    pub fn integer(&self) -> Option<i128> {
        let integer = self.value().as_integer()?;
        // Too many digits even for this type are beyond every range as well.
        Some(i128::from_str_radix(integer.as_str(), integer.radix()).unwrap_or(i128::MAX))
    }

    pub fn number(&self) -> Option<f64> {
        let float = || self.value().as_float()?.as_str().parse().ok();
        self.integer().map(|integer| integer as f64).or_else(float)
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        let (key, value) = self.value().as_table()?.get_key_value(key)?;
        Some(self.child(key, value))
    }

    pub fn has(&self, key: &str) -> bool {
        self.value().get(key).is_some()
    }

    pub fn text_at(&self, key: &str) -> Option<&'a str> {
        self.value().get(key)?.get_ref().as_str()
    }

    pub fn integer_at(&self, key: &str) -> Option<i128> {
        self.get(key)?.integer()
    }

    pub fn flag_at(&self, key: &str) -> Option<bool> {
        self.value().get(key)?.get_ref().as_bool()
    }

    /// A table's values. Anything else has none.
    pub fn entries(&self) -> impl Iterator<Item = Self> + use<'a> {
        let parent = self.clone();
        let entries = self.value().as_table().into_iter().flatten();
        entries.map(move |(key, value)| parent.child(key, value))
    }

    /// An array's values. Anything else has none.
    pub fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        let (parent, scope) = (self.path.clone(), self.scope);
        self.value().as_array().into_iter().flatten().enumerate().map(move |(index, value)| Self {
            value,
            key: None,
            path: Rc::new(Path::Index(parent.clone(), index)),
            scope,
        })
    }

    /// The items of the array under `key`, if there is one.
    pub fn items_at(&self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(key).into_iter().flat_map(|array| array.items())
    }

    /// The tables in the table under `key`, each named as a `noun`.
    pub fn named_at(&self, key: &str, noun: &'static str) -> impl Iterator<Item = Self> + use<'a> {
        let entries = self.get(key).into_iter().flat_map(|table| table.entries());
        entries
            .filter(|entry| entry.value().is_table())
            .map(move |entry| entry.owned_by(noun, entry.key()))
    }

    /// Such as `plugin 'mirror': `, or nothing.
    pub fn prefix(&self) -> String {
        self.path.owner().map(|owner| owner + ": ").unwrap_or_default()
    }

    /// The keys below the owner, such as `'params.lookups[0].path'`.
    pub fn quoted_path(&self) -> String {
        format!("'{}'", self.path.steps())
    }

    /// What a sentence about the value starts with.
    pub fn subject(&self) -> String {
        match *self.path {
            Path::Root | Path::Owner(..) => self.path.owner().unwrap_or_else(|| "the file".into()),
            _ => self.prefix() + &self.quoted_path(),
        }
    }

    fn child(&self, key: &'a Spanned<DeString<'a>>, value: &'a Spanned<DeValue<'a>>) -> Self {
        let path = Rc::new(Path::Key(self.path.clone(), key.get_ref()));
        Self { value, key: Some(key), path, scope: self.scope }
    }
}

impl Path<'_> {
    fn owner(&self) -> Option<String> {
        match self {
            Self::Root => None,
            Self::Owner(noun, name) => Some(owner(noun, name)),
            Self::Key(parent, _) | Self::Index(parent, _) => parent.owner(),
        }
    }

    fn steps(&self) -> String {
        match self {
            Self::Root | Self::Owner(..) => String::new(),
            Self::Key(parent, key) => {
                let (steps, key) = (parent.steps(), quoted(key));
                let dot = if steps.is_empty() { "" } else { "." };
                format!("{steps}{dot}{}", &key[1..key.len() - 1])
            }
            Self::Index(parent, index) => {
                let mut steps = parent.steps();
                let _ = write!(steps, "[{index}]");
                steps
            }
        }
    }
}

/// Such as `application 'shop/storefront'`.
pub fn owner(noun: &str, name: &str) -> String {
    // A namespace and an Ingress name have up to 63 and 253 characters, and users need both whole.
    format!("{noun} {}", crate::findings::quoted_up_to(name, 320))
}
