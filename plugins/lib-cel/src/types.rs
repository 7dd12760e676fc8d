//! Static types, and the sizes that a schema allows.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

/// An object's fields, by escaped name.
pub type Fields = BTreeMap<String, Rc<Shape>>;

/// A static type.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "the variants are CEL's own types")]
pub enum Type {
    #[default]
    Dyn,
    /// The item type of an empty literal, which becomes whatever it meets.
    Open,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Duration,
    Timestamp,
    Type,
    List(Rc<Type>),
    Map(Rc<Type>, Rc<Type>),
    Optional(Rc<Type>),
    /// Two objects have the same type only if they come from the same place in a schema.
    Object(Rc<Fields>),
    /// A library's type, such as `quantity`.
    Opaque(&'static str),
    /// A type parameter in a function's signature.
    Parameter(usize),
}

/// A type with the bounds that cost estimates need.
#[derive(Debug, Default)]
pub struct Shape {
    /// The type.
    pub ty: Type,
    /// The most bytes, items or entries that a value can have; 0 for other types.
    pub max_size: u64,
    /// The shape of a list's items or a map's values.
    pub element: Option<Rc<Shape>>,
}

impl Type {
    /// A list of `item`.
    pub fn list(item: Self) -> Self {
        Self::List(Rc::new(item))
    }

    /// A map from `key` to `value`.
    pub fn map(key: Self, value: Self) -> Self {
        Self::Map(Rc::new(key), Rc::new(value))
    }

    /// An optional `value`.
    pub fn optional(value: Self) -> Self {
        Self::Optional(Rc::new(value))
    }

    /// An object whose sizes do not matter.
    pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let shape = |ty: Self| Rc::new(Shape { ty, ..Shape::default() });
        let fields = fields.into_iter().map(|(name, ty)| (name.to_owned(), shape(ty)));
        Self::Object(Rc::new(fields.collect()))
    }

    /// Whether the two are the same, or could be once empty literals have their types.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Open, _) | (_, Self::Open) => true,
            _ => self.pairwise(other, &mut Self::is),
        }
    }

    /// Whether the two have the same constructor, and `test` holds for their arguments.
    pub(crate) fn pairwise(
        &self,
        other: &Self,
        test: &mut dyn FnMut(&Self, &Self) -> bool,
    ) -> bool {
        match (self, other) {
            (Self::List(a), Self::List(b)) | (Self::Optional(a), Self::Optional(b)) => test(a, b),
            (Self::Map(a_key, a), Self::Map(b_key, b)) => test(a_key, b_key) && test(a, b),
            (Self::Object(a), Self::Object(b)) => Rc::ptr_eq(a, b),
            (Self::Opaque(a), Self::Opaque(b)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Whether a value of this type may stand where `wanted` is, binding the parameters in that.
    pub(crate) fn fits(&self, wanted: &Self, bound: &mut [Self; 2]) -> bool {
        match (self, wanted) {
            (_, Self::Parameter(at)) => {
                let earlier = bound[*at].clone();
                bound[*at] = self.widen(&earlier);
                self.fits(&earlier, bound)
            }
            (Self::Dyn | Self::Open, _) | (_, Self::Dyn | Self::Open) => true,
            (Self::Null, other) | (other, Self::Null) => other.is_nullable(),
            _ => self.pairwise(wanted, &mut |a, b| a.fits(b, bound)),
        }
    }

    fn is_nullable(&self) -> bool {
        use self::Type::*;
        matches!(self, Null | Object(_) | Opaque(_) | Optional(_) | Duration | Timestamp)
    }

    /// The more general of two types that fit each other.
    pub(crate) fn widen(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Dyn, _) | (_, Self::Dyn) => Self::Dyn,
            (known, Self::Open) => known.clone(),
            (Self::List(a), Self::List(b)) => Self::list(a.widen(b)),
            (Self::Optional(a), Self::Optional(b)) => Self::optional(a.widen(b)),
            (Self::Map(a_key, a), Self::Map(b_key, b)) => Self::map(a_key.widen(b_key), a.widen(b)),
            _ => other.clone(),
        }
    }

    /// This type with its parameters replaced.
    pub(crate) fn substitute(&self, bound: &[Self; 2]) -> Self {
        match self {
            Self::Parameter(at) => bound[*at].clone(),
            Self::List(item) => Self::list(item.substitute(bound)),
            Self::Optional(value) => Self::optional(value.substitute(bound)),
            Self::Map(key, value) => Self::map(key.substitute(bound), value.substitute(bound)),
            _ => self.clone(),
        }
    }

    /// Reads a type in a signature: a name, `[item]`, `{key:value}` or `?value`.
    pub(crate) fn from_signature(text: &'static str) -> Self {
        let inside = |open: char, close: char| text.strip_prefix(open)?.strip_suffix(close);
        if let Some(item) = inside('[', ']') {
            return Self::list(Self::from_signature(item));
        }
        if let Some((key, value)) = inside('{', '}').and_then(|entry| entry.split_once(':')) {
            return Self::map(Self::from_signature(key), Self::from_signature(value));
        }
        if let Some(value) = text.strip_prefix('?') {
            return Self::optional(Self::from_signature(value));
        }
        match text {
            "A" => Self::Parameter(0),
            "B" => Self::Parameter(1),
            "dyn" => Self::Dyn,
            "bool" => Self::Bool,
            "int" => Self::Int,
            "uint" => Self::Uint,
            "double" => Self::Double,
            "string" => Self::String,
            "bytes" => Self::Bytes,
            "duration" => Self::Duration,
            "timestamp" => Self::Timestamp,
            "type" => Self::Type,
            _ => Self::Opaque(text),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::List(item) => return write!(f, "list({item})"),
            Self::Map(key, value) => return write!(f, "map({key}, {value})"),
            Self::Optional(value) => return write!(f, "optional({value})"),
            Self::Dyn | Self::Open | Self::Parameter(_) => "dyn",
            Self::Null => "null",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Duration => "duration",
            Self::Timestamp => "timestamp",
            Self::Type => "type",
            Self::Object(_) => "object",
            Self::Opaque(name) => name,
        })
    }
}
