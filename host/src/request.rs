//! The files of one request, whether they came over the socket or from disk.

use std::sync::{Arc, OnceLock};

use crate::digest::{Digest, digest};

#[derive(Debug)]
pub struct SourceFile {
    path: String,
    content: String,
    digest: OnceLock<Digest>,
    sensitive: OnceLock<bool>,
}

impl SourceFile {
    pub fn new(path: impl Into<String>, content: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            content: content.into(),
            digest: OnceLock::new(),
            sensitive: OnceLock::new(),
        })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn content(&self) -> &str {
        &self.content
    }

    /// Of the content. Computed once, however many plugins see the file.
    pub(crate) fn digest(&self) -> &Digest {
        self.digest.get_or_init(|| digest(self.content.as_bytes()))
    }

    /// Whether a server shows this file only to plugins that were granted it.
    pub(crate) fn is_sensitive(&self) -> bool {
        *self.sensitive.get_or_init(|| crate::secrets::is_sensitive(&self.path, &self.content))
    }

    /// Does now, on this thread, the slow part of routing and caching.
    pub(crate) fn prepare(&self) {
        self.digest();
        self.is_sensitive();
    }

    /// Roughly the memory that it takes.
    pub(crate) fn weight(&self) -> usize {
        2 * size_of::<Self>() + self.path.len() + self.content.len()
    }
}

#[derive(Debug, Default)]
pub struct Request {
    /// The files to check.
    pub files: Vec<Arc<SourceFile>>,
    /// The files that they may refer to.
    pub data: Vec<Arc<SourceFile>>,
    pub staged_root: Option<String>,
}

impl Request {
    pub(crate) fn weight(&self) -> usize {
        self.files.iter().chain(&self.data).map(|file| file.weight()).sum()
    }

    /// Sorts the data files by path, as plugins expect them. Of two with one path, the first stays.
    pub(crate) fn sort_data(&mut self) {
        self.data.sort_by(|a, b| a.path().cmp(b.path()));
        self.data.dedup_by(|a, b| a.path() == b.path());
    }

    /// The data file at `path`. The data must be sorted.
    pub(crate) fn data_file(&self, path: &str) -> Option<&Arc<SourceFile>> {
        self.data.binary_search_by(|file| file.path().cmp(path)).ok().map(|index| &self.data[index])
    }
}
