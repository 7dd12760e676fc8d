//! The paths of `dataRef` and `valueRef`, which kinitiras turns into CUE selectors.
//!
//! They look like JSON Pointers, but `~1` is not decoded and a dot descends a level. But in a path
//! with slashes, a segment that has a `-` is one key, with any dots or quotes.

use std::fmt;

use vetbox_manifest::{Field, Node, Span};

#[derive(Debug)]
enum Step {
    Key(String),
    Index(usize),
}

/// A way into an object.
#[derive(Debug)]
pub struct Path {
    steps: Vec<Step>,
    /// Why the path probably does not mean what its author thinks.
    pub doubt: Option<&'static str>,
}

impl Path {
    /// Text that is not a CUE name is taken as a key, which real objects lack, and sets `doubt`.
    pub fn parse(text: &str) -> Self {
        let mut path = Self { steps: Vec::new(), doubt: None };
        if !text.contains('/') {
            path.add_selector(text);
            return path;
        }
        for segment in text.trim_matches('/').split('/') {
            if segment.contains('~') {
                path.doubt = Some("'~1' is not decoded, so a key with a slash cannot be reached");
            }
            if let Some(index) = index(segment) {
                path.steps.push(Step::Index(index));
            } else if segment.contains('-') {
                path.steps.push(Step::Key(segment.to_owned()));
            } else {
                if segment.contains('.') && !segment.contains('"') {
                    path.doubt.get_or_insert("a dot descends a level, even between slashes");
                }
                path.add_selector(segment);
            }
        }
        path
    }

    /// Adds the steps of a selector such as `spec.containers[0]."a.b"`.
    fn add_selector(&mut self, mut rest: &str) {
        while !rest.is_empty() {
            rest = rest.strip_prefix('.').unwrap_or(rest);
            let between = |open: &str, close: &str| rest.strip_prefix(open)?.split_once(close);
            let quoted = between("[\"", "\"]").or_else(|| between("\"", "\""));
            let indexed = || between("[", "]").and_then(|(n, after)| Some((index(n)?, after)));
            let (step, after) = if let Some((key, after)) = quoted {
                (Step::Key(key.to_owned()), after)
            } else if let Some((index, after)) = indexed() {
                (Step::Index(index), after)
            } else {
                let end = rest.match_indices(['.', '[']).map(|(at, _)| at).find(|&at| at > 0);
                let (key, after) = rest.split_at(end.unwrap_or(rest.len()));
                let is_name = key.starts_with(|c: char| !c.is_ascii_digit())
                    && key.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$');
                if !is_name {
                    self.doubt.get_or_insert("it has a wildcard or a key that CUE needs quoted");
                }
                (Step::Key(key.to_owned()), after)
            };
            self.steps.push(step);
            rest = after;
            // No object is this deep, and the searches above would make a longer path quadratic.
            if self.steps.len() > vetbox_manifest::MAX_DEPTH {
                return;
            }
        }
    }

    /// The value at the end of the path. An explicit null is one.
    pub fn find<'n>(&self, root: &'n Node) -> Option<&'n Node> {
        self.steps.iter().try_fold(root, |node, step| match step {
            Step::Key(key) => node.get(key),
            Step::Index(index) => node.items().get(*index),
        })
    }

    /// Where the field stands in the file, or else its nearest ancestor.
    pub fn place(&self, root: &Node) -> Span {
        fn descend(field: &Field, steps: &[Step]) -> Span {
            match steps.split_first() {
                Some((Step::Key(key), rest)) if field.get(key).is_some() => {
                    descend(&field.field(key), rest)
                }
                Some((&Step::Index(index), rest)) if index < field.items().len() => {
                    descend(&field.item(index), rest)
                }
                _ => field.span(),
            }
        }
        descend(&Field::root(root), &self.steps)
    }
}

fn index(text: &str) -> Option<usize> {
    let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().unwrap_or(usize::MAX))
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Key(key) if position == 0 => write!(f, "{}", key.escape_debug()),
            Step::Key(key) => write!(f, ".{}", key.escape_debug()),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}
