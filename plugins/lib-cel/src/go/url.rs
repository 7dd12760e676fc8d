//! URLs as Go's `net/url` reads them, which is neither RFC 3986 nor what browsers do.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;

use super::split_digits;

/// The parts of a URL.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Url {
    pub(crate) scheme: String,
    pub(crate) host: String,
    user: String,
    /// As written.
    path: String,
    /// What follows the scheme when that is not a path, as in `mailto:a@b`.
    opaque: String,
    query: String,
    fragment: String,
}

impl Url {
    /// Reads an absolute URL or an absolute path, in which `#` is not special.
    pub fn parse_request(text: &str) -> Option<Self> {
        Self::split(text, true)
    }

    /// Reads what [`parse_request`](Self::parse_request) takes, but splits off a fragment.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_request(text)?;
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        decode(fragment)?;
        Some(Self { fragment: fragment.to_owned(), ..Self::split(text, false)? })
    }

    fn split(text: &str, is_request: bool) -> Option<Self> {
        if text.bytes().any(|byte| byte.is_ascii_control()) {
            return None;
        }
        let is_scheme = |scheme: &str| {
            scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && consists_of(scheme, "+-.")
        };
        let (scheme, rest) =
            text.split_once(':').filter(|(s, _)| is_scheme(s)).unwrap_or(("", text));
        let (mut path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Self {
            scheme: scheme.to_ascii_lowercase(),
            query: query.to_owned(),
            ..Self::default()
        };
        if !path.starts_with('/') && text != "*" {
            return (!scheme.is_empty()).then(|| Self { opaque: path.to_owned(), ..url });
        }
        let has_host = !scheme.is_empty() || !is_request && !path.starts_with("///");
        if let Some(rest) = path.strip_prefix("//").filter(|_| has_host) {
            let authority;
            (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
            decode(user).filter(|_| consists_of(user, "-._:~!$&'()*+,;=%@"))?;
            (url.user, url.host) = (user.to_owned(), parse_host(host)?);
        }
        decode(path).map(|_| Self { path: path.to_owned(), ..url })
    }

    /// Whether it has both a scheme and a host.
    pub fn has_host(&self) -> bool {
        !self.scheme.is_empty() && !self.host.is_empty()
    }

    /// The host without brackets, and the port.
    pub(crate) fn name_and_port(&self) -> (&str, &str) {
        let split = self.host.rsplit_once(':').filter(|(_, port)| is_port(port));
        let (name, port) = split.unwrap_or((&self.host, ""));
        (name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name), port)
    }

    pub(crate) fn escaped_path(&self) -> String {
        if consists_of(&self.path, "-_.~$&+,/:;=@!'()*[]%") {
            return self.path.clone();
        }
        let escape = |byte: u8| match char::from(byte) {
            c if c.is_ascii_alphanumeric() || "-_.~$&+,/:;=@".contains(c) => c.to_string(),
            _ => format!("%{byte:02X}"),
        };
        decode(&self.path).unwrap_or_default().into_iter().map(escape).collect()
    }

    /// The values of each parameter. Malformed parameters are left out.
    pub(crate) fn query(&self) -> BTreeMap<String, Vec<String>> {
        let read = |part: &str| decode_text(&part.replace('+', " "));
        let mut values = BTreeMap::<String, Vec<String>>::new();
        for pair in self.query.split('&').filter(|pair| !pair.is_empty() && !pair.contains(';')) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            if let Some((key, value)) = read(key).zip(read(value)) {
                values.entry(key).or_default().push(value);
            }
        }
        values
    }
}

fn consists_of(text: &str, punctuation: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

fn is_port(text: &str) -> bool {
    split_digits(text).1.is_empty()
}

fn parse_host(host: &str) -> Option<String> {
    let (name, port) = match host.strip_prefix('[') {
        Some(rest) => {
            let (inside, port) = rest.rsplit_once(']')?;
            let address = inside.split_once("%25").map_or(inside, |(address, _zone)| address);
            address.parse::<Ipv6Addr>().ok()?;
            (address, if port.is_empty() { port } else { port.strip_prefix(':')? })
        }
        None => host.rsplit_once(':').unwrap_or((host, "")),
    };
    // Only bytes outside ASCII, and `%` itself, may be escaped in a host.
    let is_escapable =
        |after: &str| after.starts_with("25") || after.starts_with(|c: char| c >= '8');
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || !" #/?@\\^`{|}".contains(c);
    let is_valid = name.split('%').skip(1).all(is_escapable) && name.chars().all(is_allowed);
    decode_text(host).filter(|_| is_valid && is_port(port))
}

fn decode(text: &str) -> Option<Vec<u8>> {
    let (mut decoded, mut bytes) = (Vec::with_capacity(text.len()), text.bytes());
    while let Some(byte) = bytes.next() {
        let mut digit = || char::from(bytes.next()?).to_digit(16);
        decoded.push(if byte == b'%' { (digit()? * 16 + digit()?) as u8 } else { byte });
    }
    Some(decoded)
}

fn decode_text(text: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&decode(text)?).into_owned())
}
