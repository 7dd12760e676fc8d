//! The report formats.

use serde_json::{Value, json};

use crate::support::Site;

fn render(content: &str, format: &str) -> String {
    Site::scripted().write("x.a", content).run(&format!("check x.a --format {format}")).stdout
}

#[test]
fn human_output_points_at_the_word_and_hides_secrets() {
    let expected = "\
error[test/error]: wrong
 --> x.a:1:7
  |
1 |     help 日本
  |          ^^^^
  = help: 日本

error[test/error]: wrong secret
 --> x.a:2:8

1 file checked, 1 failed, 0 skipped: 2 errors, 0 warnings
";
    assert_eq!(render("\thelp 日本\r\nsecret hunter2", "human"), expected);
}

#[test]
fn a_long_line_is_cut_down_to_the_finding() {
    let shown = render(&format!("{}error e", " ".repeat(9000)), "human");
    assert!(
        shown.contains(&format!("1 | …{}error e\n  |  {}^\n", " ".repeat(47), " ".repeat(53))),
        "{shown}"
    );
}

#[test]
fn colour_needs_a_terminal_or_asking_for() {
    let site = Site::scripted();
    site.write("x.a", "error e");
    let coloured = |variables: &[(&str, &str)]| {
        Site::finish(site.vetbox().args(["check", "x.a"]).envs(variables.iter().copied()), "")
            .stdout
            .contains('\x1b')
    };
    let forced = ("CLICOLOR_FORCE", "1");
    assert_eq!(
        [coloured(&[]), coloured(&[forced]), coloured(&[forced, ("NO_COLOR", "1")])],
        [false, true, false]
    );
}

#[test]
fn json_has_every_field() {
    let finding = json!({
        "path": "x.a", "line": 1, "column": 6, "end": { "line": 1, "column": 7 },
        "severity": "error", "code": "test/error", "message": "wrong", "help": "h",
    });
    let summary = json!({ "checked": 1, "failed": 1, "skipped": 0, "errors": 1, "warnings": 0, "complete": true });
    assert_eq!(
        render("help h", "json").parse::<Value>().unwrap(),
        json!({ "version": 1, "findings": [finding], "summary": summary })
    );
}

#[test]
fn sarif_has_regions_and_no_links() {
    let sarif: Value = render("warning [a](b)\nroot", "sarif").parse().unwrap();
    let results = &sarif["runs"][0]["results"];
    assert_eq!(
        results[0]["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": { "uri": "x.a" } })
    );
    assert_eq!(results[1]["message"]["text"], r"\[a\](b)");
    let region = json!({ "startLine": 1, "startColumn": 9, "endLine": 1, "endColumn": 15 });
    assert_eq!(results[1]["locations"][0]["physicalLocation"]["region"], region);
}

#[test]
fn github_and_junit_escape_their_own_syntax() {
    assert_eq!(
        render("error 5%0A<b>", "github").lines().next().unwrap(),
        "::error file=x.a,line=1,col=7,endLine=1,endColumn=14,title=test/error::x.a:1:7: 5%250A<b>"
    );
    let junit = render("error \"&<b>", "junit");
    assert!(
        junit.contains(r#"<failure type="test/error" message="&quot;&amp;&lt;b&gt;">"#),
        "{junit}"
    );
    assert!(junit.contains(r#"tests="1" failures="1" errors="0""#));
}

#[test]
fn text_from_files_and_their_names_stays_text_in_every_format() {
    let site = Site::scripted();
    site.write(
        "in/\n::stop-commands::x\x1b[2J\u{9b}<i>.a",
        "error \x1b[2J\u{9b}\u{202e}\r::add-mask::x ##[error]",
    );
    for format in ["human", "json", "sarif", "github", "junit"] {
        let ran = Site::finish(
            site.vetbox().args(["check", "in", "--format", format]).env("CLICOLOR_FORCE", "1"),
            "",
        );
        let out = &ran.stdout;
        assert_eq!(ran.status, 1, "{ran:?}");
        assert!(
            !["\x1b[2J", "\u{9b}", "\u{202e}", "\r", "##["].iter().any(|text| out.contains(text)),
            "{format}: {out:?}"
        );
        let commands = out.lines().filter(|line| line.trim_start().starts_with("::")).count();
        assert_eq!(commands, usize::from(format == "github"), "{format}: {out:?}");
    }
}
