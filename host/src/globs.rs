//! The globs by which plugins claim files.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};
use serde::{Deserialize, Serialize};

const MAX_GLOBS: usize = 256;
const MAX_GLOB_LENGTH: usize = 256;

/// `*` stops at `/` and `**` does not. A glob without `/` matches the base name in any folder.
/// Only the extension ignores letter case.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Globs {
    patterns: Vec<String>,
    for_names: Matcher,
    for_paths: Matcher,
}

/// Built on first use, because a short `check` never needs most of them.
#[derive(Clone, Debug, Default)]
struct Matcher {
    globs: Vec<Glob>,
    set: OnceLock<Option<GlobSet>>,
}

impl Matcher {
    fn matches(&self, text: &str) -> bool {
        if self.globs.is_empty() {
            return false;
        }
        // The limits above keep a set far below the size at which building it fails.
        self.set
            .get_or_init(|| GlobSet::new(&self.globs).ok())
            .as_ref()
            .is_some_and(|set| set.is_match(text))
    }
}

impl Globs {
    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    pub fn matches(&self, path: &str) -> bool {
        let path = path.trim_start_matches("./");
        let matches = |path: &str| {
            self.for_names.matches(path.rsplit('/').next().unwrap_or(path))
                || self.for_paths.matches(path)
        };
        matches(path) || with_lower_case_extension(path).is_some_and(|path| matches(&path))
    }
}

/// `None` if that changes nothing.
fn with_lower_case_extension(path: &str) -> Option<String> {
    let (stem, extension) = path.rsplit_once('.')?;
    let changes = !extension.contains('/') && extension.contains(|c: char| c.is_ascii_uppercase());
    changes.then(|| format!("{stem}.{}", extension.to_ascii_lowercase()))
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        if patterns.len() > MAX_GLOBS
            || patterns.iter().any(|pattern| pattern.len() > MAX_GLOB_LENGTH)
        {
            return Err(format!(
                "a list holds at most {MAX_GLOBS} globs of {MAX_GLOB_LENGTH} bytes"
            ));
        }
        let mut globs = Self::default();
        for pattern in &patterns {
            let matcher =
                if pattern.contains('/') { &mut globs.for_paths } else { &mut globs.for_names };
            let pattern = pattern.trim_start_matches("./");
            for form in
                [Some(pattern), with_lower_case_extension(pattern).as_deref()].into_iter().flatten()
            {
                let glob = GlobBuilder::new(form).literal_separator(true).build();
                matcher.globs.push(glob.map_err(|error| error.to_string())?);
            }
        }
        Ok(Self { patterns, ..globs })
    }
}

impl From<Globs> for Vec<String> {
    fn from(globs: Globs) -> Self {
        globs.patterns
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_documented_rules() {
        for (glob, path, expected) in [
            ("*.map", "maps/deep/host.map", true),
            ("*.map", "HOST.MAP", true),
            ("*.MAP", "host.Map", true),
            ("host.map", "HOST.map", false),
            ("general/*.conf", "./general/a.conf", true),
            ("general/*.conf", "general/deep/a.conf", false),
            ("general/*.conf", "other/general/a.conf", false),
            ("general/**", "general/deep/a.conf", true),
            ("**/hub/*.toml", "/etc/hub/config.toml", true),
            ("**", "/any/thing", true),
        ] {
            assert_eq!(
                Globs::try_from(vec![glob.to_owned()]).unwrap().matches(path),
                expected,
                "{glob} {path}"
            );
        }
    }

    #[test]
    fn the_largest_allowed_list_still_matches() {
        let patterns =
            (0..MAX_GLOBS).map(|n| format!("{}{n:03}.X", "?*".repeat(125))).collect::<Vec<_>>();
        assert!(Globs::try_from(patterns).unwrap().matches(&format!("{}007.x", "a".repeat(125))));
    }

    #[test]
    fn names_a_broken_glob() {
        assert!(Globs::try_from(vec!["[a".to_owned()]).unwrap_err().contains("'[a'"));
    }
}
