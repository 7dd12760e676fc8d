//! Anchors, aliases and tags.

use super::scalar::Scalar;
use super::{Parser, is_separator, resolve};
use crate::build::{MAX_EXPANDED_BYTES, Parsed, fail, over_limit};
use crate::{Node, Span, quote};

/// The anchor and tag in front of a node, each without its `&` or first `!`.
#[derive(Clone, Copy, Default)]
pub(super) struct Properties {
    anchor: Span,
    tag: Span,
}

impl Properties {
    #[inline]
    pub fn any(self) -> bool {
        self.anchor.end | self.tag.end != 0
    }

    #[inline]
    pub fn join(self, other: Self, at: usize) -> Parsed<Self> {
        if !self.any() {
            return Ok(other);
        }
        let one = |a: Span, b: Span| match (a, b) {
            (Span::NONE, only) | (only, Span::NONE) => Ok(only),
            _ => fail(at, "a value has two anchors or two tags", "remove one"),
        };
        Ok(Self { anchor: one(self.anchor, other.anchor)?, tag: one(self.tag, other.tag)? })
    }
}

/// An anchored value. Its size is measured when it is first used.
pub(super) struct Anchored {
    node: Node,
    size: Option<Size>,
}

#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
    height: usize,
}

impl Size {
    fn of(node: &Node) -> Self {
        let keys = node.entries().iter().map(|entry| entry.key.len()).sum::<usize>();
        let mut size = Self { values: 1, bytes: node.text().len() + keys, height: 0 };
        for child in node.items().iter().chain(node.entries().iter().map(|entry| &entry.value)) {
            let inner = Self::of(child);
            size.values += inner.values;
            size.bytes += inner.bytes;
            size.height = size.height.max(inner.height + 1);
        }
        size
    }
}

impl Parser<'_> {
    /// Reads the properties on this line, and the blank space after them.
    #[inline]
    pub(super) fn properties(&mut self, in_flow: bool) -> Parsed<Properties> {
        let (mut found, line) = (Properties::default(), self.line_start);
        while matches!(self.byte(), b'&' | b'!') && (in_flow || self.line_start == line) {
            let start = self.at;
            let next = match self.byte() {
                b'&' => Properties { anchor: self.anchor_name()?, tag: Span::NONE },
                _ => Properties { anchor: Span::NONE, tag: self.tag()? },
            };
            found = found.join(next, start)?;
            self.skip_blank(in_flow);
        }
        Ok(found)
    }

    fn word(&mut self, is_part: fn(u8) -> bool) -> Span {
        self.at += 1;
        let start = self.at;
        while is_part(self.byte()) {
            self.at += 1;
        }
        self.token_end = self.at;
        Span::new(start, self.at)
    }

    fn anchor_name(&mut self) -> Parsed<Span> {
        let name = self.word(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
        if name.start == name.end
            || !(is_separator(self.byte()) || b"?:,]}%@`".contains(&self.byte()))
        {
            let message = "'*' and '&' start an alias or anchor, whose name has only letters, digits, '_' and '-'";
            return fail(name.start as usize - 1, message, "quote the value if it is a string");
        }
        Ok(name)
    }

    fn tag(&mut self) -> Parsed<Span> {
        let tag = self.word(|byte| {
            byte.is_ascii_alphanumeric() || b"-_;/?:@&=+$,.!~*'()[]%<>".contains(&byte)
        });
        let text = &self.source[tag.range()];
        let is_word =
            |name: &str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
        let named_handle =
            text.split_once('!').is_some_and(|(name, _)| !name.is_empty() && is_word(name));
        let verbatim = text.starts_with('<') && text.ends_with('>');
        if !is_separator(self.byte())
            || named_handle
            || text == "!"
            || (text.contains(['<', '>']) && !verbatim)
        {
            let message = "'!' starts a tag, and this one is malformed";
            return fail(tag.start as usize - 1, message, "quote the value if it is a string");
        }
        Ok(tag)
    }

    pub(super) fn alias(&mut self) -> Parsed<Node> {
        let start = self.at;
        let name = self.anchor_name()?;
        let Some(anchored) = self.anchors.get_mut(&self.bytes[name.range()]) else {
            let help = "define the anchor earlier in the same document, or quote the value";
            return fail(start, "this alias has no anchor", help);
        };
        let size = *anchored.size.get_or_insert_with(|| Size::of(&anchored.node));
        let node = Node { value: anchored.node.value.clone(), span: Span::new(start, self.at) };
        self.builder.reach(self.builder.depth + size.height, start)?;
        self.builder.count(size.values, start)?;
        self.builder.expanded_bytes += size.bytes;
        self.aliased += size.values;
        // kubectl gives up on a document that is more than 99% aliases. It counts keys too, so this
        // ratio leaves a margin.
        let written = self.builder.values - self.values_before - self.aliased;
        if self.builder.expanded_bytes > MAX_EXPANDED_BYTES || self.aliased > 1000 + 250 * written {
            let message =
                format!("the alias {} expands too far", quote(&self.source[name.range()]));
            return over_limit(start, message, "use fewer aliases inside anchored values");
        }
        Ok(node)
    }

    /// Records `node` under its anchor, if it has one.
    #[inline]
    pub(super) fn anchor(&mut self, node: Node, properties: Properties) -> Node {
        if properties.anchor != Span::NONE {
            let anchored = Anchored { node: node.clone(), size: None };
            self.anchors.insert(&self.bytes[properties.anchor.range()], anchored);
        }
        node
    }

    pub(super) fn empty(&mut self, properties: Properties) -> Parsed<Node> {
        self.finish_scalar(self.empty_scalar(), properties)
    }

    #[inline]
    pub(super) fn finish_scalar(&mut self, scalar: Scalar, properties: Properties) -> Parsed<Node> {
        let span = scalar.span;
        let value = match properties.tag {
            Span::NONE => resolve::untagged(scalar)?,
            tag => resolve::tagged(scalar, &self.source[tag.range()])?,
        };
        Ok(self.anchor(Node { value, span }, properties))
    }
}
