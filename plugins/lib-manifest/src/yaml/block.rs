//! Collections that are shaped by indentation.

use super::properties::Properties;
use super::{Indent, Parser};
use crate::build::{Parsed, fail};
use crate::{Node, Span};

/// The longest key that needs no `?`, in characters.
const MAX_SIMPLE_KEY: usize = 1024;
const QUOTE_COLON: &str = "quote a value that holds ': ', or line this key up with its siblings";

/// What stands before a node, which decides the forms it may take.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    /// After `key:`. A collection needs a new line, where a list may stand in the key's column.
    Value,
    /// After `-`. A collection may start on the same line.
    Item,
    /// After the `?` or `:` of an explicit key, where both are allowed.
    Explicit,
}

impl Parser<'_> {
    pub(super) fn block_node(&mut self, parent: Indent, position: Position) -> Parsed<Node> {
        // Properties on a line of their own belong to the collection, the others to its first key.
        let mut outer = Properties::default();
        loop {
            if position != Position::Value && !self.starts_line() {
                self.skip_spaces();
                if self.byte() == b'\t' {
                    return self.tab_error();
                }
            }
            self.skip_blank(false);
            let (start, column) = (self.at, self.column());
            let may_nest = self.starts_line() || position != Position::Value;
            if self.at_end() || (self.starts_line() && !self.continues(parent, position)) {
                return self.empty(outer);
            }
            let node = match self.byte() {
                b'-' | b'?' if self.at_indicator(self.byte()) => {
                    if !may_nest {
                        let message = "a list or mapping cannot start on the line of its key";
                        return fail(
                            start,
                            message,
                            "move it to the next line, or quote the value",
                        );
                    }
                    let is_list = self.byte() == b'-';
                    if is_list { self.block_list(column)? } else { self.block_map(start, None)? }
                }
                _ => {
                    let (line, inner) = (self.line_start, self.properties(false)?);
                    if self.line_start != line || (inner.any() && self.at_end()) {
                        outer = outer.join(inner, start)?;
                        continue;
                    }
                    if matches!(self.byte(), b'|' | b'>') {
                        let scalar = self.block_scalar(parent)?;
                        return self.finish_scalar(scalar, outer.join(inner, start)?);
                    }
                    let token = self.token(parent, false, inner.any())?;
                    if !self.at_key_end(start, line)? {
                        return self.finish_token(token, outer.join(inner, start)?);
                    }
                    if !may_nest {
                        return fail(self.at, "a second ': ' follows the key", QUOTE_COLON);
                    }
                    let key = self.finish_key(token, inner)?;
                    self.block_map(start, Some(key))?
                }
            };
            return Ok(self.anchor(node, outer));
        }
    }

    /// Whether the token that starts this line is part of the value that `parent` is waiting for.
    fn continues(&self, parent: Indent, position: Position) -> bool {
        self.column() > parent
            || self.column() == parent
                && (matches!(self.byte(), b'|' | b'>')
                    || position != Position::Item && self.at_indicator(b'-'))
    }

    /// Whether a `:` makes a key of the token that began at `start`, on the line beginning at `line`.
    #[inline]
    fn at_key_end(&mut self, start: usize, line: usize) -> Parsed<bool> {
        self.skip_blank(false);
        if !self.at_indicator(b':') || self.starts_line() {
            return Ok(false);
        }
        if self.line_start != line {
            let message = "a key stands inside the value that starts on an earlier line";
            return fail(self.at, message, QUOTE_COLON);
        }
        let length = || self.source[start..self.at].chars().count();
        if self.at - start > MAX_SIMPLE_KEY && length() > MAX_SIMPLE_KEY {
            let message = format!("this key is longer than {MAX_SIMPLE_KEY} characters");
            return fail(start, message, "shorten it");
        }
        Ok(true)
    }

    /// Moves to the next token, and says whether it is a further member of the collection at `indent`.
    #[inline]
    fn next_member(&mut self, indent: Indent) -> Parsed<bool> {
        self.skip_blank(false);
        if self.byte() == b'\t' {
            return self.tab_error();
        }
        if self.at_end() || self.column() < indent {
            return Ok(false);
        }
        if !self.starts_line() {
            return fail(self.at, "more text follows a complete value", "quote the whole value");
        }
        if self.column() > indent {
            let help = "indent it exactly as far as its siblings";
            return fail(self.at, "this line does not line up with any key or item above it", help);
        }
        Ok(true)
    }

    fn block_list(&mut self, indent: Indent) -> Parsed<Node> {
        let (start, base) = (self.at, self.builder.items.len());
        self.builder.open(start)?;
        loop {
            let dash = self.at;
            self.take_indicator();
            let mut item = self.block_node(indent, Position::Item)?;
            item.span = item.span.or(Span::new(dash, dash + 1));
            self.builder.push_item(item, dash)?;
            if !self.next_member(indent)? || !self.at_indicator(b'-') {
                return Ok(self.builder.close_list(base, Span::new(start, self.token_end)));
            }
        }
    }

    /// Reads a mapping from `start`. With `first`, that key has been read, up to its colon.
    fn block_map(&mut self, start: usize, mut first: Option<super::flow::Key>) -> Parsed<Node> {
        let (indent, base) = ((start - self.line_start) as Indent, self.builder.entries.len());
        self.builder.open(start)?;
        loop {
            if first.is_none() && self.at_indicator(b'?') {
                self.explicit_entry(indent)?;
            } else {
                let key = match first.take() {
                    Some(key) => key,
                    None => self.simple_key(indent)?,
                };
                self.take_indicator();
                let value = self.block_node(indent, Position::Value)?;
                self.add_entry(key, value)?;
            }
            if !self.next_member(indent)? {
                return Ok(self.builder.close_map(base, Span::new(start, self.token_end)));
            }
        }
    }

    fn simple_key(&mut self, indent: Indent) -> Parsed<super::flow::Key> {
        let (start, line) = (self.at, self.line_start);
        if self.at_indicator(b'-') {
            let help = "indent the item under its key, or remove the dash";
            return fail(start, "a list item stands among the keys of a mapping", help);
        }
        let properties = self.properties(false)?;
        let token = self.token(indent, false, properties.any())?;
        if !self.at_key_end(start, line)? {
            let help = "write 'key: value', with a space after the colon";
            return fail(start, "this line is in a mapping, but has no key", help);
        }
        self.finish_key(token, properties)
    }

    fn explicit_entry(&mut self, indent: Indent) -> Parsed<()> {
        self.take_indicator();
        let key = self.block_node(indent, Position::Explicit)?;
        let key = self.key_from(key)?;
        let mut value = Node::default();
        if self.next_member(indent)? && self.at_indicator(b':') {
            self.take_indicator();
            value = self.block_node(indent, Position::Explicit)?;
        }
        self.add_entry(key, value)
    }
}
