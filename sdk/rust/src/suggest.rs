//! Help for common slips: "did you mean" for misspelt names, and spaces that only look right.

use crate::File;

/// The candidate nearest to `word`, if one is near enough to be what its author meant.
///
/// Letter case is ignored, a swap of neighbours is one edit, and the first of equals wins.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = (word.chars().count() / 3).clamp(1, 4);
    let lowered = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| *candidate != word && candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lowered, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed && *distance < word.len())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The help text `did you mean 'x'?`, for [`Diagnostic::maybe_help`](crate::Diagnostic::maybe_help).
pub fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    closest(word, candidates).map(|name| format!("did you mean '{name}'?"))
}

/// Help for a syntax error at `offset`, if its line or the one before has a no-break space after a
/// separator or as indentation. Text copied from a web page often does, and it cannot be seen.
pub fn no_break_space(file: &File, offset: usize) -> Option<String> {
    let (text, space) = (file.text(), '\u{a0}');
    let start = text.get(..offset)?.rmatch_indices('\n').nth(1).map_or(0, |(at, _)| at + 1);
    let end = text[offset..].find('\n').map_or(text.len(), |at| offset + at);
    let mut found = text[start..end].match_indices(space).map(|(at, _)| start + at);
    let at = found.find(|&at| at == 0 || text[..at].ends_with([':', '=', '-', ',', ' ', '\n']))?;
    let crate::Position { line, column } = file.position(at);
    Some(format!("line {line}, column {column} is a no-break space (U+00A0); type a plain one"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_no_break_space_near_the_error() {
        let file = File::new("f", "a:\u{a0}1\nb: 2\nc: 3\u{a0}kg");
        assert!(
            no_break_space(&file, 7).unwrap().starts_with("line 1, column 3 is a no-break space")
        );
        assert_eq!(no_break_space(&file, 12), None);
    }

    #[test]
    fn suggests_only_near_names() {
        let names = ["replicas", "image", "a"];
        assert_eq!(did_you_mean("repilcas", names).unwrap(), "did you mean 'replicas'?");
        assert_eq!(closest("IMAGE", names), Some("image"));
        assert_eq!(closest("volume", names), None);
        assert_eq!(closest("b", names), None);
    }
}
