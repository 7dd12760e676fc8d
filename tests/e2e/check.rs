//! `vetbox check`: its inputs, its batches and its exit status.

use std::fs::File;
use std::process::Stdio;

use serde_json::Value;

use crate::LITTLE_FUEL;
use crate::support::{Site, guests};

/// The exit status, the counts of checked, failed and skipped files, and each finding as `path:line:column message`.
pub fn check(site: &Site, arguments: &str) -> (i32, [u64; 3], Vec<String>) {
    let ran = site.run(&format!("check --format json {arguments}"));
    let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    let show = |found: &Value| {
        format!(
            "{}:{}:{} {}",
            found["path"].as_str().unwrap(),
            found["line"],
            found["column"],
            found["message"].as_str().unwrap()
        )
    };
    let counts =
        ["checked", "failed", "skipped"].map(|name| report["summary"][name].as_u64().unwrap());
    (ran.status, counts, report["findings"].as_array().unwrap().iter().map(show).collect())
}

pub fn strings<const N: usize>(lines: [&str; N]) -> Vec<String> {
    lines.map(str::to_owned).into()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_folder_skips_what_is_ignored_or_nobodys_business() {
    let site = Site::scripted();
    site.write("in/good.a", "")
        .write("in/.deep/bad.A", "error e")
        .write("in/other.a", "decline")
        .write("in/notes", "");
    site.write("in/.gitignore", "built/")
        .write("in/built/x.a", "error no")
        .write("in/.git/x.a", "error no");
    site.write("in/vendor/x.a", "error no");
    assert_eq!(
        check(&site, "./in/ --exclude vendor/"),
        (1, [2, 1, 3], strings(["in/.deep/bad.A:1:7 e"]))
    );
    assert_eq!(check(&site, "in/built/x.a").0, 1);
}

#[test]
fn nothing_passes_silently() {
    let site = Site::scripted();
    site.write("in/good.a", "").write("in/other.a", "decline").write("junk/notes", "");
    assert_eq!(
        check(&site, "in in/other.a"),
        (2, [1, 1, 0], strings(["in/other.a:0:0 no validator matches in/other.a"]))
    );
    assert_eq!(check(&site, "in/good.a junk/notes --ignore vetbox/unmatched").0, 2);
    assert_eq!(check(&site, "junk"), (2, [0, 0, 1], vec![]));
    for (arguments, complaint) in [
        ("junk", "nothing was checked"),
        ("in absent", "cannot read absent"),
        ("in --data absent", "cannot read absent"),
        ("in --plugin b", "there is no plugin 'b'"),
        ("in --as x.a", "--as renames one file"),
    ] {
        let ran = site.run(&format!("check {arguments}"));
        assert!(ran.status == 2 && ran.stderr.contains(complaint), "{ran:?}");
    }
}

#[test]
fn warnings_and_ignored_codes_decide_the_status() {
    let site = Site::scripted();
    site.write("x.a", "warning w\nerror e");
    let statuses = [
        "",
        " --ignore test/error",
        " --ignore test/error --deny-warnings",
        " --ignore test/error,test/warning --deny-warnings",
    ];
    assert_eq!(statuses.map(|flags| check(&site, &format!("x.a{flags}")).0), [1, 0, 1, 0]);
}

#[test]
fn standard_input_and_renamed_files_are_routed_by_their_new_name() {
    let site = Site::scripted();
    let ran = Site::finish(site.vetbox().args(["check", "-", "--as", "x.a"]), "error e");
    assert!(ran.status == 1 && ran.stdout.contains("--> x.a:1:7"), "{ran:?}");
    assert!(
        Site::finish(site.vetbox().args(["check", "-"]), "")
            .stdout
            .contains("no validator matches stdin.yaml")
    );
    assert_eq!(check(site.write("plain", "error e"), "plain --as x.a").2, ["plain:1:7 e"]);
}

#[test]
fn only_stored_files_are_under_stored_and_no_file_comes_twice() {
    let site = Site::scripted();
    site.write("x.a", "data").write("stored/y", "1").write("old/z", "2");
    let absolute = site.path("stored").display().to_string();
    let found = check(&site, &format!("x.a stored --data {absolute} --data x.a --stored old")).2;
    assert_eq!(found, ["x.a:0:0 [./stored/y=1 stored/old/z=2]"]);
}

#[test]
fn failures_are_pinned_on_their_files_and_the_rest_still_see_each_other() {
    let site = Site::scripted();
    for n in 0..200 {
        site.write(
            &format!("in/{n:03}.a"),
            format!("needs {:03}.a\n{}", 199 - n, "#".repeat(1000)),
        );
    }
    site.write("in/017.a", "refuse r").write("in/150.a", "spin").write("in/151.a", "error e");
    let expected = [
        "in/017.a:0:0 validator a failed: r",
        "in/150.a:0:0 validator a failed: it ran out of fuel",
        "in/151.a:1:7 e",
    ];
    assert_eq!(check(&site, &format!("in {LITTLE_FUEL}")), (2, [198, 3, 0], strings(expected)));
}

#[test]
fn a_plugin_that_always_spins_does_not_hold_the_run_for_every_file() {
    let site = Site::scripted();
    (0..500).for_each(|n| _ = site.write(&format!("in/{n}.a"), "spin"));
    let ran = site.run(&format!("check in {LITTLE_FUEL}"));
    assert!(
        ran.status == 2 && ran.stdout.contains("it failed too often to tell which of 250 files"),
        "{}",
        ran.stdout
    );
    assert!(
        ran.stdout.ends_with("0 files checked, 500 failed, 0 skipped: 500 errors, 0 warnings\n")
    );
}

#[test]
fn a_large_file_gets_a_larger_budget_and_a_huge_one_is_refused() {
    let site = Site::scripted();
    site.write("large.a", format!("take 150\n{}", "#".repeat(3 << 20)))
        .write("small.a", "take 150");
    assert_eq!((check(&site, "large.a").0, check(&site, "small.a").0), (0, 2));
    File::create(site.path("huge.a")).unwrap().set_len(1 << 36).unwrap();
    assert_eq!(
        check(&site, "huge.a"),
        (
            2,
            [0, 1, 0],
            strings(["huge.a:0:0 cannot read huge.a: it is larger than the limit of 32 MiB"])
        )
    );
}

#[test]
fn encodings_give_the_clean_result_or_name_the_cause() {
    let site = Site::scripted();
    site.write(
        "plugins/b.wasm",
        guests::scripted_with("*.b", "accepts_utf16 = true\naccepts_latin1 = true"),
    );
    for (path, bytes, expected) in [
        ("x.a", "\u{feff}error é\r\n".into(), "x.a:1:7 é"),
        ("x.b", utf16("error é\r\n"), "x.b:1:7 é"),
        ("x.b", b"error \xe9".to_vec(), "x.b:1:7 é"),
        ("x.a", utf16("fine"), "x.a:0:0 this file is UTF-16, which its consumer cannot read"),
        (
            "x.a",
            b"\n# caf\xe9".to_vec(),
            "x.a:2:6 this byte is not UTF-8; the file may be Latin-1 or Windows-1252",
        ),
    ] {
        assert_eq!(check(site.write(path, bytes), path), (1, [1, 1, 0], strings([expected])));
    }
}

#[test]
fn only_the_plugins_that_the_files_need_are_compiled() {
    let site = Site::new();
    site.write("plugins/a.wasm", guests::from_text("*.a", "", ""))
        .write("plugins/b.wasm", guests::from_text("*.b", "", ""));
    assert_eq!(check(site.write("x.a", ""), "x.a --cache-dir cache").0, 0);
    assert_eq!(site.path("cache").read_dir().unwrap().count(), 1);
}

#[test]
fn a_closed_pipe_is_not_a_crash() {
    let site = Site::scripted();
    site.write("x.a", "error e\n".repeat(3000));
    let mut child = site
        .vetbox()
        .args(["check", "x.a"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}
