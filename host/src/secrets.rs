//! Recognises the files that may hold private keys.

use std::sync::LazyLock;

use memchr::memmem::Finder;

const SECRET_FOLDERS: [&str; 2] = ["ssl", "secrets"];

static LABEL: LazyLock<Finder> = LazyLock::new(|| Finder::new("PRIVATE KEY"));

pub fn is_sensitive(path: &str, content: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| SECRET_FOLDERS.contains(&folder))
        || holds_private_key(content)
}

/// A header alone is not a key: a WAF rule that looks for leaked keys names one, and refusing it
/// would block every deployment.
fn holds_private_key(content: &str) -> bool {
    let mut open = false;
    for at in LABEL.find_iter(content.as_bytes()) {
        let label_start = content.floor_char_boundary(at.saturating_sub(40));
        let Some((_, marker)) = content[label_start..at].rsplit_once("-----") else { continue };
        if marker.starts_with("END ") && open {
            return true;
        }
        let after = content[at..].trim_start_matches(|c: char| c.is_ascii_uppercase() || c == ' ');
        if let Some(body) = after.strip_prefix("-----").filter(|_| marker.starts_with("BEGIN ")) {
            let text = skip_line_breaks(body);
            let broke_line = body[..body.len() - text.len()].contains(['\n', '\\']);
            let rest =
                text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+/=".contains(c));
            let encoded = text.len() - rest.len();
            let fills_line = rest.is_empty() || rest.starts_with(['\r', '\n', '\\']);
            if encoded >= 32 || (broke_line && encoded > 0 && fills_line) {
                return true;
            }
            open |= broke_line;
        }
    }
    false
}

/// Skips white space, also where it is escaped inside a JSON or TOML string.
fn skip_line_breaks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let Some(escaped) = text.strip_prefix('\\') else { return text };
        text = ["n", "r", "u000A", "u000a"]
            .iter()
            .find_map(|name| escaped.strip_prefix(name))
            .unwrap_or(escaped);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_secret_folders() {
        for (path, expected) in [
            ("ssl/a.pem", true),
            ("/etc/haproxy/secrets/a", true),
            ("general/ssl", false),
            ("myssl/a", false),
        ] {
            assert_eq!(is_sensitive(path, ""), expected, "{path}");
        }
    }

    #[test]
    fn tells_keys_from_mentions_of_them() {
        let (begin, end) = ("-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----");
        for (content, expected) in [
            (format!("{begin}\nAAAA\n{end}\n"), true),
            (format!("key: |\r\n  {begin}\r\n  AAAA\r\n"), true),
            (format!(r#"key = "{begin}\nAAAA\n{end}""#), true),
            (format!("{begin} {} {end}", "A".repeat(64)), true),
            (format!("{begin}\nProc-Type: 4,ENCRYPTED\n\nAAAA\n{end}"), true),
            ("-----BEGIN PGP PRIVATE KEY BLOCK-----\n\nAAAA\n".to_owned(), true),
            (format!("SecRule RESPONSE_BODY \"@contains {begin}\" \"id:1,deny\"\n"), false),
            (format!("SecRule RESPONSE_BODY \"@rx {begin}.*{end}\" \"id:1,deny\"\n"), false),
            (format!("{begin}\n-----BEGIN EC PRIVATE KEY-----\n"), false),
            ("-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----".to_owned(), false),
        ] {
            assert_eq!(holds_private_key(&content), expected, "{content}");
        }
    }
}
