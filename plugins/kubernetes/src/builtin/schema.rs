//! The types that the generated table is made of. It is all static data, so a call starts at once.

/// A kind that the server has.
pub struct Kind {
    pub api_version: &'static str,
    pub name: &'static str,
    /// The plural name in URLs and in admission rules.
    pub resource: &'static str,
    pub namespaced: bool,
    pub(super) shape: &'static Shape,
}

impl Kind {
    /// Whether the server sets `metadata.generation` itself.
    pub fn counts_generations(&self) -> bool {
        match self.group() {
            "" => matches!(self.name, "Pod" | "PodTemplate" | "ReplicationController"),
            group => {
                !matches!(group, "autoscaling" | "rbac.authorization.k8s.io" | "storage.k8s.io")
            }
        }
    }

    /// Empty for the core group.
    pub fn group(&self) -> &'static str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }
}

/// A Go struct of the API.
pub struct Shape {
    pub name: &'static str,
    pub members: &'static [Member],
}

impl Shape {
    pub fn member(&self, name: &[u8]) -> Option<&'static Member> {
        self.members.iter().find(|member| member.name.as_bytes() == name)
    }
}

pub struct Member {
    pub name: &'static str,
    pub of: Type,
    pub empty: Empty,
    /// What OpenAPI says. The server is often more lenient, but kubectl holds a `List` to this.
    pub required: bool,
}

#[derive(Clone, Copy)]
pub enum Type {
    Text,
    Bool,
    Int32,
    Int64,
    Float,
    /// Base64.
    Bytes,
    Quantity,
    IntOrString,
    Time,
    MicroTime,
    Any,
    /// A CRD's `additionalProperties`.
    SchemaOrBool,
    /// A CRD's `items`.
    SchemaOrList,
    List(&'static Type),
    Map(&'static Type),
    Struct(&'static Shape),
}

/// What becomes of a member that is absent or empty when the server writes the object again.
#[derive(Clone, Copy, PartialEq)]
pub enum Empty {
    /// It is left out, unless it is a struct, a `Quantity` or an `IntOrString`.
    Omit,
    /// It is written as its type's zero value.
    Zero,
    /// An empty value is kept, and an absent one left out.
    Keep,
    /// An empty value is kept, and an absent one written as null.
    Null,
}

pub const fn kind(
    api_version: &'static str,
    name: &'static str,
    resource: &'static str,
    namespaced: bool,
    shape: &'static Shape,
) -> Kind {
    Kind { api_version, name, resource, namespaced, shape }
}

pub const fn optional(name: &'static str, of: Type, empty: Empty) -> Member {
    Member { name, of, empty, required: false }
}

pub const fn required(name: &'static str, of: Type, empty: Empty) -> Member {
    Member { name, of, empty, required: true }
}
