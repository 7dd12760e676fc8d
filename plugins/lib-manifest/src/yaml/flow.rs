//! Tokens that fit inside a line, collections in brackets, and the entries of any mapping.

use super::properties::Properties;
use super::scalar::Scalar;
use super::{END, Indent, Parser, is_separator, resolve};
use crate::build::{Parsed, fail};
use crate::{Entry, Node, Span, Text, Value};

/// Something read that may yet turn out to be a key.
pub(super) enum Token {
    Scalar(Scalar),
    Collection(Node),
    Alias(Node),
}

pub(super) struct Key {
    /// `None` for the merge key, `<<`.
    name: Option<Text>,
    span: Span,
}

impl Parser<'_> {
    /// Reads a scalar, an alias or a collection in brackets. After properties, it may be empty.
    #[inline]
    pub(super) fn token(
        &mut self,
        parent: Indent,
        in_flow: bool,
        may_be_empty: bool,
    ) -> Parsed<Token> {
        let first = self.byte();
        if first.is_ascii_alphanumeric() {
            return self.plain(parent, in_flow).map(Token::Scalar);
        }
        let alone = is_separator(self.byte_at(self.at + 1));
        let is_indicator = match first {
            b'"' | b'\'' => return self.quoted().map(Token::Scalar),
            b'[' | b'{' => return self.flow_collection(parent).map(Token::Collection),
            b'*' => return self.alias().map(Token::Alias),
            b'\t' => return self.tab_error(),
            b'-' => alone,
            b'?' | b':' => alone || in_flow,
            b',' | b']' | b'}' | b'&' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`' | END => true,
            _ => false,
        };
        match first {
            _ if !is_indicator => self.plain(parent, in_flow).map(Token::Scalar),
            b':' | b',' | b']' | b'}' if may_be_empty => Ok(Token::Scalar(self.empty_scalar())),
            b'%' if self.column() == 0 => {
                fail(self.at, "kubectl cannot read a '%' directive", "remove this line")
            }
            END => fail(self.at - 1, "the document ends where a value is due", "complete it"),
            _ => {
                let message = format!("a value cannot start with '{}' here", first as char);
                fail(self.at, message, "quote the value, or remove the character")
            }
        }
    }

    #[inline]
    pub(super) fn finish_token(&mut self, token: Token, properties: Properties) -> Parsed<Node> {
        match token {
            Token::Scalar(scalar) => self.finish_scalar(scalar, properties),
            Token::Collection(node) => Ok(self.anchor(node, properties)),
            Token::Alias(node) if properties.any() => {
                fail(node.span.start as usize, "an alias cannot have an anchor or tag", "remove it")
            }
            Token::Alias(node) => Ok(node),
        }
    }

    #[inline]
    pub(super) fn finish_key(&mut self, token: Token, properties: Properties) -> Parsed<Key> {
        match token {
            Token::Scalar(Scalar { text, span, plain: true })
                if text == "<<" && !properties.any() =>
            {
                Ok(Key { name: None, span })
            }
            _ => {
                let node = self.finish_token(token, properties)?;
                self.key_from(node)
            }
        }
    }

    #[inline]
    pub(super) fn key_from(&self, node: Node) -> Parsed<Key> {
        let name = match node.value {
            Value::String(text) => text,
            Value::Bool(_) | Value::Int(_) => node.to_string().into(),
            Value::Float(value) => resolve::float_key(value).into(),
            _ => {
                let message = format!("{} cannot be a key", node.type_name());
                let at = node.span.or(Span::new(self.at, self.at + 1)).start;
                return fail(at as usize, message, "put it in quotes");
            }
        };
        Ok(Key { name: Some(name), span: node.span })
    }

    #[inline]
    pub(super) fn add_entry(&mut self, key: Key, value: Node) -> Parsed<()> {
        let (key_span, at) = (key.span, key.span.start as usize);
        match key.name {
            Some(key) => self.builder.push_entry(Entry { key, key_span, value }, at),
            None => self.merge(&value, at),
        }
    }

    /// Adds the entries of a `<<` key. Later entries win, so a list of mappings goes in backwards.
    fn merge(&mut self, value: &Node, at: usize) -> Parsed<()> {
        let bytes = self.bytes;
        let is_alias = |node: &Node| bytes.get(node.span.start as usize) == Some(&b'*');
        let sources = if value.is_list() && !is_alias(value) {
            value.items()
        } else {
            std::slice::from_ref(value)
        };
        for source in sources.iter().rev() {
            if !source.is_map() {
                let message = format!("'<<' cannot merge {}", source.type_name());
                return fail(at, message, "give it a mapping, or a list of mappings");
            }
            for entry in source.entries() {
                self.builder.merged.push(self.builder.entries.len());
                let mut entry = entry.clone();
                // As for any alias, a fault belongs where the value is used.
                if is_alias(source) {
                    (entry.key_span, entry.value.span) = (source.span, source.span);
                }
                self.builder.push_entry(entry, at)?;
            }
        }
        Ok(())
    }

    fn flow_collection(&mut self, parent: Indent) -> Parsed<Node> {
        let (start, open) = (self.at, self.byte());
        let (items, entries) = (self.builder.items.len(), self.builder.entries.len());
        let close = if open == b'[' { b']' } else { b'}' };
        self.builder.open(start)?;
        self.take_indicator();
        let mut separated = true;
        loop {
            self.skip_blank(true);
            match self.byte() {
                byte if byte == close => break,
                _ if self.at_end() => {
                    let message = format!("this '{}' is never closed", open as char);
                    return fail(start, message, "add the closing bracket, or quote the value");
                }
                b',' if !separated => {
                    self.take_indicator();
                    separated = true;
                }
                _ if separated => {
                    self.flow_member(parent, open == b'[')?;
                    separated = false;
                }
                _ => {
                    let message = format!("expected ',' or '{}'", close as char);
                    return fail(self.at, message, "add the missing one, or quote the value");
                }
            }
        }
        self.take_indicator();
        let span = Span::new(start, self.at);
        Ok(match open {
            b'[' => self.builder.close_list(items, span),
            _ => self.builder.close_map(entries, span),
        })
    }

    fn flow_member(&mut self, parent: Indent, in_list: bool) -> Parsed<()> {
        let (start, line) = (self.at, self.line_start);
        let explicit = self.byte() == b'?';
        if explicit {
            self.take_indicator();
            self.skip_blank(true);
        }
        let properties = self.properties(true)?;
        let token = self.token(parent, true, properties.any())?;
        self.skip_blank(true);
        let has_value = self.byte() == b':' && (explicit || self.line_start == line);
        if in_list && !has_value && !explicit {
            let item = self.finish_token(token, properties)?;
            return self.builder.push_item(item, start);
        }
        let (key, base) = (self.finish_key(token, properties)?, self.builder.entries.len());
        if in_list {
            self.builder.open(start)?;
        }
        let mut value = Node::default();
        if has_value {
            self.take_indicator();
            self.skip_blank(true);
            let properties = self.properties(true)?;
            let token = self.token(parent, true, true)?;
            value = self.finish_token(token, properties)?;
        }
        self.add_entry(key, value)?;
        if in_list {
            let pair = self.builder.close_map(base, Span::new(start, self.token_end));
            self.builder.push_item(pair, start)?;
        }
        Ok(())
    }
}
