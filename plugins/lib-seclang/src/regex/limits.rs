//! Go's limits on the height and size of a compiled pattern. Real patterns are far below them, so
//! this second pass runs only when a rough estimate cannot rule them out.
//!
//! It follows how Go merges literals and flattens groups, but not how it factors common prefixes out
//! of alternatives, nor how it merges the members of a class.

use super::tokens::{Count, Token, Tokens};
use super::{Dialect, Error, fail};

const MAX_HEIGHT: u32 = 1000;
/// 128 MiB of 40-byte instructions.
const MAX_SIZE: u64 = (128 << 20) / 40;
/// 128 MiB of 4-byte characters and range bounds.
const MAX_BOUNDS: u64 = (128 << 20) / 4;

/// What the first pass saw.
#[derive(Default)]
pub struct Estimate {
    pub depth: usize,
    pub product: u32,
    pub bounds: u64,
    /// Places such as `a*(?i)*`, where a repeat can sit on a repeat without a group.
    pub stacked_repeats: usize,
}

impl Estimate {
    pub fn may_reach_a_limit(&self, pattern: &str) -> bool {
        let (length, levels) = (pattern.len() as u64, self.depth as u64 + 1);
        // A level can add a capture, an alternation, a sequence and a repeat.
        4 * levels + self.stacked_repeats as u64 >= MAX_HEIGHT.into()
            || 3 * length * u64::from(self.product.max(1)) >= MAX_SIZE
            || 3 * levels * (length + self.bounds) >= MAX_BOUNDS
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Literal {
        ignore_case: bool,
    },
    Class,
    Empty,
    Sequence,
    Choice,
    /// A repeat that makes this many copies.
    Repeat(u32),
    Other,
}

#[derive(Clone, Copy)]
struct Node {
    shape: Shape,
    height: u32,
    size: u64,
    /// The characters of a literal, or the range bounds of a class.
    bounds: u64,
}

impl Node {
    fn leaf(shape: Shape, bounds: u64) -> Self {
        Self { shape, height: 1, size: 1, bounds }
    }

    fn above(self, shape: Shape, size: u64) -> Self {
        Self { shape, height: self.height + 1, size: size.max(1), bounds: 0 }
    }

    fn is_one_character(self) -> bool {
        self.shape == Shape::Class
            || matches!(self.shape, Shape::Literal { .. }) && self.bounds == 1
    }
}

#[derive(Default)]
struct Group {
    captures: bool,
    ignore_case: bool,
    branches: Vec<Node>,
    items: Vec<Node>,
}

/// Go measures sizes only from the moment that nodes times all repeat counts could reach the limit.
#[derive(Default)]
struct Meter {
    nodes: u64,
    peak_nodes: u64,
    repeats: u64,
    bounds: u64,
    measuring: bool,
    too_large: bool,
    too_deep: bool,
}

pub fn check(pattern: &str) -> Result<(), Error> {
    let mut tokens = Tokens::new(pattern, Dialect::Text);
    let mut meter = Meter { repeats: 1, ..Meter::default() };
    let (mut group, mut outer) = (Group::default(), Vec::new());
    while let Some(token) = tokens.next()? {
        match token {
            Token::Literal(length) => {
                let shape = Shape::Literal { ignore_case: group.ignore_case };
                (0..length).for_each(|_| meter.add_leaf(&mut group, shape, 1));
            }
            Token::Class { bounds } => meter.add_leaf(&mut group, Shape::Class, bounds.into()),
            Token::Anchor => meter.add_leaf(&mut group, Shape::Other, 0),
            Token::Flags { ignore_case } => {
                group.ignore_case = ignore_case.unwrap_or(group.ignore_case)
            }
            Token::Repeat(count) => meter.repeat(&mut group, count),
            Token::Bar => {
                let is_first = group.branches.is_empty();
                meter.end_branch(&mut group);
                meter.allocate(is_first.into());
            }
            Token::Open { captures, ignore_case } => {
                meter.allocate(1);
                meter.merge_literals(&mut group.items);
                let ignore_case = ignore_case.unwrap_or(group.ignore_case);
                outer.push(std::mem::replace(
                    &mut group,
                    Group { captures, ignore_case, ..Group::default() },
                ));
            }
            Token::Close => {
                let inner =
                    meter.end_group(std::mem::replace(&mut group, outer.pop().unwrap_or_default()));
                meter.add(&mut group, inner);
            }
        }
        if meter.too_deep || meter.too_large {
            break;
        }
    }
    meter.end_group(group);
    match (meter.too_deep, meter.too_large) {
        (true, _) => fail(
            0..pattern.len(),
            "nests more than 1000 levels deep",
            "use fewer groups inside each other",
        ),
        (_, true) => fail(
            0..pattern.len(),
            "is too large for Go to compile",
            "lower its repeat counts, or split it over several rules",
        ),
        _ => Ok(()),
    }
}

impl Meter {
    fn allocate(&mut self, nodes: u64) {
        self.nodes += nodes;
        self.peak_nodes = self.peak_nodes.max(self.nodes);
    }

