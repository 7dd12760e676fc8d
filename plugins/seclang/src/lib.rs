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

#[cfg(test)]
mod tests {
    use vetbox_seclang_checker::CODES;

    use super::*;

    /// Each finding as `path:line code`. The result must be the same when each file is a batch.
    fn check(files: &[(&str, &str)]) -> Vec<String> {
        let run = |is_checked: &dyn Fn(&str) -> bool| {
            let request = files.iter().fold(Request::new(), |request, &(path, text)| {
                match is_checked(path) {
                    true => request.with_file(path, text),
                    false => request.with_data_file(path, text),
                }
            });
            let report = request.run(validate).unwrap();
            let found = report
                .diagnostics()
                .iter()
                .map(|found| format!("{}:{} {}", found.path, found.start.line, found.code));
            found
                .chain(report.declined().iter().map(|path| format!("{path} declined")))
                .collect::<Vec<_>>()
        };
        let is_claimed = |path: &str| !path.ends_with(".data");
        let together = run(&is_claimed);
        let mut apart: Vec<String> = files
            .iter()
            .flat_map(|(only, _)| run(&|path| path == *only && is_claimed(path)))
            .collect();
        apart.dedup();
        assert_eq!(together, apart);
        together
    }

    #[test]
    fn a_file_may_rely_on_its_siblings_and_on_crs() {
        let uses = "SecRuleUpdateTargetById 1 ARGS\nSecRuleUpdateTargetById 942100 ARGS\n\
            SecRule ARGS \"@pmf a.data\" \"skipAfter:END\"\nSecRule ARGS \"@pmFromDataset set\"\n\
            SecRuleUpdateTargetById 2 ARGS\nSecAction id:2";
        let defines = "SecAction id:1\nSecMarker END\nSecDataset set `\na\n`";
        assert_eq!(
            check(&[("r/a.data", ""), ("r/a.seclang", uses), ("r/b.seclang", defines)]),
            ["r/a.seclang:5 seclang/unknown-rule"]
        );
    }

    #[test]
    fn ids_clash_only_between_files_that_are_loaded_together() {
        let paths = [
            "a.seclang",
            "b.seclang",
            "r/REQUEST-901-A.conf",
            "r/RESPONSE-950-B.conf",
            "s/REQUEST-902-C.conf",
        ];
        assert_eq!(
            check(&paths.map(|path| (path, "SecAction id:1"))),
            ["r/RESPONSE-950-B.conf:1 seclang/duplicate-id"]
        );
    }

    #[test]
    fn an_included_file_is_reported_once() {
        let files =
            [("w/coraza.conf", "Include rules/*.seclang"), ("w/rules/a.seclang", "\nSecNope")];
        assert_eq!(check(&files), ["w/rules/a.seclang:2 seclang/unknown-directive"]);
    }

    #[test]
    fn a_web_servers_file_is_declined() {
        let files = [
            ("crs-empty.conf", "# nothing yet\n"),
            ("modsecurity.conf", "modsecurity on;\ninclude a;\n"),
        ];
        assert_eq!(check(&files), ["modsecurity.conf declined"]);
    }

    #[test]
    fn exactly_the_checkers_codes_are_documented() {
        let headings = include_str!("../plugin.toml")
            .lines()
            .filter_map(|line| line.strip_prefix("[rules.\""));
        let mut codes: Vec<String> = CODES.iter().map(|code| format!("{}\"]", code.name)).collect();
        codes.sort();
        assert_eq!(headings.collect::<Vec<_>>(), codes);
    }
}
