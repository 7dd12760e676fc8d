//! The policies of a run, and the namespaces and parameters that they read.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use vetbox_cel::{Program, Value};
use vetbox_manifest::{Node, Object, gather, quote, selector_matches};

use super::subject::Subject;
use crate::context::Context;
use crate::{builtin, custom};

const API_VERSION: &str = "admissionregistration.k8s.io/v1";
const POLICY: &str = "ValidatingAdmissionPolicy";
const BINDING: &str = "ValidatingAdmissionPolicyBinding";

/// What this module keeps for the length of one call.
#[derive(Default)]
pub struct Cache {
    catalog: OnceCell<Catalog>,
}

impl Cache {
    pub(super) fn catalog(&self, context: &Context) -> &Catalog {
        self.catalog.get_or_init(|| Catalog::new(context))
    }
}

pub struct Catalog {
    /// Only those that have a binding.
    pub policies: Vec<Policy>,
    resources: OnceCell<BTreeMap<Key, Resource>>,
}

/// API version, kind, namespace (empty in a cluster-scoped kind) and name.
type Key = [String; 4];

/// A namespace or a parameter, as the server would hold it.
pub struct Resource {
    pub root: Node,
    value: OnceCell<Value>,
}

pub struct Policy {
    pub name: String,
    pub spec: Node,
    pub bindings: Vec<Object>,
    pub conditions: Vec<Expression>,
    pub variables: Vec<Expression>,
    /// Each with its `messageExpression`.
    pub validations: Vec<(Expression, Expression)>,
    pub annotations: Vec<Expression>,
}

/// An expression that is parsed when it is first needed.
pub struct Expression {
    /// The list item that holds it.
    pub item: Node,
    key: &'static str,
    program: OnceCell<vetbox_cel::Result<Program>>,
}

impl Expression {
    pub fn source(&self) -> &Node {
        &self.item[self.key]
    }

    pub fn program(&self) -> &vetbox_cel::Result<Program> {
        self.program.get_or_init(|| Program::parse(self.source().text()))
    }
}

impl Policy {
    fn new(object: &Object) -> Self {
        let spec = object.root["spec"].clone();
        let expressions = |list: &str, key: &'static str| -> Vec<Expression> {
            let new =
                |item: &Node| Expression { item: item.clone(), key, program: OnceCell::new() };
            spec[list].items().iter().map(new).collect()
        };
        let messages = expressions("validations", "messageExpression");
        Self {
            name: object.name().to_owned(),
            bindings: Vec::new(),
            conditions: expressions("matchConditions", "expression"),
            variables: expressions("variables", "expression"),
            validations: expressions("validations", "expression")
                .into_iter()
                .zip(messages)
                .collect(),
            annotations: expressions("auditAnnotations", "valueExpression"),
            spec,
        }
    }

    pub fn ignores_errors(&self) -> bool {
        self.spec["failurePolicy"].text() == "Ignore"
    }
}

impl Resource {
    pub fn new(root: Node) -> Self {
        Self { root, value: OnceCell::new() }
    }

    pub fn value(&self) -> Value {
        self.value.get_or_init(|| custom::untyped(&self.root)).clone()
    }
}

impl Catalog {
    /// Of objects with the same name, the last in path order wins.
    fn new(context: &Context) -> Self {
        let (mut policies, mut bindings) = (BTreeMap::new(), BTreeMap::new());
        for object in
            gather(context.request, &[POLICY, BINDING]).into_iter().map(|found| found.object)
        {
            match (object.api_version(), object.kind()) {
                (API_VERSION, POLICY) => {
                    drop(policies.insert(object.name().to_owned(), Policy::new(&object)))
                }
                (API_VERSION, _) => drop(bindings.insert(object.name().to_owned(), object)),
                _ => {}
            }
        }
        for binding in bindings.into_values() {
            if let Some(policy) = policies.get_mut(binding.root["spec"]["policyName"].text()) {
                policy.bindings.push(binding);
            }
        }
        let is_active = |policy: &Policy| {
            !policy.bindings.is_empty()
                && !policy.spec["matchConstraints"]["resourceRules"].items().is_empty()
        };
        Self {
            policies: policies.into_values().filter(is_active).collect(),
            resources: OnceCell::new(),
        }
    }

