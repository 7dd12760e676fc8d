//! Checks stand-alone SecLang rule files.

use vetbox_sdk::{DataFile, File, Report, Request, Result};
use vetbox_seclang_checker::FileChecker;

/// The plugin's entry point.
pub fn validate(request: &Request, report: &mut Report) -> Result {
    let mut checker = FileChecker::new(request);
    let numbered = numbered_files(request);
    for file in request.files() {
        if is_for_another_program(file) {
            report.decline(file);
            continue;
        }
        for finding in checker.check(file, &loaded_before(file.path(), &numbered)) {
            let (file, range) = match finding.in_file {
                Some(place) if place.repeated => continue,
                Some(place) => (place.file, Some(place.range)),
                None => (file, None),
            };
            report
                .add(finding.severity, file, range, finding.code, finding.message)
                .maybe_help(finding.help);
        }
    }
    Ok(())
}

/// A name such as `modsecurity.conf` may also belong to the web server that loads the rules.
fn is_for_another_program(file: &File) -> bool {
    let starts_with = |line: &str, prefix: &str| {
        line.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    let lines = file.lines().map(|(_, line)| line.trim());
    let mut directives = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).peekable();
    // nginx has `include` too, but ends it with a semicolon.
    let is_seclang = |line: &str| {
        starts_with(line, "Sec") || starts_with(line, "Include ") && !line.ends_with(';')
    };
    !file.path().to_ascii_lowercase().ends_with(".seclang")
        && directives.peek().is_some()
        && !directives.any(is_seclang)
}

/// The sorted paths of the files that are named like those of CRS, which are loaded by one glob.
fn numbered_files(request: &Request) -> Vec<&str> {
    let is_numbered = |path: &&str| {
        let name = split(path).1;
        (name.starts_with("REQUEST-9") || name.starts_with("RESPONSE-9")) && name.ends_with(".conf")
    };
    let paths = request
        .files()
        .iter()
        .map(File::path)
        .chain(request.data_files().iter().map(DataFile::path));
    let mut paths: Vec<&str> = paths.filter(is_numbered).collect();
    paths.sort_unstable_by_key(|path| split(path));
    paths.dedup();
    paths
}

/// The files that the same glob loads ahead of this one.
fn loaded_before<'p>(path: &str, numbered: &[&'p str]) -> Vec<&'p str> {
    let position = numbered.binary_search_by_key(&split(path), |other| split(other)).unwrap_or(0);
    let first = numbered[..position].partition_point(|other| split(other).0 < split(path).0);
    numbered[first..position].to_vec()
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

vetbox_sdk::export!(validate);
