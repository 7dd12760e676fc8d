//! Finds schemas among the request's files. There is nowhere else to look.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use vetbox_sdk::document::Node;
use vetbox_sdk::{File, Request, Result, path, suggest};

use crate::syntax::Syntax;

/// Stands for the working folder in URIs. It is deep, so that `../` can leave it.
const WORKING_FOLDER: &str = "/~/~/~/~/~/~/~/~/";
const HOW_TO_SUPPLY: &str = "pass it as a data file (--data), and cover it with 'data_files'";

/// A parsed schema file.
pub struct Source<'a> {
    pub file: &'a File,
    pub root: Node,
}

/// The URI that relative references in the file at `path` start from.
pub fn uri_of(path: &str, request: &Request) -> String {
    let absolute = absolute(path, request);
    let encode = |part| utf8_percent_encode(part, NON_ALPHANUMERIC).to_string();
    format!("file://{}", absolute.split('/').map(encode).collect::<Vec<_>>().join("/"))
}

/// The schema file that the settings name. Files are labelled as their caller spelt them, perhaps
/// with an absolute folder, so the end of a path will do if only one file has it.
pub fn by_setting<'a>(wanted: &str, request: &'a Request) -> Result<Source<'a>> {
    let ending = format!("/{}", path::normalize(wanted));
    let mut candidates = paths(request);
    candidates.retain(|path| path.ends_with(&ending) || is_same(path, wanted, request));
    by_path(if let [only] = candidates[..] { only } else { wanted }, request)
}

fn by_path<'a>(wanted: &str, request: &'a Request) -> Result<Source<'a>> {
    let paths = paths(request);
    if let Some(path) = paths.iter().find(|path| is_same(path, wanted, request)) {
        return read(path, request);
    }
    let same_name = paths.iter().copied().find(|path| base_name(path) == base_name(wanted));
    let help = match same_name.or_else(|| suggest::closest(wanted, paths.iter().copied())) {
        Some(path) => format!("did you mean '{path}'? If not, {HOW_TO_SUPPLY}"),
        None => HOW_TO_SUPPLY.to_owned(),
    };
    Err(format!("the schema '{wanted}' is missing; {help}").into())
}

/// The file that a reference names: by its path, or else by its `$id`.
pub fn by_uri<'a>(uri: &str, request: &'a Request) -> Result<Source<'a>> {
    if let Some(encoded) = uri.strip_prefix("file://") {
        let path = percent_decode_str(encoded).decode_utf8_lossy();
        return by_path(path.strip_prefix(WORKING_FOLDER).unwrap_or(&path), request);
    }
    let has_id = |source: &Source| {
        let id = source.root.get("$id").or(source.root.get("id")).and_then(Node::as_str);
        id.is_some_and(|id| id.trim_end_matches('#') == uri)
    };
    // Looking at the text first spares parsing, and keeping, every file of a large run.
    let mentions_it = |path: &&str| match request.data_file(path) {
        Some(data) => data.read().text().contains(base_name(uri)),
        None => true,
    };
    let mut candidates = paths(request).into_iter().filter(mentions_it);
    candidates.find_map(|path| read(path, request).ok().filter(has_id)).ok_or_else(|| {
        let help = format!("save it with that '$id', {HOW_TO_SUPPLY}");
        format!("the schema refers to '{uri}', and nothing is ever fetched; {help}").into()
    })
}

/// Checked files count too, so that the result does not depend on how a run is split into batches.
fn paths(request: &Request) -> Vec<&str> {
    let data_files = request.data_files().iter().map(|data| data.path());
    let mut paths: Vec<_> = request.files().iter().map(File::path).chain(data_files).collect();
    paths.sort_unstable();
    paths
}

/// A schema whose extension names no format is read as JSON, whatever the `syntax` setting says.
fn read<'a>(path: &str, request: &'a Request) -> Result<Source<'a>> {
    let checked = request.files().iter().find(|file| file.path() == path);
    let file = checked.or_else(|| Some(request.data_file(path)?.load())).ok_or("no such file")?;
    let mut documents =
        Syntax::of(path).unwrap_or(Syntax::Json).parse(file.text()).map_err(|error| {
            format!("the schema at {} cannot be read: {error}", place(file, error.span.start))
        })?;
    match documents.pop() {
        Some(root) if documents.is_empty() => Ok(Source { file, root }),
        _ => Err(format!("the schema '{path}' holds several documents; keep one in a file").into()),
    }
}

/// `path:line:column`, for a fault in a schema.
pub fn place(file: &File, offset: usize) -> String {
    let position = file.position(offset);
    format!("{}:{}:{}", file.path(), position.line, position.column)
}

fn is_same(path: &str, other: &str, request: &Request) -> bool {
    absolute(path, request) == absolute(other, request)
}

fn absolute(path: &str, request: &Request) -> String {
    path::join(WORKING_FOLDER, &request.staged_name(path))
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
