//! Objects from beyond the file at hand: definitions anywhere in the run, and stored versions.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use vetbox_sdk::{DataFile, Request};

use crate::{Object, read, read_mentioning};

/// The data files under this prefix hold earlier versions of objects, and nothing else does.
pub const STORED_PREFIX: &str = "stored/";

/// An object, and the file that it came from.
#[derive(Clone, Debug)]
pub struct Found<'r> {
    /// The file's path.
    pub path: &'r str,
    /// The object. Its spans are places in that file.
    pub object: Object,
}

/// Every object of these kinds, in any group, in the files and in the data files outside `stored/`.
///
/// They come in path order, so the result does not depend on how a run was split into calls. Each
/// call of this function fetches every data file, so ask for all the kinds you need at once.
pub fn gather<'r>(request: &'r Request, kinds: &[&str]) -> Vec<Found<'r>> {
    let mut found = Vec::new();
    let mut scan = |path: &'r str, text: &str| {
        let objects = read_mentioning(text, kinds).objects.into_iter();
        let wanted = objects.filter(|object| kinds.contains(&object.kind()));
        found.extend(wanted.map(|object| Found { path, object }));
    };
    let mut seen = BTreeSet::new();
    for file in request.files().iter().filter(|file| seen.insert(file.path())) {
        scan(file.path(), file.text());
    }
    for data in request.data_files() {
        if !data.path().starts_with(STORED_PREFIX) && !seen.contains(data.path()) {
            scan(data.path(), data.read().text());
        }
    }
    found.sort_by_key(|found| found.path);
    found
}

/// Up to this much stored text, every stored object is kept.
const KEEP_ALL_BYTES: usize = 1 << 20;

/// Group, kind, namespace and name.
type Identity = [String; 4];

/// The earlier versions of the objects in a request's files, read when the first is asked for.
#[derive(Debug)]
pub struct Stored<'r> {
    request: &'r Request,
    objects: OnceCell<BTreeMap<Identity, Object>>,
    fault: OnceCell<String>,
}

impl<'r> Stored<'r> {
    /// The stored objects of this request.
    pub fn new(request: &'r Request) -> Self {
        Self { request, objects: OnceCell::new(), fault: OnceCell::new() }
    }

    /// The stored object with this one's group, kind, namespace and name, in any API version.
    ///
    /// A missing namespace counts as `default`. Of several matches, the last in path order wins.
    /// Past 1 MiB of stored text, only those that match an object in the request's files are kept.
    pub fn find(&self, object: &Object) -> Option<&Object> {
        let objects = self.objects.get_or_init(|| self.load());
        if objects.is_empty() || object.name().is_empty() {
            return None;
        }
        objects.get(&identity(object))
    }

    /// Why a stored file could not be read, if a search has met one. Its objects were taken for new.
    pub fn fault(&self) -> Option<&str> {
        self.fault.get().map(String::as_str)
    }

    fn load(&self) -> BTreeMap<Identity, Object> {
        let files = self.request.files();
        // A file that was compared with itself would always pass.
        let is_stored = |path: &str| {
            path.starts_with(STORED_PREFIX) && files.iter().all(|file| file.path() != path)
        };
        let stored: Vec<&DataFile> =
            self.request.data_files().iter().filter(|data| is_stored(data.path())).collect();
        // The dump of a whole cluster would not fit in memory, so then it pays to read the files again.
        let wanted: Option<BTreeSet<Identity>> =
            (stored.iter().map(|data| data.size()).sum::<usize>() > KEEP_ALL_BYTES).then(|| {
                files
                    .iter()
                    .flat_map(|file| read(file.text()).objects)
                    .map(|object| identity(&object))
                    .collect()
            });
        let mut objects = BTreeMap::new();
        for file in stored.into_iter().map(DataFile::read) {
            let manifest = read(file.text());
            if let Some(error) = manifest.errors.first() {
                let line = file.position(error.span.start as usize).line;
                self.fault.get_or_init(|| {
                    format!("cannot read {}, line {line}: {}", file.path(), error.message)
                });
            }
            let found = manifest.objects.into_iter().map(|object| (identity(&object), object));
            objects.extend(
                found.filter(|(key, _)| wanted.as_ref().is_none_or(|wanted| wanted.contains(key))),
            );
        }
        objects
    }
}

fn identity(object: &Object) -> Identity {
    [object.group(), object.kind(), object.namespace_or_default(), object.name()].map(String::from)
}
