//! YAML, built from the events of `saphyr-parser`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::yaml_spans::Spans;
use super::{Entry, Node, ParseError, Parsed, Value, check_limits, content_start, yaml_scalar};

/// How much text a file's keys and scalars may come to, counting what its aliases stand for.
const MAX_EXPANDED_MIB: usize = 32;

/// Parses YAML 1.2 with the core schema and merge keys (`<<`), giving each document that is not
/// empty.
///
/// Keys are strings, as written. An alias has its own span, while the values inside it keep theirs
/// at the anchor.
pub fn parse_yaml(text: &str) -> Result<Vec<Node>, ParseError> {
    let is_control = |byte: u8| byte < b' ' && !matches!(byte, b'\t' | b'\n' | b'\r');
    if let Some(at) = text.bytes().position(is_control) {
        return Err(ParseError::syntax(at..at + 1, "control characters must be escaped in YAML"));
    }
    let start = content_start(text);
    let mut builder = Builder {
        events: Parser::new_from_str(&text[start..]),
        spans: Spans::new(text, start),
        anchors: BTreeMap::new(),
        size: Size::default(),
    };
    let mut documents = Vec::new();
    loop {
        match builder.next()? {
            (Event::StreamEnd, _) => return Ok(documents),
            (Event::StreamStart | Event::DocumentStart(_), _) => {}
            (Event::DocumentEnd, _) => builder.anchors.clear(),
            (event, _) if is_absent(&event) => {}
            (event, span) => documents.push(builder.node(event, span, 0)?),
        }
    }
}

/// What a stretch of the file comes to once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
    depth: usize,
}

