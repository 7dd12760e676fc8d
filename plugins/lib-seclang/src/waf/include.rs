//! `Include`.

use std::rc::Rc;

use vetbox_sdk::path;

use super::Waf;
use super::findings::{Origin, Place};
use crate::code::{self, Code};
use crate::files::Files;
use crate::finding::Finding;
use crate::parse::Lookup;
use crate::program::Source;
use crate::text::{Quoted, trim};

/// Coraza counts `Include` directives, however many files each matches and however they nest.
const MAX_INCLUDES: usize = 100;

/// The files that `name` stands for in a text in `folder`. A glob ignores the folder.
/// Only a `*` makes a name a glob; `?` and `[` alone do not.
pub fn resolve(files: &Files<'_>, name: &str, folder: &str) -> Rc<[Source]> {
    if name.contains('*') {
        files.glob(name)
    } else {
        files.find(&full_name(name, folder)).into_iter().collect()
    }
}

fn full_name(name: &str, folder: &str) -> String {
    let name = trim(name);
    if name.starts_with('/') { name.to_owned() } else { path::join(folder, name) }
}

impl<'p> Waf<'p, '_> {
    /// Runs an `Include`. One without a `place` is not among the directives being checked.
    pub fn include(&mut self, name: &str, place: Option<Place<'p>>) {
        self.includes += 1;
        if self.includes <= MAX_INCLUDES {
            self.include_files(name, place);
        } else if self.includes == MAX_INCLUDES + 1 {
            let message = format!("Coraza allows only {MAX_INCLUDES} 'Include' directives in all");
            self.refuse(
                code::INVALID_INCLUDE,
                place,
                message,
                "include several files at once with a '*'",
            );
        }
    }

    /// Loads a file or a glob.
    pub fn include_files(&mut self, name: &str, place: Option<Place<'p>>) {
        let files = self.files;
        let folder = place.map_or("", |place| files.folder(place.origin.source));
        let mut sources = resolve(files, name, folder);
        // Nothing says where a stand-alone file's Coraza runs, so that may be beside the file.
        if sources.is_empty() && self.siblings.is_some() && name.contains('*') {
            sources = files.glob(&path::join(folder, name));
        }
        if sources.is_empty() {
            self.missing(name, folder, place);
        }
        let via = place.and_then(|place| {
            if place.origin.source == Source::Block { Some(place.range) } else { place.origin.via }
        });
        // An outermost `Include` clears the flag. A stand-alone file is itself one of `open_files`.
        self.include_has_clashed &= self.open_files.len() > usize::from(self.siblings.is_some());
        for &source in sources.iter() {
            let name = Quoted(files.name(source));
            if self.open_files.contains(&source) {
                self.refuse(
                    code::INVALID_INCLUDE,
                    place,
                    format!("{name} includes itself"),
                    "remove this 'Include', or narrow its glob",
                );
            } else if files.program(source).is_none() {
                self.refuse(
                    code::INVALID_INCLUDE,
                    place,
                    format!("{name} holds no directives"),
                    "include only '.conf' files",
                );
            } else {
                self.load_file(Origin { source, via });
            }
        }
    }

    /// Loads a stand-alone file. A `muted` one only sets the scene for the next.
    pub fn start_file(&mut self, source: Source, muted: bool) {
        self.stand_alone = Some(source);
        self.findings.muted.extend(muted.then_some(source));
        self.load_file(Origin { source, via: None });
    }

    fn load_file(&mut self, origin: Origin<'p>) {
        // Even an empty file costs something, and a glob can match thousands.
        if self.spend(1, origin) {
            self.open_files.push(origin.source);
            self.run(self.files.program(origin.source).unwrap_or_default(), origin);
            self.open_files.pop();
        }
    }

    fn missing(&mut self, name: &str, folder: &str, place: Option<Place<'p>>) {
        if !name.contains('*') {
            let name = full_name(name, folder);
            let message = format!("there is no file {}", Quoted(&name));
            return self.refuse(code::MISSING_FILE, place, message, &self.files.advice(&name));
        }
        let help = match folder.is_empty() || name.starts_with(['/', '@']) {
            true => "correct the glob, in which '*' does not match a '/', or remove the 'Include'",
            false => "a glob is not relative to the including file; write the full path",
        };
        self.refuse(code::MISSING_FILE, place, format!("no file matches {}", Quoted(name)), help);
    }

    fn refuse(&mut self, code: Code, place: Option<Place<'p>>, message: String, help: &str) {
        self.is_incomplete = true;
        match place {
            Some(place) => self.report(code, place, message, help),
            None => self.findings.list.push(Finding {
                severity: code.severity,
                code: code.name,
                message,
                help: Some(help.to_owned()),
                range: None,
                in_file: None,
            }),
        }
    }
}
