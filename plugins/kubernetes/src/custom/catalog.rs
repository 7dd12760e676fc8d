//! The CRDs of a run. A file is parsed at most once, and only if it names a kind that is needed.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use memchr::memmem::Finder;
use vetbox_manifest::{Node, Object, STORED_PREFIX, read_mentioning};
use vetbox_sdk::{File, Request};

use super::schema::Schema;

const KIND: &str = "CustomResourceDefinition";

/// What this module keeps for the length of one call.
#[derive(Default)]
pub struct Cache {
    sources: OnceCell<Vec<Source>>,
    by_group_and_kind: RefCell<BTreeMap<String, Option<Rc<Definition>>>>,
}

/// A file that may hold CRDs.
struct Source {
    file: File,
    definitions: OnceCell<Vec<Rc<Definition>>>,
}

pub struct Definition {
    spec: Node,
    versions: Vec<Version>,
}

pub struct Version {
    pub source: Node,
    schema: OnceCell<Schema>,
}

impl Cache {
    /// The CRD for this object's group and kind. Of several, the last in path order wins.
    pub(super) fn find(&self, request: &Request, object: &Object) -> Option<Rc<Definition>> {
        let (group, kind) = (object.group(), object.kind());
        if !group.contains('.') {
            return None;
        }
        let search = || {
            let sources = self.sources.get_or_init(|| sources(request)).iter().rev();
            let mut candidates = sources
                .filter(|source| [group, kind].iter().all(|word| source.file.text().contains(word)))
                .flat_map(|source| source.definitions().iter().rev());
            let names =
                |spec: &Node| (spec["group"].text(), spec["names"]["kind"].text()) == (group, kind);
            candidates.find(|definition| names(&definition.spec)).cloned()
        };
        let mut known = self.by_group_and_kind.borrow_mut();
        known.entry([group, kind].join("/")).or_insert_with(search).clone()
    }
}

fn sources(request: &Request) -> Vec<Source> {
    let finder = Finder::new(KIND);
    let is_source = |file: &File| finder.find(file.text().as_bytes()).is_some();
    let data = request.data_files().iter().filter(|data| !data.path().starts_with(STORED_PREFIX));
    let checked = request.files().iter().filter(|file| is_source(file)).cloned();
    let files = data.map(|data| data.read()).filter(is_source).chain(checked);
    let by_path: BTreeMap<String, File> =
        files.map(|file| (file.path().to_owned(), file)).collect();
    by_path.into_values().map(|file| Source { file, definitions: OnceCell::new() }).collect()
}

impl Source {
    fn definitions(&self) -> &[Rc<Definition>] {
        self.definitions.get_or_init(|| {
            let objects = read_mentioning(self.file.text(), &[KIND]).objects.into_iter();
            objects
                .filter(|object| {
                    (object.api_version(), object.kind()) == ("apiextensions.k8s.io/v1", KIND)
                })
                .map(|object| Rc::new(Definition::new(object.root["spec"].clone())))
                .collect()
        })
    }
}

impl Definition {
    fn new(spec: Node) -> Self {
        let version = |source: &Node| Version { source: source.clone(), schema: OnceCell::new() };
        Self { versions: spec["versions"].items().iter().map(version).collect(), spec }
    }

    pub fn served(&self) -> impl Iterator<Item = &Version> {
        self.versions.iter().filter(|version| version.source["served"].as_bool() == Some(true))
    }

    /// Finds only a version that is served.
    pub fn version(&self, name: &str) -> Option<&Version> {
        self.served().find(|version| version.name() == name)
    }

    pub fn plural(&self) -> &str {
        self.spec["names"]["plural"].text()
    }

    pub fn is_namespaced(&self) -> bool {
        self.spec["scope"].text() != "Cluster"
    }

    pub fn has_webhook(&self) -> bool {
        self.spec["conversion"]["strategy"].text() == "Webhook"
    }
}

impl Version {
    pub fn name(&self) -> &str {
        self.source["name"].text()
    }

    pub fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| Schema::root(&self.source["schema"]["openAPIV3Schema"]))
    }
}