    fn resources(&self, context: &Context) -> &BTreeMap<Key, Resource> {
        self.resources.get_or_init(|| {
            let kinds = self.policies.iter().filter_map(|p| p.spec["paramKind"]["kind"].as_str());
            let kinds: Vec<&str> = kinds.chain(["Namespace"]).collect();
            let mut resources = BTreeMap::new();
            for found in gather(context.request, &kinds) {
                let object = &found.object;
                if object.kind() == "Namespace" || self.may_refer_to(object) {
                    let (root, namespaced) = as_stored(context, object);
                    let namespace = if namespaced { object.namespace_or_default() } else { "" };
                    let key = [object.api_version(), object.kind(), namespace, object.name()];
                    resources.insert(key.map(str::to_owned), Resource::new(root));
                }
            }
            resources
        })
    }

    fn may_refer_to(&self, object: &Object) -> bool {
        let mut bindings = self.policies.iter().flat_map(|policy| &policy.bindings);
        bindings.any(|binding| refers_to(&binding.root["spec"]["paramRef"], &object.root))
    }

    pub fn namespace(&self, context: &Context, name: &str) -> Option<&Resource> {
        self.resources(context).get(&["v1", "Namespace", "", name].map(str::to_owned))
    }

    /// The values of `params`, for each of which the policy runs once.
    pub fn params(
        &self,
        subject: &Subject,
        kind: &Node,
        reference: &Node,
    ) -> Result<Vec<Value>, String> {
        if kind.is_null() || reference.is_null() {
            return Ok(vec![Value::Null]);
        }
        let (version, kind) = (kind["apiVersion"].text(), kind["kind"].text());
        let resources = self.resources(subject.context);
        let in_namespace = |namespace: &str| {
            let first = [version, kind, namespace, ""].map(str::to_owned);
            let all =
                resources.range(first.clone()..).take_while(|(key, _)| key[..3] == first[..3]);
            let chosen = all.filter(|(_, resource)| refers_to(reference, &resource.root));
            chosen.map(|(_, resource)| resource.value()).collect::<Vec<Value>>()
        };
        let named = Some(reference["namespace"].text()).filter(|name| !name.is_empty());
        let found = match (in_namespace(""), named.or(subject.namespace())) {
            (found, _) if !found.is_empty() && named.is_some() => {
                return Err(format!("{} has no namespace, but 'paramRef' names one", quote(kind)));
            }
            (found, Some(namespace)) if found.is_empty() => in_namespace(namespace),
            (_, None) if builtin::find(version, kind).is_some_and(|kind| kind.namespaced) => {
                return Err("'paramRef' needs a namespace for an object that has none".to_owned());
            }
            (found, _) => found,
        };
        if found.is_empty() && reference["parameterNotFoundAction"].text() != "Allow" {
            return Err(format!("no {} matches its 'paramRef'", quote(kind)));
        }
        Ok(found)
    }
}

fn refers_to(reference: &Node, root: &Node) -> bool {
    match &reference["selector"] {
        selector if selector.is_null() => reference["name"] == root["metadata"]["name"],
        selector => selector_matches(selector, &root["metadata"]["labels"]),
    }
}

/// An object after defaulting, and whether it is namespaced. Without a CRD, it stays as written.
fn as_stored(context: &Context, object: &Object) -> (Node, bool) {
    match builtin::find(object.api_version(), object.kind()) {
        Some(kind) => (builtin::as_admitted(kind, object, None), kind.namespaced),
        None => custom::as_stored(context, object)
            .unwrap_or_else(|| (object.root.clone(), !object.namespace().is_empty())),
    }
}
