//! Gives each WAF of the coraza plugin to the SecLang checker, and places its findings in the file.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;

use vetbox_sdk::{File, Severity};
use vetbox_seclang_checker::{Checker, Finding};

use crate::escapes::{Meaning, SourceMap, escapes};
use crate::findings::{Findings, quoted};
use crate::node::Node;

/// What the plugin loads when `directives` is not set.
const DEFAULT_DIRECTIVES: &str = "\
Include @coraza.conf-recommended
SecRxPreFilter On
Include @crs-setup.conf.example
Include @owasp_crs/*.conf
SecRuleEngine On
";

/// Checks the default WAF and the applications of the coraza plugin's `params`.
pub fn check(params: &Node, findings: &mut Findings) {
    let checker = Checker::new(findings.request);
    let mut wafs = Wafs { checker, seen: BTreeSet::new(), reported: BTreeSet::new() };
    // `[plugins.params.coraza]` is refused as an unknown key, but the protocol's own example has it.
    for params in std::iter::once(params.clone()).chain(params.get("coraza")) {
        let defaults = Sources::of(&params);
        if params.flag_at("default_waf") != Some(false) {
            wafs.check(&params, &defaults, findings);
        }
        let mut applications: Vec<Node> = params.named_at("applications", "application").collect();
        applications.sort_by_key(|application| application.span().start);
        for application in applications {
            wafs.check(&application, &Sources::of(&application).or(&defaults), findings);
        }
    }
}

/// The two values that a WAF is built from.
struct Sources<'a> {
    directives: Option<Node<'a>>,
    file: Option<Node<'a>>,
}

impl<'a> Sources<'a> {
    fn of(table: &Node<'a>) -> Self {
        let string = |key: &str| table.get(key).filter(|node| node.text().is_some());
        Self { directives: string("directives"), file: string("directives_file") }
    }

    fn or(self, defaults: &Self) -> Self {
        Self {
            directives: self.directives.or_else(|| defaults.directives.clone()),
            file: self.file.or_else(|| defaults.file.clone()),
        }
    }
}

struct Wafs<'r> {
    checker: Checker<'r>,
    /// The inputs checked so far: the place of the directives, and the name of any file after them.
    /// Applications inherit both, and a fault is to be reported once.
    seen: BTreeSet<(Option<usize>, String)>,
    /// The path, offset and code of findings in places that many WAFs share.
    reported: BTreeSet<(&'r str, usize, &'static str)>,
}

impl<'r> Wafs<'r> {
    fn check(&mut self, waf: &Node, sources: &Sources, findings: &mut Findings<'r>) {
        let place = sources.directives.as_ref().map(|directives| directives.span().start);
        let text = sources.directives.as_ref().and_then(Node::text).unwrap_or(DEFAULT_DIRECTIVES);
        // The hub validates the directives alone, and adds the file only when it starts the WAF.
        if let Some(directives) = &sources.directives
            && self.seen.insert((place, String::new()))
        {
            let block = Block::new(waf, directives, findings.file);
            block.check_escapes(findings);
            if text.contains('\0') {
                // That has been reported, and Coraza never sees such a block.
                return;
            }
            for finding in self.checker.check(text) {
                self.report(&block, finding, findings);
            }
        }

        let Some(file) = &sources.file else { return };
        let Some(name) = file.text().filter(|name| !name.is_empty()) else { return };
        if !self.checker.has_file(name) {
            let code = "spoa-hub/unchecked-file";
            if self.reported.insert((findings.file.path(), file.span().start, code)) {
                let predicate =
                    format!("was not checked: {} is not among the data files", quoted(name));
                findings
                    .warning(file, code, &predicate)
                    .help("add it to the validator's 'dataFiles', or pass its folder with --data");
            }
        } else if self.seen.insert((place, name.to_owned())) {
            let block = Block::new(waf, file, findings.file);
            let found = self.checker.check_with_file(text, name);
            let alone = self.checker.check(text);
            // A finding with a range belongs to the directives, which were checked above, unless it
            // arises only with the file, as an id that both use does.
            let is_new = |finding: &Finding| {
                let same = |old: &Finding| (old.code, &old.range) == (finding.code, &finding.range);
                finding.severity == Severity::Error && !alone.iter().any(same)
            };
            for mut finding in found.into_iter().filter(|it| it.range.is_none() || is_new(it)) {
                finding.range = None;
                self.report(&block, finding, findings);
            }
        }
    }

    fn report(&mut self, block: &Block, finding: Finding<'r>, findings: &mut Findings) {
        let Some(place) = finding.in_file else { return block.report(finding, findings) };
        if self.reported.insert((place.file.path(), place.range.start, finding.code)) {
            let Finding { severity, code, message, help, .. } = finding;
            let message = block.waf.prefix() + &message;
            findings.report.add(severity, place.file, place.range, code, message).help = help;
        }
    }
}

/// A string of the file that findings point into.
struct Block<'a> {
    waf: &'a Node<'a>,
    string: &'a Node<'a>,
    text: &'a str,
    map: OnceCell<SourceMap>,
}

impl<'a> Block<'a> {
    fn new(waf: &'a Node<'a>, string: &'a Node<'a>, file: &'a File) -> Self {
        Self { waf, string, text: file.text(), map: OnceCell::new() }
    }

    fn report(&self, finding: Finding, findings: &mut Findings) {
        let Finding { severity, code, message, help, range, .. } = finding;
        let message = self.waf.prefix() + &message;
        let span = range.map_or_else(|| self.string.span(), |range| self.span_of(range));
        let help = match self.text.get(span.start..span.start + 2) {
            Some(escape @ ("\\b" | "\\e" | "\\f")) if self.raw().starts_with('"') => {
                Some(format!("TOML turns '{escape}' into that character, so write '\\{escape}'"))
            }
            _ if severity == Severity::Error && self.loses_quote_escapes(span.start) => {
                let advice = r#"TOML turns '\"' into a bare quote, so write '\\"'"#;
                Some(help.map_or(advice.into(), |help| format!("{help}; {advice}")))
            }
            _ => help,
        };
        findings.add(severity, span, self.string.scope, code, message).help = help;
    }

    /// Where some bytes of the decoded string stand in the file.
    fn span_of(&self, decoded: Range<usize>) -> Range<usize> {
        self.map.get_or_init(|| SourceMap::new(self.text, self.string.span())).span(decoded)
    }

    fn raw(&self) -> &'a str {
        &self.text[self.string.span()]
    }

    /// Whether the line at `offset` has quotes that were escaped for SecLang. Whoever escapes for
    /// TOML escapes them all, so a mix gives that away.
    fn loses_quote_escapes(&self, offset: usize) -> bool {
        /// How far to look, to keep many findings on one long line cheap.
        const REACH: usize = 400;
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(offset));
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..];
        let after = &after[..after.floor_char_boundary(REACH)];
        let halves = before.rsplit('\n').take(1).chain(after.lines().take(1));
        let line = halves.collect::<String>().replace(r#"""""#, "").replace(r"\\", "");
        let escaped = line.matches(r#"\""#).count();
        self.raw().starts_with(r#"""""#) && (1..line.matches('"').count()).contains(&escaped)
    }

    /// Finds escapes that TOML accepts, and that then spoil the directives.
    fn check_escapes(&self, findings: &mut Findings) {
        for escape in escapes(self.text, self.string.span()) {
            let Meaning::Character(character) = escape.meaning else { continue };
            let written = &self.text[escape.span.clone()];
            let (severity, code, effect) = match character {
                '\0' => (
                    Severity::Error,
                    "spoa-hub/nul-character",
                    "a NUL, which the plugin refuses".into(),
                ),
                _ if written.starts_with("\\x") && "$()*+.?[\\]^{|}".contains(character) => {
                    let effect = format!("a bare '{character}', which is special in a pattern");
                    (Severity::Warning, "spoa-hub/decoded-escape", effect)
                }
                _ => continue,
            };
            let message = format!("{}TOML turns '{written}' into {effect}", self.waf.prefix());
            findings
                .add(severity, escape.span, self.string.scope, code, message)
                .help(format!("write '\\\\x{:02x}'", character as u32));
        }
    }
}
