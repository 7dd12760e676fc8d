//! From a file's text to its objects: documents, the choice of JSON or YAML, and lists.

use std::ops::Range;
use std::rc::Rc;

use memchr::memmem;

use crate::build::{Builder, Parsed, fail};
use crate::{Duplicate, Node, Object, Span, SyntaxError, json, yaml};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// All that a file holds. A malformed YAML document does not hide the others.
///
/// Reading does stop at a document that is over a limit, after 100 errors, and at a malformed third
/// or later value of a JSON stream.
#[derive(Debug, Default)]
pub struct Manifest {
    /// The documents and list items that have an `apiVersion` and a `kind`, in the file's order.
    pub objects: Vec<Object>,
    /// The other documents and list items, except for empty documents.
    pub strays: Vec<Node>,
    /// The lists that were unwrapped.
    pub lists: Vec<Object>,
    /// The documents that could not be read.
    pub errors: Vec<SyntaxError>,
    /// The keys that a mapping has twice.
    pub duplicates: Vec<Duplicate>,
    /// Where text follows a complete document without a `---` line. kubectl drops such text.
    pub dropped: Vec<Span>,
}

/// Reads a file as `kubectl create -f` would.
pub fn read(text: &str) -> Manifest {
    read_where(text, &|_| true)
}

/// Like [`read`], but skips YAML documents, and whole files, in which none of `words` occurs.
pub fn read_mentioning(text: &str, words: &[&str]) -> Manifest {
    let wanted = |part: &str| words.iter().any(|word| part.contains(word));
    if wanted(text) { read_where(text, &wanted) } else { Manifest::default() }
}

/// Reads one YAML or JSON value of any type, such as a patch or the text of an annotation.
///
/// Unlike [`read`], it does not tell of duplicate keys, or of text dropped after a mapping.
pub fn parse_value(text: &str) -> Result<Node, SyntaxError> {
    let (source, mut builder) = (Rc::from(text), Builder::default());
    let mut parser = json::Parser { source: &source, at: 0, builder: &mut builder };
    if let (Ok(value), None) = (parser.value(), parser.peek()) {
        return Ok(value);
    }
    let parsed = yaml::parse(&source, 0..text.len(), &mut Builder::default());
    parsed.map(|(value, _)| value).map_err(|error| *error)
}

fn read_where(text: &str, wanted: &dyn Fn(&str) -> bool) -> Manifest {
    let mut reader =
        Reader { source: text.into(), builder: Builder::default(), manifest: Manifest::default() };
    let start = after_mark(text, 0);
    let json = text[start..].trim_start().starts_with('{');
    if let Some(start) = if json { reader.json_stream(start) } else { Some(start) } {
        reader.yaml_stream(start, wanted);
    }
    Manifest { duplicates: reader.builder.duplicates, ..reader.manifest }
}

fn after_mark(text: &str, at: usize) -> usize {
    at + if text[at..].starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
}

struct Reader {
    source: Rc<str>,
    builder: Builder,
    manifest: Manifest,
}

impl Reader {
    /// Reads JSON values. If the first or second is not JSON, says where to try again as YAML.
    fn json_stream(&mut self, mut at: usize) -> Option<usize> {
        for count in 0.. {
            let before = (self.builder.values, self.builder.duplicates.len());
            let mut parser = json::Parser { source: &self.source, at, builder: &mut self.builder };
            parser.peek()?;
            match parser.value() {
                Ok(value) => {
                    at = parser.at;
                    self.add_document(value);
                }
                Err(error) if count > 1 || error.over_limit => {
                    self.manifest.errors.push(*error);
                    break;
                }
                Err(_) => {
                    self.builder.values = before.0;
                    self.builder.duplicates.truncate(before.1);
                    return Some(at);
                }
            }
        }
        None
    }

    fn yaml_stream(&mut self, mut start: usize, wanted: &dyn Fn(&str) -> bool) {
        const MAX_ERRORS: usize = 100;
        let source = Rc::clone(&self.source);
        while start < source.len() && self.manifest.errors.len() < MAX_ERRORS {
            let separator = next_separator(&source, start);
            let document = after_mark(&source, start)..separator.start;
            let outcome = match wanted(&source[document.clone()]) {
                true => self.yaml_document(document),
                false => Ok(()),
            };
            if let Err(error) = outcome.and_then(|()| check_separator(&source, separator.clone())) {
                let stop = error.over_limit;
                self.manifest.errors.push(*error);
                if stop {
                    return;
                }
            }
            start = separator.end;
        }
    }

    fn yaml_document(&mut self, range: Range<usize>) -> Parsed<()> {
        self.builder.reset();
        self.builder.count(1, range.start)?;
        let (root, dropped) = yaml::parse(&self.source, range, &mut self.builder)?;
        self.manifest.dropped.extend(dropped);
        self.add_document(root);
        Ok(())
    }

    fn add_document(&mut self, root: Node) {
        if !root.is_null() {
            self.add(root, false);
        }
    }

    fn add(&mut self, root: Node, in_list: bool) {
        let mut object = match Object::new(root) {
            Ok(object) => object,
            Err(stray) => return self.manifest.strays.push(stray),
        };
        object.in_list = in_list;
        // kubectl takes anything with `items` for a list, whatever its kind.
        let items = match object.root.get("items") {
            Some(items) if items.is_list() || items.is_null() => items.items(),
            None if object.kind() == "List" => &[],
            _ => return self.manifest.objects.push(object),
        };
        let item_kind = object.kind().strip_suffix("List").unwrap_or(object.kind());
        for mut item in items.iter().cloned() {
            let untyped = item["kind"].text().is_empty() && item["apiVersion"].text().is_empty();
            if untyped && item.is_map() && !item_kind.is_empty() {
                item.set("apiVersion", object.api_version());
                item.set("kind", item_kind);
            }
            self.add(item, in_list || object.kind().ends_with("List"));
        }
        self.manifest.lists.push(object);
    }
}

/// The next line that starts with `---`, with its line break, or an empty range at the end.
fn next_separator(text: &str, from: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let start = match bytes[from..].starts_with(b"---") {
        true => from,
        false => memmem::find(&bytes[from..], b"\n---").map_or(bytes.len(), |at| from + at + 1),
    };
    start..memchr::memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |at| start + at + 1)
}

fn check_separator(text: &str, line: Range<usize>) -> Parsed<()> {
    let rest = text[line.clone()].get("---".len()..).unwrap_or("").trim();
    if rest.is_empty() || rest.starts_with('#') {
        return Ok(());
    }
    let help = "kubectl allows only a comment there; move the rest to the next line";
    fail(line.start, "text follows the document separator '---'", help)
}
