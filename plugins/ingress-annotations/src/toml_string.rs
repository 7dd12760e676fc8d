//! What TOML makes of a snippet that the chart pastes between `"""` without escaping it.
//!
//! A TOML parser would stop at the first fault and give no way back to the snippet's bytes.

use std::ops::Range;

use vetbox_manifest::quote;

use crate::grammar::Fault;
use crate::rules::Rule;

const DOUBLE_IT: &str = "double the backslash: HAPTIC puts the snippet into a TOML string as it is";
/// A snippet with more faults than this gains nothing from a longer list.
const MOST_FAULTS: usize = 100;

/// The text that Coraza gets.
#[derive(Default)]
pub struct Unescaped {
    pub text: String,
    pub faults: Vec<Fault>,
    /// From each offset in `text` on, it runs in step with the snippet from the paired offset.
    steps: Vec<(usize, usize)>,
}

impl Unescaped {
    /// Where TOML would refuse an escape, the text goes on as its author meant it.
    pub fn new(snippet: &str) -> Self {
        let mut out = Self::default();
        let mut at = 0;
        while let Some(character) = snippet[at..].chars().next() {
            let rest = &snippet[at..];
            if character == '\\' {
                at += out.escape(rest, at);
                out.steps.push((out.text.len(), at));
                continue;
            }
            let is_space = matches!(character, '\t' | '\n') || rest.starts_with("\r\n");
            if rest.starts_with("\"\"\"") && !snippet[..at].ends_with('"') {
                let problem = "three double quotes in a row would end the TOML string";
                out.fault(Rule::SnippetBreaksToml, at..at + 3, problem, "separate the quotes");
            } else if character.is_ascii_control() && !is_space {
                let problem = format!("{} is not allowed in TOML", quote(&rest[..1]));
                out.fault(Rule::SnippetBreaksToml, at..at + 1, &problem, "remove the character");
            }
            out.text.push(character);
            at += character.len_utf8();
        }
        out
    }

    /// The bytes of the snippet that became these bytes of the text.
    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        // The end belongs to the last character, not to whatever a joined line brings next.
        let place = |offset: usize, steps: usize| {
            let (text, snippet) = steps.checked_sub(1).map_or((0, 0), |last| self.steps[last]);
            snippet + offset - text
        };
        let start = place(range.start, self.steps.partition_point(|step| step.0 <= range.start));
        let end = place(range.end, self.steps.partition_point(|step| step.0 < range.end));
        start..end.max(start)
    }

    /// Reads the escape at the start of `rest`, which is at offset `at`, and returns its length.
    fn escape(&mut self, rest: &str, at: usize) -> usize {
        let after_blanks = rest[1..].trim_start_matches([' ', '\t']);
        if after_blanks.is_empty() || after_blanks.starts_with(['\n', '\r']) {
            // Coraza joins continued lines in the same way.
            return rest.len() - after_blanks.trim_start_matches([' ', '\t', '\r', '\n']).len();
        }
        let letter = rest[1..].chars().next().unwrap_or_default();
        let code_point = |digits: usize| {
            let hex = rest.get(2..2 + digits).filter(|hex| !hex.starts_with('+'))?;
            Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, 2 + digits))
        };
        let (decoded, surprise) = match letter {
            '\\' => (Some(('\\', 2)), None),
            't' => (Some(('\t', 2)), None),
            'b' => (Some(('\u{8}', 2)), Some("a backspace character, so the rule stops matching")),
            'f' => (Some(('\u{c}', 2)), Some("a form feed")),
            'n' => (Some(('\n', 2)), Some("a line break, which ends the directive")),
            'r' => (Some(('\r', 2)), Some("a carriage return")),
            '"' => (Some(('"', 2)), Some("a bare quote, which can end the argument")),
            'u' => (code_point(4), None),
            'U' => (code_point(8), None),
            _ => (None, None),
        };
        let written = &rest[..1 + letter.len_utf8()];
        let place = at..at + written.len();
        if let Some(surprise) = surprise {
            let problem = format!("'{written}' reaches Coraza as {surprise}");
            self.fault(Rule::SnippetAltered, place, &problem, DOUBLE_IT);
        } else if decoded.is_none() {
            let problem = format!(
                "{} is not a TOML escape, so the hub's whole config is invalid",
                quote(written)
            );
            self.fault(Rule::SnippetBreaksToml, place, &problem, DOUBLE_IT);
        }
        let (character, length) = decoded.unwrap_or(('\\', 1));
        self.text.push(character);
        length
    }

    fn fault(&mut self, rule: Rule, range: Range<usize>, problem: &str, help: &str) {
        let is_first = || self.faults.iter().all(|fault| fault.rule != rule);
        if self.faults.len() < MOST_FAULTS || is_first() {
            self.faults.push(Fault {
                rule,
                range,
                problem: problem.to_owned(),
                help: help.to_owned(),
            });
        }
    }
}
