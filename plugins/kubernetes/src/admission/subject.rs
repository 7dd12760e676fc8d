//! The request that applying an object would make, with each part worked out on first use.

use std::cell::OnceCell;

use vetbox_cel::Value;
use vetbox_manifest::{Node, Object};

use super::catalog::{Catalog, Resource};
use crate::check::{Admitted, Versions};
use crate::context::Context;
use crate::{builtin, custom};

/// Who applies the objects, as `request.userInfo` shows it.
pub struct User {
    name: String,
    groups: Vec<String>,
}

impl User {
    pub fn from_settings(settings: &serde_json::Value) -> Self {
        let listed = settings["groups"].as_array().into_iter().flatten().filter_map(|g| g.as_str());
        let groups = listed.chain(["system:authenticated"]).map(str::to_owned).collect();
        Self { name: settings["user"].as_str().unwrap_or("vetbox").to_owned(), groups }
    }
}

pub struct Subject<'a> {
    pub context: &'a Context<'a>,
    pub admitted: &'a Admitted<'a>,
    /// All the versions of its resource.
    pub equivalents: &'a [&'a str],
    catalog: &'a Catalog,
    versions: OnceCell<Versions>,
    values: OnceCell<[Value; 2]>,
    assumed_namespace: OnceCell<Resource>,
}

impl<'a> Subject<'a> {
    pub fn new(
        context: &'a Context<'a>,
        catalog: &'a Catalog,
        admitted: &'a Admitted<'a>,
        equivalents: &'a [&'a str],
    ) -> Self {
        let (versions, values, assumed_namespace) = Default::default();
        Self { context, admitted, equivalents, catalog, versions, values, assumed_namespace }
    }

    pub fn versions(&self) -> &Versions {
        self.versions.get_or_init(self.admitted.versions)
    }

    pub fn operation(&self) -> &'static str {
        if self.context.stored.find(self.admitted.object).is_some() { "UPDATE" } else { "CREATE" }
    }

    pub fn is_namespace(&self) -> bool {
        (self.admitted.object.group(), self.admitted.resource) == ("", "namespaces")
    }

    pub fn namespace(&self) -> Option<&str> {
        self.admitted.namespaced.then(|| self.admitted.object.namespace_or_default())
    }

    /// Its namespace. One that is not among the files is taken to exist, with no labels of its own.
    pub fn namespace_object(&self) -> Option<&Resource> {
        let name = self.namespace()?;
        let assumed = || {
            let root = Node::map([("metadata", Node::map([("name", name.into())]))]);
            let kind = builtin::find("v1", "Namespace");
            let object = Object { root, in_list: false };
            Resource::new(
                kind.map_or(Node::default(), |kind| builtin::as_admitted(kind, &object, None)),
            )
        };
        let known = self.catalog.namespace(self.context, name);
        Some(known.unwrap_or_else(|| self.assumed_namespace.get_or_init(assumed)))
    }

    /// Whether the object in another version differs only in its `apiVersion`.
    pub fn converts_by_renaming(&self) -> bool {
        custom::converts_by_renaming(self.context, self.admitted.object)
    }

    /// The values of `object` and `oldObject` for a policy that matched this version.
    pub fn objects(&self, version: &str) -> [Value; 2] {
        let Versions { new, old } = self.versions();
        let roots = [new, old.as_ref().unwrap_or(Node::NULL)];
        if version == self.admitted.object.version() {
            return self.values.get_or_init(|| roots.map(custom::untyped)).clone();
        }
        roots.map(|root| {
            let mut root = root.clone();
            if root.is_map() {
                root.set("apiVersion", format!("{}/{version}", self.admitted.object.group()));
            }
            custom::untyped(&root)
        })
    }

    /// The value of `request`. As in its JSON, empty fields are absent.
    pub fn request(&self, version: &str) -> Value {
        let (object, user) = (self.admitted.object, &self.context.user);
        let name = |key: &str, value: &str, version: &str| {
            Node::map([
                ("group", object.group().into()),
                ("version", version.into()),
                (key, value.into()),
            ])
        };
        let groups = Node::list(user.groups.iter().map(|group| group.as_str().into()));
        let options = if self.operation() == "CREATE" { "CreateOptions" } else { "UpdateOptions" };
        let mut request = Node::map([
            ("kind", name("kind", object.kind(), version)),
            ("resource", name("resource", self.admitted.resource, version)),
            ("requestKind", name("kind", object.kind(), object.version())),
            ("requestResource", name("resource", self.admitted.resource, object.version())),
            ("name", self.versions().new["metadata"]["name"].clone()),
            ("operation", self.operation().into()),
            ("userInfo", Node::map([("username", user.name.as_str().into()), ("groups", groups)])),
            ("dryRun", false.into()),
            (
                "options",
                Node::map([("apiVersion", "meta.k8s.io/v1".into()), ("kind", options.into())]),
            ),
        ]);
        if let Some(namespace) = self.namespace().or(self.is_namespace().then(|| object.name())) {
            request.set("namespace", namespace);
        }
        custom::untyped(&request)
    }
}
