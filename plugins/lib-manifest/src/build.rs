//! What the YAML and JSON parsers share: limits, errors, and the assembly of collections.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::{Entry, Node, Span, Text, Value};

/// How deep collections may nest, with aliases expanded.
pub const MAX_DEPTH: usize = 200;
/// How many values a file may hold, with aliases expanded.
pub const MAX_VALUES: usize = 500_000;
/// How much text a file's aliases may stand for in all.
pub const MAX_EXPANDED_BYTES: usize = 16 << 20;

/// Up to this size, comparing every key with every other is faster than an index.
const SMALL_MAP: usize = 24;

/// Why a document cannot be read. The message quotes no value, which might be a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Where reading stopped.
    pub span: Span,
    /// The cause.
    pub message: String,
    /// The remedy.
    pub help: &'static str,
    /// Whether the document is over one of this reader's limits, and not malformed.
    pub over_limit: bool,
}

/// Boxed, to keep results small on the parsers' hot paths.
pub(crate) type Parsed<T> = Result<T, Box<SyntaxError>>;

#[cold]
pub(crate) fn fail<T>(at: usize, message: impl Into<String>, help: &'static str) -> Parsed<T> {
    let span = Span::new(at, at + 1);
    Err(Box::new(SyntaxError { span, message: message.into(), help, over_limit: false }))
}

#[cold]
pub(crate) fn over_limit<T>(at: usize, message: String, help: &'static str) -> Parsed<T> {
    Err(Box::new(SyntaxError { span: Span::new(at, at + 1), message, help, over_limit: true }))
}

/// A key that a mapping has twice. kubectl keeps the later value.
#[derive(Clone, Debug)]
pub struct Duplicate {
    /// The key.
    pub key: Text,
    /// The occurrence that is lost.
    pub first: Span,
    /// The one that wins.
    pub second: Span,
}

/// Collects the members of open collections on two stacks, so that each is allocated only once.
#[derive(Default)]
pub(crate) struct Builder {
    pub items: Vec<Node>,
    pub entries: Vec<Entry>,
    /// The positions in `entries` that a `<<` key filled, in ascending order.
    pub merged: Vec<usize>,
    pub duplicates: Vec<Duplicate>,
    pub values: usize,
    pub expanded_bytes: usize,
    pub depth: usize,
    pub deepest: usize,
}

impl Builder {
    /// Forgets the collections that a failed document left open. The counts of values and of
    /// expanded bytes stay, as their limits are for the whole file.
    pub fn reset(&mut self) {
        self.items.clear();
        self.entries.clear();
        self.merged.clear();
        self.depth = 0;
    }

    pub fn open(&mut self, at: usize) -> Parsed<()> {
        self.depth += 1;
        self.reach(self.depth, at)
    }

    pub fn reach(&mut self, depth: usize, at: usize) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            let message = format!("values are nested more than {MAX_DEPTH} levels deep");
            return over_limit(at, message, "flatten the document");
        }
        Ok(())
    }

    #[inline]
    pub fn count(&mut self, values: usize, at: usize) -> Parsed<()> {
        self.values += values;
        if self.values > MAX_VALUES {
            let message = format!("the file holds more than {MAX_VALUES} values, counting aliases");
            return over_limit(at, message, "split the file, or use fewer aliases");
        }
        Ok(())
    }

    #[inline]
    pub fn push_item(&mut self, item: Node, at: usize) -> Parsed<()> {
        self.items.push(item);
        self.count(1, at)
    }

    #[inline]
    pub fn push_entry(&mut self, entry: Entry, at: usize) -> Parsed<()> {
        self.entries.push(entry);
        self.count(1, at)
    }

    /// Closes the list whose first item is at `base`.
    pub fn close_list(&mut self, base: usize, span: Span) -> Node {
        self.depth -= 1;
        Node { value: Value::List(Rc::new(take_from(&mut self.items, base))), span }
    }

    /// Closes the mapping whose first entry is at `base`.
    pub fn close_map(&mut self, base: usize, span: Span) -> Node {
        self.depth -= 1;
        let mut entries = take_from(&mut self.entries, base);
        let repeats = |index: usize| entries[..index].iter().any(|e| e.key == entries[index].key);
        if entries.len() > SMALL_MAP || (1..entries.len()).any(repeats) {
            self.keep_last_of_each_key(&mut entries, base);
        }
        while self.merged.pop_if(|position| *position >= base).is_some() {}
        Node { value: Value::Map(Rc::new(entries)), span }
    }

    fn keep_last_of_each_key(&mut self, entries: &mut Vec<Entry>, base: usize) {
        let mut latest: BTreeMap<&[u8], usize> = BTreeMap::new();
        let mut kept = vec![true; entries.len()];
        for (index, entry) in entries.iter().enumerate() {
            let Some(earlier) = latest.insert(entry.key.as_bytes(), index) else { continue };
            kept[earlier] = false;
            // Overriding a merged key is what merges are for.
            if self.merged.binary_search(&(base + earlier)).is_err() {
                let (first, second) = (entries[earlier].key_span, entry.key_span);
                self.duplicates.push(Duplicate { key: entry.key.clone(), first, second });
            }
        }
        let mut kept = kept.into_iter();
        entries.retain(|_| kept.next().unwrap_or(true));
    }
}

/// Moves the top of a stack out. A huge collection takes the stack's buffer, to save a copy.
fn take_from<T>(stack: &mut Vec<T>, base: usize) -> Vec<T> {
    const HUGE: usize = 4096;
    if stack.len() - base < HUGE.max(base) {
        return stack.split_off(base);
    }
    let below: Vec<T> = stack.drain(..base).collect();
    let mut taken = std::mem::replace(stack, below);
    taken.shrink_to_fit();
    taken
}
