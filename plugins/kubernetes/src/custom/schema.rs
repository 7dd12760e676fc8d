//! A CRD's schema, read from its manifest one level at a time, as objects reach each level.

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use vetbox_cel::ListKind;
use vetbox_cel::formats::{self, Format};
use vetbox_cel::go::regex::Regex;
use vetbox_manifest::{Entry, Field, Node, Span, Text, Value};

use super::rules::Rule;
use super::typing::Typed;

pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub const PRESERVE_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";
pub const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub const LIST_TYPE: &str = "x-kubernetes-list-type";
pub const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
pub const MAP_TYPE: &str = "x-kubernetes-map-type";
pub const VALIDATIONS: &str = "x-kubernetes-validations";

/// The fields that every resource has, whatever its schema says.
pub const META_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Any,
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
    IntOrString,
}

/// What an object may hold besides its `properties`.
#[derive(Default)]
pub enum Additional {
    #[default]
    Unspecified,
    Allowed(bool),
    Schema(Lazy),
}

#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub least: Option<i64>,
    pub most: Option<i64>,
}

#[derive(Default)]
pub struct Schema {
    pub source: Node,
    pub kind: Kind,
    pub nullable: bool,
    pub preserves_unknown: bool,
    /// Whether it describes a whole resource: the root, or an embedded one.
    pub is_resource: bool,
    /// Sorted by name.
    pub properties: Vec<(Text, Lazy)>,
    /// The properties that have a default, with that.
    pub defaults: Vec<(Text, Node)>,
    pub additional: Additional,
    pub items: Option<Lazy>,
    pub list_kind: ListKind,
    pub required: Node,
    pub choices: Node,
    pub length: Bounds,
    pub item_count: Bounds,
    pub property_count: Bounds,
    pub has_number_limits: bool,
    pub format: Option<&'static Format>,
    pub pattern: Option<OnceCell<vetbox_cel::Result<Rc<Regex>>>>,
    pub all_of: Vec<Lazy>,
    pub any_of: Vec<Lazy>,
    pub one_of: Vec<Lazy>,
    pub not: Option<Lazy>,
    pub rules: Vec<Rule>,
    pub typed: OnceCell<Option<Typed>>,
}

/// A schema that is read when it is first used.
pub struct Lazy {
    source: Node,
    read: OnceCell<Box<Schema>>,
}

impl Lazy {
    fn new(source: &Node) -> Self {
        Self { source: source.clone(), read: OnceCell::new() }
    }
}

impl Deref for Lazy {
    type Target = Schema;

    fn deref(&self) -> &Schema {
        self.read.get_or_init(|| Box::new(Schema::new(&self.source)))
    }
}

impl Schema {
    pub fn root(source: &Node) -> Self {
        Self { is_resource: true, ..Self::new(source) }
    }

    /// A keyword with a value of the wrong type is skipped; checking the CRD itself reports it.
    fn new(source: &Node) -> Self {
        let mut schema = Self { source: source.clone(), kind: kind_of(source), ..Self::default() };
        for Entry { key, value, .. } in source.entries() {
            schema.read_keyword(key, value);
        }
        schema
    }

    fn read_keyword(&mut self, keyword: &str, value: &Node) {
        let is_true = value.as_bool() == Some(true);
        let each = || value.items().iter().map(Lazy::new).collect();
        let one = || value.is_map().then(|| Lazy::new(value));
        match keyword {
            "nullable" => self.nullable = is_true,
            PRESERVE_UNKNOWN => self.preserves_unknown = is_true,
            EMBEDDED => self.is_resource = is_true,
            "properties" => {
                for Entry { key, value, .. } in value.entries() {
                    self.properties.push((key.clone(), Lazy::new(value)));
                    self.defaults.extend(default_of(value).map(|default| (key.clone(), default)));
                }
                self.properties.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            }
            "additionalProperties" => {
                let allowed = value.as_bool().map(Additional::Allowed);
                self.additional = one().map(Additional::Schema).or(allowed).unwrap_or_default();
            }
            "items" => self.items = one(),
            LIST_TYPE if value.text() == "set" => self.list_kind = ListKind::Set,
            LIST_TYPE if value.text() == "map" => {
                let keys = self.source[LIST_KEYS].items().iter();
                self.list_kind = ListKind::Map(keys.map(|key| key.text().to_owned()).collect());
            }
            "required" => self.required = value.clone(),
            "enum" => self.choices = value.clone(),
            "minLength" => self.length.least = value.as_i64(),
            "maxLength" => self.length.most = value.as_i64(),
            "minItems" => self.item_count.least = value.as_i64(),
            "maxItems" => self.item_count.most = value.as_i64(),
            "minProperties" => self.property_count.least = value.as_i64(),
            "maxProperties" => self.property_count.most = value.as_i64(),
            "minimum" | "maximum" | "multipleOf" => self.has_number_limits = true,
            "format" => self.format = formats::of_schema(value.text()),
            "pattern" => self.pattern = Some(OnceCell::new()),
            "allOf" => self.all_of = each(),
            "anyOf" => self.any_of = each(),
            "oneOf" => self.one_of = each(),
            "not" => self.not = one(),
            VALIDATIONS => self.rules = value.items().iter().map(Rule::new).collect(),
            _ => {}
        }
    }

    pub fn property(&self, name: &str) -> Option<&Schema> {
        let at = self.properties.binary_search_by(|(key, _)| key.as_bytes().cmp(name.as_bytes()));
        Some(&self.properties[at.ok()?].1)
    }

    /// The schema of a map's values.
    pub fn values(&self) -> Option<&Schema> {
        if let Additional::Schema(values) = &self.additional { Some(values) } else { None }
    }

    /// The schema of an object's field, or of a map's entry.
    pub fn member(&self, name: &str) -> Option<&Schema> {
        self.property(name).or_else(|| self.values())
    }

    /// One entry of `parent`, with its path written as the server writes it.
    pub fn field<'a>(&self, parent: &'a Field, entry: &'a Entry) -> Field<'a> {
        if self.values().is_some() { parent.keyed(entry) } else { parent.property(entry) }
    }

    pub fn default_value(&self) -> Option<Node> {
        default_of(&self.source)
    }
}

/// A default's own place is in the CRD, so findings in it go to the nearest field that was written.
fn default_of(source: &Node) -> Option<Node> {
    let default = &source["default"];
    (!matches!(default.value, Value::Null)).then(|| default.clone().placed_at(Span::NONE))
}

fn kind_of(source: &Node) -> Kind {
    match source["type"].text() {
        _ if source[INT_OR_STRING].as_bool() == Some(true) => Kind::IntOrString,
        "object" => Kind::Object,
        "array" => Kind::Array,
        "string" => Kind::String,
        "integer" => Kind::Integer,
        "number" => Kind::Number,
        "boolean" => Kind::Boolean,
        _ => Kind::Any,
    }
}