    /// Go looks at a node each time it lands on its stack, and counts it anew each time.
    fn visit(&mut self, mut node: Node) -> Node {
        match node.shape {
            Shape::Repeat(copies) => {
                self.repeats = (self.repeats * u64::from(copies)).min(MAX_SIZE)
            }
            Shape::Literal { .. } => node.size = node.bounds,
            _ => {}
        }
        self.bounds += node.bounds;
        self.measuring |= self.peak_nodes >= MAX_SIZE / self.repeats;
        self.too_large |= self.bounds > MAX_BOUNDS || self.measuring && node.size > MAX_SIZE;
        self.too_deep |= node.height > MAX_HEIGHT;
        node
    }

    fn add_leaf(&mut self, group: &mut Group, shape: Shape, bounds: u64) {
        self.allocate(1);
        self.add(group, Node::leaf(shape, bounds));
    }

    /// The newest item stays apart, so that a repeat takes only that.
    fn add(&mut self, group: &mut Group, node: Node) {
        self.merge_literals(&mut group.items);
        group.items.push(self.visit(node));
    }

    fn merge_literals(&mut self, items: &mut Vec<Node>) {
        if let [.., first, second] = items.as_mut_slice()
            && matches!(first.shape, Shape::Literal { .. })
            && first.shape == second.shape
        {
            first.bounds += second.bounds;
            // A size that Go has measured is remembered, even though the literal grows.
            first.size = if self.measuring { first.size } else { first.bounds };
            items.pop();
            self.nodes -= 1;
        }
    }

    fn repeat(&mut self, group: &mut Group, count: Count) {
        let Some(operand) = group.items.pop() else { return };
        let (min, size) = (u64::from(count.min), operand.size);
        let size = match count.max.map(u64::from) {
            None if min == 0 => size + 2,
            None => min * size + 1,
            Some(max) => max * size + max - min,
        };
        self.allocate(1);
        group.items.push(self.visit(operand.above(Shape::Repeat(count.factor()), size)));
    }

    fn end_branch(&mut self, group: &mut Group) {
        self.merge_literals(&mut group.items);
        let branch = self.combine(&std::mem::take(&mut group.items), Shape::Sequence);
        match group.branches.last_mut() {
            Some(last) if last.is_one_character() && branch.is_one_character() => {
                *last = Node::leaf(Shape::Class, last.bounds.max(branch.bounds));
                self.nodes -= 1;
            }
            Some(last) if last.shape == Shape::Empty && branch.shape == Shape::Empty => {}
            _ => group.branches.push(branch),
        }
    }

    fn end_group(&mut self, mut group: Group) -> Node {
        self.end_branch(&mut group);
        let inner = self.combine(&group.branches, Shape::Choice);
        if group.captures { inner.above(Shape::Other, inner.size + 2) } else { inner }
    }

    /// Makes one node of several. A part of the same shape is dissolved into it.
    fn combine(&mut self, parts: &[Node], shape: Shape) -> Node {
        if let [only] = parts {
            return self.visit(*only);
        }
        self.allocate(1);
        let mut whole = Node::leaf(if parts.is_empty() { Shape::Empty } else { shape }, 0);
        let forks = if shape == Shape::Choice { parts.len().saturating_sub(1) } else { 0 };
        whole.size = (parts.iter().map(|part| part.size).sum::<u64>() + forks as u64).max(1);
        for part in parts {
            whole.height = whole.height.max(part.height + u32::from(part.shape != shape));
            self.nodes -= u64::from(part.shape == shape);
        }
        self.visit(whole)
    }
}
