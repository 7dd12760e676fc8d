//! What a plugin is given: files, settings and data files.

use std::cell::OnceCell;

use serde::de::DeserializeOwned;

use crate::{File, Report, Result, path};

/// One call's input. Tests build one with [`Request::new`] and the `with_` methods.
#[derive(Debug, Default)]
pub struct Request {
    pub(crate) files: Vec<File>,
    pub(crate) settings: Option<String>,
    pub(crate) staged_root: Option<String>,
    pub(crate) data_files: OnceCell<Vec<DataFile>>,
}

impl Request {
    /// The files to check.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// The operator's settings. Without any, this reads an empty table.
    pub fn settings<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(self.settings.as_deref().unwrap_or("{}"))
            .map_err(|error| format!("its settings are wrong: {error}").into())
    }

    /// The folder under which configs know relative data files.
    pub fn staged_root(&self) -> Option<&str> {
        self.staged_root.as_deref()
    }

    /// The data files that the manifest's `data_files` globs match, sorted by path.
    ///
    /// `vetbox check` splits a run into batches and lists the other batches' files here, so look in
    /// both [`files`](Self::files) and this list for definitions that apply everywhere.
    pub fn data_files(&self) -> &[DataFile] {
        #[cfg(target_arch = "wasm32")]
        let list = crate::guest::list_data_files;
        #[cfg(not(target_arch = "wasm32"))]
        let list = Vec::new;
        self.data_files.get_or_init(list)
    }

    /// The data file with exactly this path.
    pub fn data_file(&self, path: &str) -> Option<&DataFile> {
        let files = self.data_files();
        let index = files.binary_search_by(|file| file.path().cmp(path)).ok()?;
        Some(&files[index])
    }

    /// The one name by which a config can refer to the file at `path`: `<staged_root>/<path>`.
    pub fn staged_name(&self, path: &str) -> String {
        path::join(self.staged_root().unwrap_or(""), path)
    }

    /// An empty request, for tests.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file to check.
    pub fn with_file(mut self, path: impl Into<String>, text: impl Into<String>) -> Self {
        self.files.push(File::new(path, text));
        self
    }

    /// Adds a data file.
    pub fn with_data_file(mut self, path: impl Into<String>, text: impl Into<String>) -> Self {
        let file = File::new(path, text);
        let mut files = self.data_files.take().unwrap_or_default();
        let index = files.partition_point(|other| other.path() < file.path());
        let (path, size) = (file.path().to_owned(), file.text().len());
        files.insert(index, DataFile { path, size, loaded: file.into() });
        self.data_files = files.into();
        self
    }

    /// Sets the settings, from a JSON object.
    pub fn with_settings(mut self, json: impl Into<String>) -> Self {
        self.settings = Some(json.into());
        self
    }

    /// Sets the staged root.
    pub fn with_staged_root(mut self, root: impl Into<String>) -> Self {
        self.staged_root = Some(root.into());
        self
    }

    /// Runs a plugin's function on this request, as the sandbox would.
    pub fn run(&self, validate: impl FnOnce(&Self, &mut Report) -> Result) -> Result<Report> {
        let mut report = Report::default();
        validate(self, &mut report)?;
        report.finish();
        Ok(report)
    }
}

/// A file that configs may refer to. Its text is fetched from the host only when asked for.
#[derive(Debug)]
pub struct DataFile {
    pub(crate) path: String,
    pub(crate) size: usize,
    pub(crate) loaded: OnceCell<File>,
}

impl DataFile {
    /// The label that the caller gave the file.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The length of its text, in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The file, read once and kept for the rest of the call.
    pub fn load(&self) -> &File {
        self.loaded.get_or_init(|| self.fetch())
    }

    /// A copy that is not kept, for scanning many files in little memory.
    pub fn read(&self) -> File {
        self.loaded.get().cloned().unwrap_or_else(|| self.fetch())
    }

    #[cfg(target_arch = "wasm32")]
    fn fetch(&self) -> File {
        crate::guest::read_data_file(&self.path)
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn fetch(&self) -> File {
        unreachable!("outside the sandbox, data files are made with their text")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn data_files_are_sorted_and_found_by_exact_path() {
        let request = Request::new().with_data_file("b", "2").with_data_file("a/x", "1");
        assert_eq!(request.data_files()[0].path(), "a/x");
        assert_eq!(request.data_file("b").unwrap().load().text(), "2");
        assert!(request.data_file("x").is_none());
    }

    #[test]
    fn staged_names_join_relative_paths_only() {
        let request = Request::new().with_staged_root("/etc/haproxy/");
        assert_eq!(request.staged_name("general/a.conf"), "/etc/haproxy/general/a.conf");
        assert_eq!(request.staged_name("/opt/a.conf"), "/opt/a.conf");
    }

    #[test]
    fn settings_default_to_an_empty_table_and_name_their_faults() {
        type Settings = BTreeMap<String, u32>;
        assert!(Request::new().settings::<Settings>().unwrap().is_empty());
        let error =
            Request::new().with_settings(r#"{"n":"x"}"#).settings::<Settings>().unwrap_err();
        assert!(error.to_string().starts_with("its settings are wrong: invalid type"));
    }
}
