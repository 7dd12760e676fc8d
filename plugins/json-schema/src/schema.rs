//! A compiled schema, with the files it refers to.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Registry, Retrieve, Uri, ValidationError, Validator};
use serde_json::Value;
use vetbox_sdk::{Request, Result};

use crate::settings::Source;
use crate::{sources, wording};

pub struct Schema {
    pub validator: Validator,
    uri: String,
    shelf: Shelf,
    paths: BTreeSet<String>,
    /// Only suggestions need to look into the schema, so valid files never pay for this.
    registry: OnceCell<Option<Registry<'static>>>,
}

impl Schema {
    pub fn compile(
        source: &Source,
        check_formats: Option<bool>,
        request: &Request,
    ) -> Result<Self> {
        let (file, root, uri) = match source {
            Source::Inline(table) => {
                (None, table.clone().into(), sources::uri_of("(settings)", request))
            }
            Source::DataFile(path) => {
                let file = sources::by_setting(path, request)?;
                let (root, uri) = (file.root.to_json(), sources::uri_of(file.file.path(), request));
                (Some(file), root, uri)
            }
        };
        let shelf = Shelf::default();
        let mut options = jsonschema::options().with_base_uri(&uri).with_retriever(shelf.clone());
        if let Some(check) = check_formats {
            options = options.should_validate_formats(check);
        }
        let mut paths: BTreeSet<_> = file.iter().map(|file| file.file.path().to_owned()).collect();
        // Each attempt asks for more files, until the shelf has them all.
        let built = loop {
            let built = options.build(&root);
            let wanted = std::mem::take(&mut shelf.lock().wanted);
            if wanted.is_empty() {
                break built;
            }
            for uri in wanted {
                let found = sources::by_uri(&uri, request)?;
                paths.insert(found.file.path().to_owned());
                shelf.lock().documents.insert(uri, found.root.to_json());
            }
        };
        let validator = built.map_err(|error| describe_fault(&error, &root, file.as_ref()))?;
        shelf.lock().documents.insert(uri.clone(), root);
        Ok(Self { validator, uri, shelf, paths, registry: OnceCell::new() })
    }

    /// Whether the file at `path` is part of this schema.
    pub fn was_read_from(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    /// The property names known to the subschema whose keyword raised `error`.
    pub fn properties_beside(&self, error: &ValidationError) -> Option<BTreeSet<&str>> {
        let (subschema, _keyword) = error.absolute_keyword_location()?.as_str().rsplit_once('/')?;
        let registry = self.registry.get_or_init(|| self.build_registry()).as_ref()?;
        let resolver = registry.resolver(jsonschema::uri::from_str(&self.uri).ok()?);
        let (start, resolver, _) = resolver.lookup(subschema).ok()?.into_inner();
        // Unlike `additionalProperties`, `unevaluatedProperties` sees through `allOf` and `$ref`.
        let sees_through =
            matches!(error.kind(), ValidationErrorKind::UnevaluatedProperties { .. });
        let (mut names, mut visited) = (BTreeSet::new(), BTreeSet::new());
        let mut pending = vec![(start, resolver)];
        while let Some((schema, resolver)) = pending.pop() {
            let properties = schema["properties"].as_object();
            names.extend(properties.into_iter().flat_map(|map| map.keys().map(String::as_str)));
            if sees_through && visited.insert(std::ptr::from_ref(schema)) {
                let parts = schema["allOf"].as_array().into_iter().flatten();
                pending.extend(parts.map(|part| (part, resolver.clone())));
                let target = schema["$ref"].as_str().and_then(|uri| resolver.lookup(uri).ok());
                pending.extend(target.map(|found| (found.contents(), found.resolver().clone())));
            }
        }
        Some(names)
    }

    fn build_registry(&self) -> Option<Registry<'static>> {
        let documents = self.shelf.lock().documents.clone();
        let builder = Registry::new().retriever(self.shelf.clone()).draft(self.validator.draft());
        builder.extend(documents).ok()?.prepare().ok()
    }
}

fn describe_fault(error: &ValidationError, root: &Value, file: Option<&sources::Source>) -> String {
    let pointer = error.instance_path().as_str();
    // The error does not say which file it is about, so check that it fits this one.
    let in_root = root.pointer(pointer) == Some(error.instance().as_ref());
    let name = match file {
        Some(file) if in_root => {
            format!("at {}", sources::place(file.file, file.root.value_span(pointer).start))
        }
        Some(file) => format!("'{}', or one that it refers to,", file.file.path()),
        None => "in the settings".to_owned(),
    };
    let fault = wording::cut(&error.to_string(), 300);
    let keyword = if pointer.is_empty() { String::new() } else { format!(" (at '{pointer}')") };
    format!("the schema {name} is wrong: {fault}{keyword}")
}

/// Hands the library the documents read so far, and notes which others it asks for. The library
/// keeps its retriever, which therefore cannot borrow the request and read them itself.
#[derive(Clone, Default)]
struct Shelf(Arc<Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    documents: BTreeMap<String, Value>,
    wanted: BTreeSet<String>,
}

impl Shelf {
    fn lock(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Retrieve for Shelf {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> std::result::Result<Value, Box<dyn Error + Send + Sync>> {
        let mut contents = self.lock();
        Ok(contents.documents.get(uri.as_str()).cloned().unwrap_or_else(|| {
            // A stand-in lets this attempt go on to ask for the rest. Its result is thrown away.
            contents.wanted.insert(uri.to_string());
            Value::Bool(false)
        }))
    }
}
