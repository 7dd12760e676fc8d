//! An object as the server would write it again: defaulted, and without the empty values it drops.

use std::rc::Rc;

use vetbox_manifest::{Entry, Node, Quantity, Span, Value};

use super::defaults;
use super::schema::{Empty, Kind, Member, Shape, Type};
use super::table::META_V1_OBJECT_META;

/// Unknown fields are dropped. A value of the wrong type, as a stored object may have, stays as it
/// is, except that a struct or a quantity is read as if it were empty or zero.
pub fn normalize(kind: &Kind, root: &Node) -> Node {
    fields(root, kind.shape)
}

/// The same for a `metadata` field alone.
pub fn normalize_metadata(metadata: &Node) -> Node {
    fields(metadata, &META_V1_OBJECT_META)
}

fn fields(node: &Node, shape: &Shape) -> Node {
    let mut entries = Vec::with_capacity(node.entries().len() + 2);
    for entry in node.entries() {
        if let Some(value) =
            shape.member(entry.key.as_bytes()).and_then(|m| written(m, &entry.value))
        {
            entries.push(Entry { key: entry.key.clone(), key_span: entry.key_span, value });
        }
    }
    for member in
        shape.members.iter().filter(|m| is_always_written(m) && node.get(m.name).is_none())
    {
        let value = written(member, Node::NULL).unwrap_or_default();
        entries.push(Entry { key: member.name.into(), key_span: Span::NONE, value });
    }
    let mut node = Node { value: Value::Map(Rc::new(entries)), span: node.span };
    defaults::apply(shape.name, &mut node);
    node
}

fn is_always_written(member: &Member) -> bool {
    match member.empty {
        Empty::Zero | Empty::Null => true,
        Empty::Omit => matches!(member.of, Type::Struct(_) | Type::Quantity | Type::IntOrString),
        Empty::Keep => false,
    }
}

fn written(member: &Member, node: &Node) -> Option<Node> {
    let is_empty = match &node.value {
        Value::Null | Value::Int(0) | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Map(entries) => entries.is_empty(),
        _ => false,
    };
    match member.empty {
        Empty::Keep if node.is_null() => None,
        Empty::Null if node.is_null() => Some(node.clone()),
        Empty::Omit if is_empty && !is_always_written(member) => None,
        _ => Some(value(node, member.of)),
    }
}

fn value(node: &Node, of: Type) -> Node {
    let quantity = |round: fn(Quantity) -> Quantity, node: &Node| {
        let text = round(Quantity::from_node(node).unwrap_or_default()).to_string();
        Node { value: Value::String(text.into()), span: node.span }
    };
    let value = match (of, &node.value) {
        (Type::Struct(shape), _) => return fields(node, shape),
        (Type::Quantity, _) => return quantity(|exact| exact, node),
        (Type::Text | Type::Bytes, Value::Null) => Value::String("".into()),
        (Type::Bool, Value::Null) => Value::Bool(false),
        (Type::Int32 | Type::Int64 | Type::IntOrString, Value::Null) => Value::Int(0),
        (Type::List(of), Value::List(items)) => {
            Value::List(Rc::new(items.iter().map(|item| value(item, *of)).collect()))
        }
        (Type::Map(of), Value::Map(entries)) => {
            let convert = |entry: &Entry| Entry {
                key: entry.key.clone(),
                key_span: entry.key_span,
                value: match of {
                    Type::Quantity => quantity(Quantity::rounded_to_milli, &entry.value),
                    _ => value(&entry.value, *of),
                },
            };
            Value::Map(Rc::new(entries.iter().map(convert).collect()))
        }
        (_, other) => other.clone(),
    };
    Node { value, span: node.span }
}
