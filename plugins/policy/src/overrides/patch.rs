//! `plaintext` overriders: JSON Patch as version 4.12 of Go's json-patch applies it.
//!
//! That version strays from the RFC, so no crate can serve: `replace` creates a missing key, and a
//! negative index counts from the end.

use vetbox_manifest::{Node, Span, quote};

use super::{imported, put};
use crate::failure::{Outcome, mismatch};

/// Keeps a series of patches from nesting values without bound.
pub const MOST_SEGMENTS: usize = 64;

fn segments(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(decode)
}

/// Undoes JSON Pointer's escapes. The keys of `template` overriders use them too.
pub fn decode(segment: &str) -> String {
    segment.replace("~1", "/").replace("~0", "~")
}

/// The position that `segment` names among `count`.
fn position(segment: &str, count: usize) -> Option<usize> {
    let index: isize = segment.parse().ok()?;
    let index = if index < 0 { count.checked_add_signed(index)? } else { index as usize };
    (index < count).then_some(index)
}

pub fn apply(root: &mut Node, operation: &str, pointer: &str, value: &Node) -> Outcome<()> {
    let fail =
        |why: &str| mismatch(format!("'{operation}' of {} fails, because {why}", quote(pointer)));
    let mut segments: Vec<String> = segments(pointer).collect();
    let last = segments.pop().unwrap_or_default();
    let parent = segments.iter().try_fold(root, |node, segment| {
        if node.is_map() {
            return node.get_mut(segment);
        }
        let items = node.items_mut()?;
        position(segment, items.len()).map(|index| &mut items[index])
    });
    let Some(parent) = parent.filter(|parent| parent.is_map() || parent.is_list()) else {
        return fail("its parent is missing");
    };
    let Some(items) = parent.items_mut() else {
        match operation {
            "remove" if parent.remove(&last).is_none() => return fail("the key is absent"),
            "remove" => {}
            _ => put(parent, &last, value),
        }
        return Ok(());
    };
    let adds = operation == "add";
    let appended = (adds && last == "-").then_some(items.len());
    let Some(index) = appended.or(position(&last, items.len() + usize::from(adds))) else {
        return fail("the list has no such position");
    };
    match operation {
        "add" => items.insert(index, imported(value)),
        "remove" => _ = items.remove(index),
        _ => items[index] = Node { span: items[index].span, ..imported(value) },
    }
    Ok(())
}

/// Where the last thing on the way to `pointer` stands in the file.
pub fn place(root: &Node, pointer: &str) -> Span {
    let (mut node, mut place) = (root, Span::NONE);
    for segment in segments(pointer) {
        let item = position(&segment, node.items().len()).map(|index| &node.items()[index]);
        let (next, span) = match (node.entry(&segment), item) {
            (Some(entry), _) => (&entry.value, entry.key_span),
            (_, Some(item)) => (item, item.span),
            _ => break,
        };
        (node, place) = (next, span.or(place));
    }
    place
}
