//! How CEL sees a schema, and the values that follow it.

use std::rc::Rc;

use vetbox_cel::escape::escape;
use vetbox_cel::go::time::{Timestamp, loose_duration};
use vetbox_cel::{Error, Fields, Shape, Type, Value};
use vetbox_manifest::{Entry, Node, Value as Json, decode_base64};

use super::schema::{Kind, Schema};

/// The largest request, which bounds every value whose schema does not.
pub const MAX_REQUEST_BYTES: u64 = 3 << 20;
/// The same, less a value's quotes or brackets.
const MAX_CONTENT_BYTES: u64 = MAX_REQUEST_BYTES - 2;

pub struct Typed {
    pub shape: Rc<Shape>,
    /// The length of the shortest JSON that fits, which bounds how many such values there can be.
    pub min_bytes: u64,
}

/// The CEL type of a schema. One without a `type` has none, and is hidden from rules.
pub fn typed(schema: &Schema) -> Option<&Typed> {
    schema.typed.get_or_init(|| derive(schema)).as_ref()
}

fn leaf(ty: Type, max_size: u64, min_bytes: u64) -> Typed {
    Typed { shape: Rc::new(Shape { ty, max_size, element: None }), min_bytes }
}

fn derive(schema: &Schema) -> Option<Typed> {
    let bound = |most: Option<i64>| most.map(|most| most.max(0) as u64);
    let length = bound(schema.length.most);
    let utf8_length = length.map(|characters| characters.saturating_mul(4));
    let container = |element: &Typed, ty: Type, most: Option<i64>, overhead: u64| {
        let max_size = bound(most).unwrap_or(MAX_CONTENT_BYTES / (element.min_bytes + overhead));
        let element = Some(element.shape.clone());
        Typed { shape: Rc::new(Shape { ty, max_size, element }), min_bytes: 2 }
    };
    Some(match (schema.kind, schema.source["format"].text(), schema.values()) {
        (Kind::Any, ..) => return None,
        (Kind::Boolean, ..) => leaf(Type::Bool, 0, 4),
        (Kind::Integer, ..) => leaf(Type::Int, 0, 1),
        (Kind::Number, ..) => leaf(Type::Double, 0, 1),
        (Kind::IntOrString, ..) => leaf(Type::Dyn, utf8_length.unwrap_or(MAX_CONTENT_BYTES), 1),
        (Kind::String, "byte", _) => leaf(Type::Bytes, length.unwrap_or(MAX_CONTENT_BYTES), 2),
        (Kind::String, "duration", _) => leaf(Type::Duration, 32, 3),
        (Kind::String, "date", _) => leaf(Type::Timestamp, 12, 12),
        (Kind::String, "date-time", _) => leaf(Type::Timestamp, 32, 21),
        (Kind::String, ..) => {
            let longest = schema.choices.items().iter().map(|c| c.text().len() as u64).max();
            leaf(Type::String, utf8_length.or(longest).unwrap_or(MAX_CONTENT_BYTES), 2)
        }
        (Kind::Array, ..) => {
            let item = typed(schema.items.as_ref()?)?;
            container(item, Type::list(item.shape.ty.clone()), schema.item_count.most, 1)
        }
        (Kind::Object, _, Some(values)) => {
            let value = typed(values)?;
            let ty = Type::map(Type::String, value.shape.ty.clone());
            container(value, ty, schema.property_count.most, 6)
        }
        (Kind::Object, _, None) => object(schema),
    })
}

fn object(schema: &Schema) -> Typed {
    let (mut fields, mut min_bytes) = (Fields::new(), 2);
    for (name, property) in &schema.properties {
        let Some(own) = typed(property) else { continue };
        fields.extend(escape(name).map(|name| (name, own.shape.clone())));
        let is_required = schema.required.items().iter().any(|item| item.text() == name.as_str());
        if is_required && property.source["default"].is_null() {
            min_bytes += name.len() as u64 + own.min_bytes + 4;
        }
    }
    let metadata = schema.property("metadata");
    let declares_meta = fields.contains_key("apiVersion")
        && fields.contains_key("kind")
        && metadata
            .is_some_and(|own| own.property("name").and(own.property("generateName")).is_some());
    if schema.is_resource && !declares_meta {
        let text = |name: &str| (name.to_owned(), leaf(Type::String, MAX_CONTENT_BYTES, 2).shape);
        let names = Type::Object(Rc::new([text("name"), text("generateName")].into()));
        fields.extend([
            text("apiVersion"),
            text("kind"),
            ("metadata".into(), leaf(names, 0, 2).shape),
        ]);
    }
    leaf(Type::Object(Rc::new(fields)), 0, min_bytes)
}

/// A value as the rules of `schema` see it.
pub fn value(node: &Node, schema: &Schema) -> Value {
    match (&node.value, schema.kind, &schema.items) {
        (Json::Int(number), Kind::Number, _) => Value::Double(*number as f64),
        (Json::String(text), Kind::String, _) if schema.format.is_some() => {
            formatted(text, schema.source["format"].text())
        }
        (Json::List(items), _, Some(own)) => {
            let items = items.iter().map(|item| value(item, own)).collect();
            Value::list_of_kind(items, schema.list_kind.clone())
        }
        (Json::Map(entries), Kind::Object, _) => {
            let convert = |entry: &Entry| match schema.member(&entry.key) {
                Some(own) => (entry.key.as_str().into(), value(&entry.value, own)),
                None => (entry.key.as_str().into(), untyped(&entry.value)),
            };
            let entries = entries.iter().map(convert).collect();
            if schema.values().is_some() { Value::map(entries) } else { Value::object(entries) }
        }
        _ => untyped(node),
    }
}

fn formatted(text: &str, format: &str) -> Value {
    let parsed = match format {
        "duration" => loose_duration(text).map(Value::Duration),
        "date" => Timestamp::parse_date(text).map(Value::Timestamp),
        "date-time" => Timestamp::parse(text).map(Value::Timestamp),
        // The format takes the standard alphabet, but CEL decodes the URL-safe one.
        "byte" if text.contains(['+', '/']) => {
            return Value::deferred(Err(Error::failed("CEL cannot read base64 with '+' or '/'")));
        }
        "byte" => decode_base64(text).map(|bytes| Value::Bytes(bytes.into())),
        _ => return text.into(),
    };
    Value::deferred(parsed.ok_or_else(|| Error::malformed(format, text)))
}

/// A value without a schema, as admission policies see objects.
pub fn untyped(node: &Node) -> Value {
    match &node.value {
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Int(number) => Value::Int(*number),
        Json::Float(number) => Value::Double(*number),
        Json::String(text) => text.as_str().into(),
        Json::List(items) => Value::list(items.iter().map(untyped)),
        Json::Map(entries) => {
            Value::map(entries.iter().map(|e| (e.key.as_str().into(), untyped(&e.value))).collect())
        }
    }
}