struct Builder<'a> {
    events: Parser<'a, StrInput<'a>>,
    spans: Spans<'a>,
    anchors: BTreeMap<usize, (Value, Size)>,
    size: Size,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Parsed<(Event<'a>, Range<usize>)> {
        match self.events.next_event() {
            Some(Ok((event, span))) => {
                let span = self.spans.of(&event, &span);
                Ok((event, span))
            }
            Some(Err(error)) => {
                let at = self.spans.offset(error.marker());
                // The parser looks ahead, so its own nesting limit can come before ours.
                let over_limit = error.info().contains("recursion limit");
                Err(ParseError { span: at..at, message: error.info().to_owned(), over_limit })
            }
            None => Ok((Event::StreamEnd, 0..0)),
        }
    }

    fn node(&mut self, event: Event<'a>, span: Range<usize>, depth: usize) -> Parsed<Node> {
        let before = self.size;
        self.size.depth = depth;
        self.grow(&span, Size { values: 1, bytes: 0, depth })?;
        let (anchor, node) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.grow(&span, Size { values: 0, bytes: text.len(), depth })?;
                let value =
                    yaml_scalar::resolve(&text, style, tag.as_deref()).ok_or_else(|| {
                        ParseError::syntax(span.clone(), "this value is not what its tag says")
                    })?;
                (anchor, Node { span, value })
            }
            Event::SequenceStart(anchor, _) => (anchor, self.list(span, depth)?),
            Event::MappingStart(anchor, _) => (anchor, self.map(span, depth)?),
            Event::Alias(anchor) => (0, self.alias(anchor, span, depth)?),
            _ => return Err(ParseError::syntax(span, "expected a value")),
        };
        if anchor != 0 {
            let size = Size {
                values: self.size.values - before.values - 1,
                bytes: self.size.bytes - before.bytes,
                depth: self.size.depth - depth,
            };
            self.anchors.insert(anchor, (node.value.clone(), size));
        }
        self.size.depth = self.size.depth.max(before.depth);
        Ok(node)
    }

    /// An alias shares its anchor's value, so a bomb is refused by arithmetic, before any copying.
    fn alias(&mut self, anchor: usize, span: Range<usize>, depth: usize) -> Parsed<Node> {
        let Some((value, size)) = self.anchors.get(&anchor).cloned() else {
            let message = "this alias is inside its own anchor, or in another document";
            return Err(ParseError::syntax(span, message));
        };
        self.grow(&span, Size { depth: depth + size.depth, ..size })?;
        Ok(Node { span, value })
    }

    fn list(&mut self, open: Range<usize>, depth: usize) -> Parsed<Node> {
        let mut items: Vec<Node> = Vec::new();
        loop {
            let (event, span) = self.next()?;
            if event == Event::SequenceEnd {
                let span = self.spans.enclose(open, items.last(), span);
                return Ok(Node { span, value: Value::List(items.into()) });
            }
            items.push(self.node(event, span, depth + 1)?);
        }
    }

    fn map(&mut self, open: Range<usize>, depth: usize) -> Parsed<Node> {
        let (mut entries, mut merged) = (Vec::new(), Vec::new());
        let mut last = None;
        loop {
            let (event, key_span) = self.next()?;
            if event == Event::MappingEnd {
                let span = self.spans.enclose(open, last.as_ref(), key_span);
                merge(&mut entries, &merged)?;
                return Ok(Node { span, value: Value::map(entries)? });
            }
            let is_merge =
                matches!(&event, Event::Scalar(key, ScalarStyle::Plain, _, None) if key == "<<");
            let key = self.key(event, key_span.clone(), depth + 1)?;
            let (event, span) = self.next()?;
            // The parser puts a value that is left out wherever the next token is.
            let span = if is_absent(&event) { key_span.clone() } else { span };
            let node = last.insert(self.node(event, span, depth + 1)?).clone();
            if is_merge {
                merged.push(node);
            } else {
                entries.push(Entry { key, key_span, node });
            }
        }
    }

    fn key(&mut self, event: Event<'a>, span: Range<usize>, depth: usize) -> Parsed<Rc<str>> {
        let written = match &event {
            Event::Scalar(text, _, 0, _) => {
                self.grow(&span, Size { values: 0, bytes: text.len(), depth })?;
                return Ok(text.as_ref().into());
            }
            Event::Scalar(text, ..) => Some(text.as_ref().into()),
            _ => None,
        };
        let node = self.node(event, span, depth)?;
        match (written, &node.value) {
            (Some(text), _) => Ok(text),
            (_, Value::String(text)) => Ok(text.clone()),
            (_, Value::List(_) | Value::Map(_)) => {
                Err(ParseError::syntax(node.span, "a key must be a scalar, not a list or a map"))
            }
            _ => Ok(node.to_json().to_string().into()),
        }
    }

    fn grow(&mut self, span: &Range<usize>, by: Size) -> Parsed<()> {
        self.size.values += by.values;
        self.size.bytes += by.bytes;
        self.size.depth = self.size.depth.max(by.depth);
        if self.size.bytes > MAX_EXPANDED_MIB << 20 {
            let message = format!("the file expands to more than {MAX_EXPANDED_MIB} MiB of text");
            return Err(ParseError::limit(span.clone(), message));
        }
        check_limits(span, by.depth, self.size.values)
    }
}

/// Adds the entries of the merged maps. A map's own keys win, then those of earlier maps.
fn merge(entries: &mut Vec<Entry>, merged: &[Node]) -> Parsed<()> {
    if merged.is_empty() {
        return Ok(());
    }
    let mut keys: BTreeSet<Rc<str>> = entries.iter().map(|entry| entry.key.clone()).collect();
    for source in
        merged.iter().flat_map(|node| node.as_list().unwrap_or(std::slice::from_ref(node)))
    {
        let map = source.as_map().ok_or_else(|| {
            ParseError::syntax(source.span.clone(), "'<<' takes a map or a list of maps")
        })?;
        entries.extend(map.entries().iter().filter(|e| keys.insert(e.key.clone())).cloned());
    }
    Ok(())
}

fn is_absent(event: &Event) -> bool {
    matches!(event, Event::Scalar(text, ScalarStyle::Plain, ..) if text.is_empty())
}
