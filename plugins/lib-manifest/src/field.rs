//! A position in a value tree that knows its path and its place in the file.

use std::fmt::Write;
use std::ops::Deref;

use crate::text::shorten;
use crate::{Entry, Node, Span, Text};

#[derive(Clone, Copy, Debug)]
enum Step<'a> {
    Root,
    Name(&'a str),
    Property(&'a Text),
    Key(&'a Text),
    Index(usize),
}

/// A node and the way to it. An absent field reads as null, and is placed at its nearest ancestor.
///
/// Each field borrows its parent, so a walk allocates nothing, and a path is written only on demand.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    node: &'a Node,
    key_span: Span,
    step: Step<'a>,
    parent: Option<&'a Field<'a>>,
}

impl<'a> Field<'a> {
    /// The top of a tree, whose path is empty.
    pub fn root(node: &'a Node) -> Self {
        Self { node, key_span: Span::NONE, step: Step::Root, parent: None }
    }

    /// The value, which outlives this field.
    #[inline]
    pub fn node(&self) -> &'a Node {
        self.node
    }

    /// The string, or `""` for anything else.
    #[inline]
    pub fn text(&self) -> &'a str {
        self.node.text()
    }

    /// Whether the field is there and not null.
    #[inline]
    pub fn is_set(&self) -> bool {
        !self.node.is_null()
    }

    /// The field `.name`, whether it is there or not.
    pub fn field<'b>(&'b self, name: &'b str) -> Field<'b> {
        match self.node.entry(name) {
            Some(entry) => self.child(&entry.value, entry.key_span, Step::Name(name)),
            None => self.child(Node::NULL, Span::NONE, Step::Name(name)),
        }
    }

    /// One of this mapping's entries, written `.key`.
    #[inline]
    pub fn property<'b>(&'b self, entry: &'b Entry) -> Field<'b> {
        self.child(&entry.value, entry.key_span, Step::Property(&entry.key))
    }

    /// One of this mapping's entries, written `[key]`, as for labels.
    #[inline]
    pub fn keyed<'b>(&'b self, entry: &'b Entry) -> Field<'b> {
        self.child(&entry.value, entry.key_span, Step::Key(&entry.key))
    }

    /// The item `[index]`, whether it is there or not.
    #[inline]
    pub fn item(&self, index: usize) -> Field<'_> {
        let node = self.node.items().get(index).unwrap_or(Node::NULL);
        self.child(node, Span::NONE, Step::Index(index))
    }

    /// Each item of a list.
    pub fn each(&self) -> impl Iterator<Item = Field<'_>> {
        (0..self.node.items().len()).map(|index| self.item(index))
    }

    /// Each entry of a mapping, written `[key]`.
    pub fn each_keyed(&self) -> impl Iterator<Item = Field<'_>> {
        self.node.entries().iter().map(|entry| self.keyed(entry))
    }

    /// The same path and key with another value, such as a defaulted copy.
    pub fn with_node(&self, node: &'a Node) -> Self {
        Self { node, ..*self }
    }

    /// The last name or key in the path. It is empty for an item and for the root.
    pub fn key(&self) -> &'a str {
        match self.step {
            Step::Name(name) => name,
            Step::Property(key) | Step::Key(key) => key,
            Step::Root | Step::Index(_) => "",
        }
    }

    /// The field that holds this one.
    pub fn parent(&self) -> Option<&'a Field<'a>> {
        self.parent
    }

    /// Where a fault in the value belongs: on a scalar itself, and otherwise on the key.
    pub fn span(&self) -> Span {
        if self.node.is_map() || self.node.is_list() {
            return self.key_span();
        }
        self.node.span.or(self.key_span())
    }

    /// Where the key stands. Without one, that is the value's first key, or else the nearest ancestor.
    pub fn key_span(&self) -> Span {
        let inside = |span: &Span| self.node.span.range().contains(&(span.start as usize));
        let first_key = self.node.entries().first().map(|entry| entry.key_span).filter(inside);
        let own = self.key_span.or(first_key.unwrap_or(self.node.span));
        match self.parent {
            Some(parent) if own.start == own.end => parent.key_span(),
            _ => own,
        }
    }

    /// The path as Kubernetes writes it, such as `spec.containers[0].image`.
    pub fn path(&self) -> String {
        let mut path = self.parent.map(Field::path).unwrap_or_default();
        let dot = if path.is_empty() { "" } else { "." };
        // Writing to a string cannot fail.
        let _ = match self.step {
            Step::Root => Ok(()),
            Step::Name(_) | Step::Property(_) => write!(path, "{dot}{}", shorten(self.key())),
            Step::Key(key) => write!(path, "[{}]", shorten(key)),
            Step::Index(index) => write!(path, "[{index}]"),
        };
        path
    }

    #[inline]
    fn child<'b>(&'b self, node: &'b Node, key_span: Span, step: Step<'b>) -> Field<'b> {
        Field { node, key_span, step, parent: Some(self) }
    }
}

impl Deref for Field<'_> {
    type Target = Node;

    #[inline]
    fn deref(&self) -> &Node {
        self.node
    }
}
