//! From a field path or a JSON pointer to a node and its place.

use std::borrow::Cow;
use std::ops::Range;

use super::{Node, Value};

/// As far as a path could be followed.
struct Reached<'a> {
    node: &'a Node,
    key_span: Option<&'a Range<usize>>,
    whole_path: bool,
}

impl Node {
    /// The node at `path`.
    ///
    /// A path is a field path, such as `servers[0].port`, or a JSON pointer, such as
    /// `/servers/0/port`. Only a pointer can name a key that holds `.` or `[`. The empty path is
    /// this node.
    pub fn find(&self, path: &str) -> Option<&Node> {
        let reached = self.follow(path);
        reached.whole_path.then_some(reached.node)
    }

    /// Where a finding about the value at `path` belongs. If there is no such value, this is the
    /// [`key_span`](Self::key_span) of its nearest parent.
    pub fn value_span(&self, path: &str) -> Range<usize> {
        self.find(path).map_or_else(|| self.key_span(path), |node| node.span.clone())
    }

    /// Where a finding about the key at `path` belongs, or about that of its nearest parent if it
    /// is missing. A list item and the root have no key, so they give their start.
    pub fn key_span(&self, path: &str) -> Range<usize> {
        let Reached { node, key_span, .. } = self.follow(path);
        key_span.cloned().unwrap_or(node.span.start..node.span.start)
    }

    fn follow(&self, path: &str) -> Reached<'_> {
        let mut reached = Reached { node: self, key_span: None, whole_path: true };
        for step in steps(path) {
            let child = match &reached.node.value {
                Value::Map(map) => map.entry(&step).map(|e| (&e.node, Some(&e.key_span))),
                Value::List(items) => {
                    step.parse().ok().and_then(|index: usize| Some((items.get(index)?, None)))
                }
                _ => None,
            };
            let Some((node, key_span)) = child else {
                return Reached { whole_path: false, ..reached };
            };
            reached = Reached { node, key_span, whole_path: true };
        }
        reached
    }
}

fn steps(path: &str) -> Vec<Cow<'_, str>> {
    match path.strip_prefix('/') {
        Some(pointer) => {
            pointer.split('/').map(|key| key.replace("~1", "/").replace("~0", "~").into()).collect()
        }
        None => path.split(['.', '[', ']']).filter(|key| !key.is_empty()).map(Cow::from).collect(),
    }
}
