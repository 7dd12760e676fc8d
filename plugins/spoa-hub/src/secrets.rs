//! Tells from its text whether a line may hold a secret.
//!
//! The params of plugins that take secrets are hidden as a whole. This catches a secret that stands
//! anywhere else, such as one pasted above the `[plugins.params]` header.

use std::ops::Range;

const SECRET_WORDS: [&str; 7] =
    ["secret", "passw", "token", "credential", "authorization", "_key", "apikey"];

/// Remembers its last answer, so that many findings on one long line cost linear time.
#[derive(Default)]
pub struct SecretLines {
    line: Range<usize>,
    secret: bool,
}

impl SecretLines {
    /// Whether the line of `text` that has byte `offset` may hold a secret.
    pub fn hold(&mut self, text: &str, offset: usize) -> bool {
        if !self.line.contains(&offset) {
            let (before, after) = text.split_at(text.floor_char_boundary(offset));
            let start = before.rfind('\n').map_or(0, |at| at + 1);
            let end = before.len() + after.find('\n').unwrap_or(after.len());
            let line = &text[start..end];
            *self = Self { line: start..end + 1, secret: sets_secret(line) || has_login(line) };
        }
        self.secret
    }
}

/// Whether a key of this name is likely to hold a secret.
pub fn is_secret_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase().replace('-', "_");
    SECRET_WORDS.iter().any(|word| key.contains(word))
}

fn sets_secret(line: &str) -> bool {
    line.rsplit('=').skip(1).any(|before| {
        let before = before.trim_end().trim_end_matches(['"', '\'']);
        let mut words = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
        words.next().is_some_and(is_secret_key)
    })
}

/// Whether the text has a URL with a user name or password.
pub fn has_login(text: &str) -> bool {
    let has_user = |rest: &str| rest.split_whitespace().next().is_some_and(|url| url.contains('@'));
    text.split("://").skip(1).any(has_user)
}
