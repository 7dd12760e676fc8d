//! Checks SecLang directives as Coraza 3.8.1 loads them.
//!
//! Make one [`Checker`] for a request and give it each block of directives in turn.
//!
//! Checking has two stages. `parse` reduces a text to a program, which holds every fault that needs
//! no context. `waf` runs programs in the order of loading, and finds the faults that depend on it.
//! A file is parsed once, and its rules are shared by all the WAFs that include it.

mod code;
mod embedded;
mod event;
mod files;
mod finding;
mod glob;
mod group;
mod parse;
mod program;
mod regex;
mod siblings;
mod text;
mod waf;

use std::collections::BTreeSet;

pub use code::{CODES, Code};
#[doc(hidden)]
pub use embedded::write::index as embedded_index;
use files::Files;
pub use finding::{Finding, InFile};
use siblings::Siblings;
use vetbox_sdk::{File, Request};
use waf::{Key, Origin, Waf};

/// What HAPTIC includes ahead of a snippet.
const CRS: [&str; 3] = ["@coraza.conf-recommended", "@crs-setup.conf.example", "@owasp_crs/*.conf"];

/// Checks blocks of directives, and keeps what it learns of the rule files they include.
pub struct Checker<'r> {
    files: Files<'r>,
    given: BTreeSet<Key>,
}

impl<'r> Checker<'r> {
    /// A checker that knows the embedded rule set, and the request's data files by their staged names.
    pub fn new(request: &'r Request) -> Self {
        Self { files: Files::new(request, &[]), given: BTreeSet::new() }
    }

    /// Checks `directives` as a WAF of its own.
    pub fn check(&mut self, directives: &str) -> Vec<Finding<'r>> {
        self.check_between(&[], directives, &[])
    }

    /// Checks `directives` and then the file or glob `directives_file`, as one WAF.
    /// A file that [`has_file`](Self::has_file) does not know is an error.
    pub fn check_with_file(&mut self, directives: &str, directives_file: &str) -> Vec<Finding<'r>> {
        self.check_between(&[], directives, &[directives_file])
    }

    /// Checks a snippet as HAPTIC loads it: after Coraza's recommended settings and all of CRS.
    pub fn check_after_crs(&mut self, snippet: &str) -> Vec<Finding<'r>> {
        self.check_between(&CRS, snippet, &[])
    }

    /// Whether `name`, a path or a glob, finds an embedded file or a data file.
    pub fn has_file(&self, name: &str) -> bool {
        !waf::resolve(&self.files, name, "").is_empty()
    }

    fn check_between(&mut self, before: &[&str], block: &str, after: &[&str]) -> Vec<Finding<'r>> {
        let steps = parse::parse(block, &self.files, "");
        let mut waf = Waf::new(&self.files, None, &mut self.given);
        before.iter().for_each(|name| waf.include(name, None));
        waf.run(&steps, Origin::BLOCK);
        after.iter().for_each(|name| waf.include_files(name, None));
        waf.finish()
    }
}

/// Checks the request's own files, each as a part of a configuration whose whole is not known.
///
/// A file may rely on a rule, marker or dataset of any other rule file in the request, or of CRS.
pub struct FileChecker<'r> {
    request: &'r Request,
    files: Files<'r>,
    siblings: Siblings,
    given: BTreeSet<Key>,
}

impl<'r> FileChecker<'r> {
    /// A checker that knows the request's files and data files by their staged names.
    pub fn new(request: &'r Request) -> Self {
        let files = Files::new(request, request.files());
        Self { request, files, siblings: Siblings::default(), given: BTreeSet::new() }
    }

    /// Checks one of the request's files, as loaded after those at the paths `before`.
    /// A finding without `in_file` is in an embedded file, so report it on `file` as a whole.
    pub fn check(&mut self, file: &File, before: &[&str]) -> Vec<Finding<'r>> {
        let mut waf = Waf::new(&self.files, Some(&self.siblings), &mut self.given);
        for &path in before.iter().chain([&file.path()]) {
            if let Some(source) = self.files.find_staged(&self.request.staged_name(path)) {
                waf.start_file(source, path != file.path());
            }
        }
        waf.finish()
    }
}
