//! One Kubernetes object.

use crate::{Field, Node, quote};

/// A mapping with an `apiVersion` and a `kind`. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Object {
    /// The whole object.
    pub root: Node,
    /// Whether it is an item of a list, which kubectl itself holds to the OpenAPI schema.
    pub in_list: bool,
}

impl Object {
    /// The object that `root` describes. Gives `root` back if it lacks an `apiVersion` or a `kind`.
    pub fn new(root: Node) -> Result<Self, Node> {
        if root["apiVersion"].text().is_empty() || root["kind"].text().is_empty() {
            return Err(root);
        }
        Ok(Self { root, in_list: false })
    }

    /// The top of the object, for walking it with paths.
    pub fn field(&self) -> Field<'_> {
        Field::root(&self.root)
    }

    /// Such as `apps/v1`.
    pub fn api_version(&self) -> &str {
        self.root["apiVersion"].text()
    }

    /// Such as `apps`, and empty for the core group.
    pub fn group(&self) -> &str {
        self.api_version().split_once('/').map_or("", |(group, _)| group)
    }

    /// Such as `v1`.
    pub fn version(&self) -> &str {
        self.api_version().split_once('/').map_or(self.api_version(), |(_, version)| version)
    }

    /// Such as `Deployment`.
    pub fn kind(&self) -> &str {
        self.root["kind"].text()
    }

    /// The `metadata`, or null.
    pub fn metadata(&self) -> &Node {
        &self.root["metadata"]
    }

    /// The name, or `""`.
    pub fn name(&self) -> &str {
        self.metadata()["name"].text()
    }

    /// The namespace as written, or `""`.
    pub fn namespace(&self) -> &str {
        self.metadata()["namespace"].text()
    }

    /// The namespace, taking a missing one for `default`.
    pub fn namespace_or_default(&self) -> &str {
        Some(self.namespace()).filter(|namespace| !namespace.is_empty()).unwrap_or("default")
    }

    /// The labels, or null.
    pub fn labels(&self) -> &Node {
        &self.metadata()["labels"]
    }

    /// The annotations, or null.
    pub fn annotations(&self) -> &Node {
        &self.metadata()["annotations"]
    }

    /// How messages name the object: `Deployment 'web'`.
    pub fn title(&self) -> String {
        let kind = crate::text::shorten(self.kind());
        let names = [self.name(), self.metadata()["generateName"].text()];
        match names.into_iter().find(|name| !name.is_empty()) {
            Some(name) => format!("{kind} {}", quote(name)),
            None => kind,
        }
    }
}
