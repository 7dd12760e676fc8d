//! The objects that a rule reads: the current one, the old one, its owner and others.

use std::cell::RefCell;
use std::collections::BTreeMap;

use vetbox_manifest::{Node, Object, STORED_PREFIX, gather, quote, read_mentioning};
use vetbox_sdk::Request;

use crate::failure::{Failure, Outcome, mismatch};
use crate::path::Path;
use crate::selector::{self, namespace_of};

/// The run's objects, which stand in for the cluster. Each kind is read when first asked for.
pub struct Cluster<'r> {
    request: &'r Request,
    /// Each kind's objects, sorted by name. Of two with one name, a stored one comes last.
    kinds: RefCell<BTreeMap<String, Vec<Object>>>,
}

impl<'r> Cluster<'r> {
    pub fn new(request: &'r Request) -> Self {
        Self { request, kinds: RefCell::default() }
    }

    /// The first object of `wanted`'s group and kind that has `name`, if given, and passes `test`.
    fn find(
        &self,
        wanted: &Node,
        name: Option<&str>,
        test: impl Fn(&Object) -> bool,
    ) -> Option<Object> {
        let group = wanted["apiVersion"].text().split_once('/').map_or("", |(group, _)| group);
        let kind = wanted["kind"].text();
        let mut kinds = self.kinds.borrow_mut();
        let objects = kinds.entry(kind.to_owned()).or_insert_with(|| self.load(kind));
        let start = objects.partition_point(|object| Some(object.name()) < name);
        (objects[start..].iter())
            .take_while(|object| name.is_none_or(|name| name == object.name()))
            .find(|object| object.group() == group && test(object))
            .cloned()
    }

    /// What is about to be deployed goes before what is stored.
    fn load(&self, kind: &str) -> Vec<Object> {
        let mut objects: Vec<_> =
            gather(self.request, &[kind]).into_iter().map(|it| it.object).collect();
        for data in self.request.data_files() {
            if data.path().starts_with(STORED_PREFIX) {
                let stored = read_mentioning(data.read().text(), &[kind]).objects;
                objects.extend(stored.into_iter().filter(|object| object.kind() == kind));
            }
        }
        objects.sort_by(|one, other| one.name().cmp(other.name()));
        objects
    }
}

/// All that a rule can see besides the current object.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub cluster: &'a Cluster<'a>,
    pub old: Option<&'a Object>,
}

/// What a reference gave.
pub struct Read {
    /// `None` if the path, or the whole object, is missing.
    pub value: Option<Node>,
    /// Whether it came from a Secret, and so must not be quoted.
    pub secret: bool,
}

impl Surroundings<'_> {
    /// Follows a `dataRef` or `valueRef`.
    pub fn read(&self, reference: &Node, current: &Object) -> Outcome<Read> {
        let object = match reference["from"].text() {
            "current" => Some(current.clone()),
            "old" => self.old.cloned(),
            "owner" => Some(self.owner(current)?),
            "k8s" => self.other(&reference["k8s"], current)?,
            _ => return Err(Failure::Unsupported("an 'http' reference, which needs the network")),
        };
        let path = Path::parse(reference["path"].text());
        Ok(Read {
            value: object.as_ref().and_then(|object| path.find(&object.root)).cloned(),
            secret: object.is_some_and(|object| object.kind() == "Secret"),
        })
    }

    fn owner(&self, current: &Object) -> Outcome<Object> {
        let Some(owner) = current.metadata()["ownerReferences"].items().first() else {
            return mismatch("the rule reads the owner, and the object has none");
        };
        let nearby = |object: &Object| ["", namespace_of(current)].contains(&namespace_of(object));
        let name = owner["name"].text();
        self.cluster.find(owner, Some(name), nearby).ok_or_else(|| missing(owner, name, ""))
    }

    /// The object of a `k8s` reference. A name that finds nothing is a failure, while labels that
    /// match nothing, or a placeholder whose field is absent, give `None`.
    fn other(&self, wanted: &Node, current: &Object) -> Outcome<Option<Object>> {
        let Some(namespace) = fill(wanted["namespace"].text(), current)? else { return Ok(None) };
        let within = |object: &Object| namespace.is_empty() || namespace == namespace_of(object);
        if !wanted["name"].text().is_empty() {
            let Some(name) = fill(wanted["name"].text(), current)? else { return Ok(None) };
            let beside =
                |object: &Object| within(object) && namespace_of(object) == namespace_of(current);
            let found = (self.cluster.find(wanted, Some(&name), beside))
                .or_else(|| self.cluster.find(wanted, Some(&name), within));
            return found.map(Some).ok_or_else(|| missing(wanted, &name, &namespace));
        }
        let mut labels = wanted["labelSelector"].clone();
        if labels.is_null() || !fill_labels(&mut labels, current)? {
            return Ok(None);
        }
        Ok(self.cluster.find(wanted, None, |it| within(it) && selector::labels_match(&labels, it)))
    }
}

fn missing(wanted: &Node, name: &str, namespace: &str) -> Failure {
    let kind = wanted["kind"].text().escape_debug();
    Failure::MissingObject(match namespace {
        "" => format!("{kind} {}", quote(name)),
        _ => format!("{kind} {} in namespace {}", quote(name), quote(namespace)),
    })
}

/// Replaces one `{{dotted.path}}` with a string of the current object. `None` means that it is absent.
fn fill(text: &str, current: &Object) -> Outcome<Option<String>> {
    let parts = text.split_once("{{").and_then(|(head, rest)| Some((head, rest.split_once("}}")?)));
    let Some((head, (path, tail))) = parts else { return Ok(Some(text.to_owned())) };
    let found = match path {
        // The API server has filled this in by the time that the webhook is called.
        "metadata.namespace" => Ok(Some(namespace_of(current)).filter(|it| !it.is_empty())),
        "" => Err(selector::NotAString),
        _ => selector::string_at(&current.root, path),
    };
    match found {
        Ok(value) => Ok(value.map(|value| format!("{head}{value}{tail}"))),
        Err(_) => mismatch(format!("the placeholder {} does not lead to a string", quote(path))),
    }
}

/// Fills the placeholders in a label selector's values, and says whether all were there.
fn fill_labels(selector: &mut Node, current: &Object) -> Outcome<bool> {
    let mut values: Vec<&mut Node> = Vec::new();
    for part in selector.entries_mut().into_iter().flatten().map(|entry| &mut entry.value) {
        if part.is_map() {
            values.extend(part.entries_mut().into_iter().flatten().map(|entry| &mut entry.value));
        } else {
            let terms = part.items_mut().into_iter().flatten();
            values.extend(terms.filter_map(|term| term.get_mut("values")?.items_mut()).flatten());
        }
    }
    for value in values {
        let Some(filled) = fill(value.text(), current)? else { return Ok(false) };
        *value = filled.into();
    }
    Ok(true)
}
