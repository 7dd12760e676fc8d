//! Globs as manifests write them, for settings that apply to some files only.

use crate::path;

/// Whether `glob` matches the file at `path`.
///
/// `*` stops at `/` and `**` does not. A glob without `/` matches the base name, in any folder.
/// Only the extension ignores letter case.
pub fn matches(glob: &str, path: &str) -> bool {
    let path = path::normalize(path);
    let subject = if glob.contains('/') { &path } else { path.rsplit('/').next().unwrap_or(&path) };
    fast_glob::glob_match(glob, subject)
        || fast_glob::glob_match(lower_extension(glob), lower_extension(subject))
}

fn lower_extension(name: &str) -> String {
    match name.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') => {
            format!("{stem}.{}", extension.to_ascii_lowercase())
        }
        _ => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_rules_of_manifests() {
        for (glob, path, expected) in [
            ("*.map", "maps/a.map", true),
            ("a.map", "./maps/a.MAP", true),
            ("a.map", "A.map", false),
            ("maps/*.map", "./maps/a.map", true),
            ("maps/*.map", "maps/eu/a.map", false),
            ("**/maps/*.map", "maps/a.map", true),
            ("**/maps/*.map", "/etc/haproxy/maps/a.map", true),
            ("*.{yml,yaml}", "a.yml", true),
        ] {
            assert_eq!(matches(glob, path), expected, "{glob} on {path}");
        }
    }
}
