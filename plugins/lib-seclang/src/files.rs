//! The files that directives can name, and all that has been learnt about them.

use std::cell::{LazyCell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use vetbox_sdk::{DataFile, File, Request, path};

use crate::embedded::{self, EmbeddedFile};
use crate::glob::Glob;
use crate::parse::{self, Lookup};
use crate::program::{Source, Step};
use crate::text::Quoted;

pub struct Files<'r> {
    /// Sorted by name.
    staged: Vec<Staged<'r>>,
    embedded: LazyCell<Vec<EmbeddedFile>>,
    globs: RefCell<BTreeMap<String, Rc<[Source]>>>,
}

pub enum Content<'r> {
    Given(&'r File),
    OnDemand(&'r DataFile),
}

struct Staged<'r> {
    name: String,
    content: Content<'r>,
    program: OnceCell<Vec<Step>>,
    schema_fault: OnceCell<Option<String>>,
    invalid_address_line: OnceCell<Option<usize>>,
}

impl<'r> Files<'r> {
    /// The request's data files and, taking precedence, those that are `given`.
    pub fn new(request: &'r Request, given: &'r [File]) -> Self {
        let given = given.iter().map(|file| (file.path(), Content::Given(file)));
        let data = request.data_files().iter().map(|file| (file.path(), Content::OnDemand(file)));
        let stage = |(path, content): (&str, Content<'r>)| Staged {
            name: request.staged_name(path),
            content,
            program: OnceCell::new(),
            schema_fault: OnceCell::new(),
            invalid_address_line: OnceCell::new(),
        };
        let mut staged: Vec<Staged<'r>> = given.chain(data).map(stage).collect();
        staged.sort_by(|a, b| a.name.cmp(&b.name));
        staged.dedup_by(|a, b| a.name == b.name);
        Self { staged, embedded: LazyCell::new(embedded::files), globs: RefCell::default() }
    }

    pub fn name(&self, source: Source) -> &str {
        match source {
            Source::Block => "",
            Source::Staged(index) => &self.staged[index].name,
            Source::Embedded(index) => self.embedded[index].name,
        }
    }

    pub fn folder(&self, source: Source) -> &str {
        let name = self.name(source);
        name.rfind('/').map_or("", |slash| &name[..slash.max(1)])
    }

    pub fn file(&self, index: usize) -> &'r File {
        match self.staged[index].content {
            Content::Given(file) => file,
            Content::OnDemand(file) => file.load(),
        }
    }

    /// `None` for an embedded file that holds no directives.
    pub fn program(&self, source: Source) -> Option<&[Step]> {
        match source {
            Source::Block => None,
            Source::Embedded(index) => self.embedded[index].program(self),
            Source::Staged(index) => {
                let read = || parse::parse(self.file(index).text(), self, self.folder(source));
                Some(self.staged[index].program.get_or_init(read))
            }
        }
    }

    pub fn all_staged(&self) -> impl Iterator<Item = Source> {
        (0..self.staged.len()).map(Source::Staged)
    }

    pub fn all_embedded(&self) -> impl Iterator<Item = Source> {
        (0..self.embedded.len()).map(Source::Embedded)
    }

    pub fn find_staged(&self, name: &str) -> Option<Source> {
        let name = path::normalize(name);
        self.staged.binary_search_by(|file| file.name.cmp(&name)).ok().map(Source::Staged)
    }

    /// The matches, sorted. Staged files count only if no embedded one matches.
    pub fn glob(&self, pattern: &str) -> Rc<[Source]> {
        if let Some(known) = self.globs.borrow().get(pattern) {
            return Rc::clone(known);
        }
        let select = |pattern: &str, sources: &mut dyn Iterator<Item = Source>| -> Vec<Source> {
            let Some(glob) = Glob::new(pattern) else { return Vec::new() };
            sources.filter(|&source| glob.matches(self.name(source))).collect()
        };
        let mut matches = if pattern.starts_with('/') {
            Vec::new()
        } else {
            select(pattern, &mut self.all_embedded())
        };
        if matches.is_empty() {
            matches = select(&path::normalize(pattern), &mut self.all_staged());
        }
        Rc::clone(self.globs.borrow_mut().entry(pattern.to_owned()).or_insert(matches.into()))
    }
}

impl Lookup for Files<'_> {
    /// The embedded rule set ignores whatever comes before an `@`.
    fn find(&self, name: &str) -> Option<Source> {
        let inner = name.find('@').map_or(name, |at| &name[at..]);
        let embedded = match inner.starts_with('@') || !inner.contains(['/', '.']) {
            true => self.embedded.iter().position(|file| file.name == inner),
            false => None,
        };
        embedded.map(Source::Embedded).or_else(|| self.find_staged(name))
    }

    fn advice(&self, name: &str) -> String {
        let base = |name: &str| name.rsplit('/').next().unwrap_or(name).to_ascii_lowercase();
        if let Some(at) = name.find('@') {
            let names = self.embedded.iter().map(|file| file.name);
            let fallback = "the embedded files are '@coraza.conf-recommended', '@crs-setup.conf.example' and '@owasp_crs/*.conf'";
            return crate::text::did_you_mean(&name[at..], names)
                .unwrap_or_else(|| fallback.to_owned());
        }
        let wanted = base(name);
        let has_base =
            |file: &&Staged<'_>| file.name.len() >= wanted.len() && base(&file.name) == wanted;
        match self.staged.iter().find(has_base) {
            Some(file) => format!("did you mean {}?", Quoted(&file.name)),
            None => "only the embedded rule set and the data files are known; correct the name, or add the file to the data files".to_owned(),
        }
    }

    fn schema_fault(&self, file: Source) -> Option<&str> {
        let Source::Staged(index) = file else { return Some("it is not JSON") };
        self.staged[index]
            .schema_fault
            .get_or_init(|| parse::schema::fault(self.file(index).text()))
            .as_deref()
    }

    fn invalid_address_line(&self, file: Source) -> Option<usize> {
        let Source::Staged(index) = file else { return None };
        *self.staged[index]
            .invalid_address_line
            .get_or_init(|| parse::first_invalid_line(self.file(index).text()))
    }
}
