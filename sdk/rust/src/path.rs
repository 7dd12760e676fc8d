//! Slash-separated paths, as labels. Nothing here touches a disk.

/// Removes `.`, `..` and doubled slashes, as far as the text alone allows.
pub fn normalize(path: &str) -> String {
    let absolute = path.starts_with('/');
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            ".." if absolute => {}
            _ => parts.push(part),
        }
    }
    match (absolute, parts.is_empty()) {
        (true, _) => format!("/{}", parts.join("/")),
        (false, true) => ".".to_owned(),
        (false, false) => parts.join("/"),
    }
}

/// `path` as seen from `folder`, normalized. An absolute path stays where it is.
pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.starts_with('/') {
        normalize(path)
    } else {
        normalize(&format!("{folder}/{path}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizes_lexically() {
        let cleaned = ["a//b/./c/..", "/../a", "../../a", "a/..", "/"].map(normalize);
        assert_eq!(cleaned, ["a/b", "/a", "../../a", ".", "/"]);
    }

    #[test]
    fn joins_only_relative_paths() {
        assert_eq!(
            [join("/etc/", "a"), join("/etc", "/a"), join("", "./a")],
            ["/etc/a", "/a", "a"]
        );
    }
}
