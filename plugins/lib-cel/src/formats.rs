//! String formats: those of a CRD's `format` keyword, and those of CEL's format library.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::go::time::{self, Timestamp};
use crate::go::url::Url;
use crate::go::{regex, split_digits};

/// A format and its test.
#[derive(Debug)]
pub struct Format {
    /// Its name.
    pub name: &'static str,
    /// What a string must be, as the end of a sentence about it.
    pub requirement: &'static str,
    /// Whether a string has the format.
    pub accepts: fn(&str) -> bool,
}

const fn format(
    name: &'static str,
    requirement: &'static str,
    accepts: fn(&str) -> bool,
) -> Format {
    Format { name, requirement, accepts }
}

const LABEL: &str = "must be up to 63 lower-case letters, digits and inner dashes";
const LETTER_LABEL: &str =
    "must be up to 63 lower-case letters, digits and inner dashes, a letter first";
const SUBDOMAIN: &str = "must be up to 253 lower-case letters, digits, and inner dashes and dots";

const SHARED: &[Format] = &[
    format("uri", "must be an absolute URI or path", |text| Url::parse_request(text).is_some()),
    format("uuid", "must be a UUID", |text| is_uuid(text, None)),
    format("byte", "must be padded base64", is_base64),
    format("date", "must be a date such as 2030-12-31", |text| {
        Timestamp::parse_date(text).is_some()
    }),
    format("datetime", "must be a date and time such as 2030-12-31T23:59:00Z", is_date_time),
];

const CEL_ONLY: &[Format] = &[
    format("dns1123Label", LABEL, is_label),
    format("dns1123Subdomain", SUBDOMAIN, is_subdomain),
    format("dns1035Label", LETTER_LABEL, is_letter_label),
    format("dns1123LabelPrefix", LABEL, |text| is_label(&completed(text))),
    format("dns1123SubdomainPrefix", SUBDOMAIN, |text| is_subdomain(&completed(text))),
    format("dns1035LabelPrefix", LETTER_LABEL, |text| is_letter_label(&completed(text))),
    format("qualifiedName", "must be a name such as my.name or example.com/MyName", |text| {
        let (prefix, name) = text.split_once('/').unwrap_or(("a", text));
        is_subdomain(prefix) && is_label_word(name)
    }),
    format("labelValue", "must be up to 63 letters, digits, and inner '-', '_' and '.'", |text| {
        text.is_empty() || is_label_word(text)
    }),
];

const SCHEMA_ONLY: &[Format] = &[
    format("duration", "must be a duration such as 1h30m", |text| {
        time::loose_duration(text).is_some()
    }),
    format("email", "must be an email address", is_email),
    format("hostname", "must be a host name", is_hostname),
    format("ipv4", "must be an IPv4 address", |text| {
        text.contains('.') && sloppy_width(text).is_some()
    }),
    format("ipv6", "must be an IPv6 address", |text| text.parse::<Ipv6Addr>().is_ok()),
    format("cidr", "must be a range such as 10.0.0.0/8", |text| {
        let (address, bits) = text.split_once('/').unwrap_or_default();
        sloppy_width(address).is_some_and(|width| decimal(bits).is_some_and(|bits| bits <= width))
    }),
    format("mac", "must be a MAC address", is_mac),
    format("uuid3", "must be a version 3 UUID", |text| is_uuid(text, Some(b'3'))),
    format("uuid4", "must be a version 4 UUID", |text| is_uuid(text, Some(b'4'))),
    format("uuid5", "must be a version 5 UUID", |text| is_uuid(text, Some(b'5'))),
    format("isbn", "must be an ISBN", |text| is_isbn(text, 10) || is_isbn(text, 13)),
    format("isbn10", "must be an ISBN-10", |text| is_isbn(text, 10)),
    format("isbn13", "must be an ISBN-13", |text| is_isbn(text, 13)),
    format("creditcard", "must be a credit card number", is_card),
    format("ssn", "must be a US social security number", |t| {
        matches(r"^\d{3}[- ]\d\d[- ]\d{4}$", t)
    }),
    format("bsonobjectid", "must be 24 hexadecimal digits", |text| is_hex(text, 24)),
    format("hexcolor", "must be a colour such as #ff8800", |text| {
        [3, 6].into_iter().any(|width| is_hex(text.strip_prefix('#').unwrap_or(text), width))
    }),
    format("rgbcolor", "must be a colour such as rgb(255,136,0)", |text| {
        let inside =
            text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')')).unwrap_or("");
        let is_byte = |part: &str| part.parse::<u8>().is_ok_and(|byte| byte.to_string() == part);
        inside.split(',').count() == 3 && inside.split(',').map(str::trim_ascii).all(is_byte)
    }),
];

/// The format that a schema names, if the server enforces it.
pub fn of_schema(name: &str) -> Option<&'static Format> {
    let name = name.replace('-', "");
    SHARED.iter().chain(SCHEMA_ONLY).find(|format| format.name == name)
}

/// The format that CEL knows by this name, such as `dns1123Label`.
pub fn named(name: &str) -> Option<&'static Format> {
    SHARED.iter().chain(CEL_ONLY).find(|format| format.name == name)
}

fn matches(pattern: &str, text: &str) -> bool {
    regex::compile(pattern).is_ok_and(|regex| regex.is_match(text))
}

fn decimal(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn is_hex(text: &str, width: usize) -> bool {
    text.len() == width && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Letters and digits, with `inner` characters allowed between them.
fn is_word(text: &str, inner: &[char]) -> bool {
    !text.is_empty()
        && text.trim_matches(inner) == text
        && text.chars().all(|c| c.is_ascii_alphanumeric() || inner.contains(&c))
}

fn is_label_word(text: &str) -> bool {
    text.len() <= 63 && is_word(text, &['-', '_', '.'])
}

fn is_subdomain(text: &str) -> bool {
    text.len() <= 253
        && !text.contains(char::is_uppercase)
        && text.split('.').all(|label| is_word(label, &['-']))
}

fn is_label(text: &str) -> bool {
    text.len() <= 63 && !text.contains('.') && is_subdomain(text)
}

fn is_letter_label(text: &str) -> bool {
    is_label(text) && text.starts_with(char::is_lowercase)
}

/// A prefix may end in a dash: the server puts a letter in place of its last two bytes.
fn completed(prefix: &str) -> String {
    let start = prefix.len().checked_sub(2).and_then(|end| prefix.get(..end));
    start.filter(|_| prefix.ends_with('-')).map_or(prefix.to_owned(), |start| format!("{start}a"))
}

fn is_uuid(text: &str, version: Option<u8>) -> bool {
    let mut rest = text;
    for (group, width) in [8, 4, 4, 4, 12].into_iter().enumerate() {
        let start = if group == 0 { rest } else { rest.strip_prefix('-').unwrap_or(rest) };
        let Some((digits, after)) = start.split_at_checked(width) else { return false };
        let is_marked = match (group, version) {
            (2, Some(version)) => digits.as_bytes()[0] == version,
            (3, Some(b'4' | b'5')) => digits.starts_with(['8', '9', 'a', 'b', 'A', 'B']),
            _ => true,
        };
        if !is_marked || !is_hex(digits, width) {
            return false;
        }
        rest = after;
    }
    rest.is_empty()
}

fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    !text.is_empty()
        && text.len().is_multiple_of(4)
        && text.len() - digits.len() <= 2
        && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/')
}

/// Looser than RFC 3339: any character may start the fraction, and any offset passes.
fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['t', 'T']);
    let (date, rest) = (parts.next().unwrap_or(""), parts.next().unwrap_or(""));
    let Some((clock, rest)) = rest.split_at_checked(8) else { return false };
    let is_zone = |zone: &str| match zone.strip_prefix(['+', '-']) {
        Some(offset) => time::fields(offset, ':', [2..=2, 2..=2]).is_some(),
        None => zone.eq_ignore_ascii_case("z"),
    };
    let (fraction, zone) = split_digits(&rest[rest.ceil_char_boundary(1)..]);
    Timestamp::parse_date(date).is_some()
        && matches!(time::fields(clock, ':', [2..=2, 2..=2, 2..=2]), Some([0..24, 0..60, 0..60]))
        && (is_zone(rest) || !fraction.is_empty() && is_zone(zone))
}

/// The bits in an address whose parts may have leading zeros.
fn sloppy_width(text: &str) -> Option<u32> {
    let trimmed = |part: &str| {
        let digits = part.trim_end_matches([':', '.']).len();
        let zeros = part.bytes().take(digits.saturating_sub(1)).take_while(|b| *b == b'0').count();
        part[zeros..].to_owned()
    };
    let plain: String = text.split_inclusive([':', '.']).map(trimmed).collect();
    plain.parse::<Ipv4Addr>().map(|_| 32).or(plain.parse::<Ipv6Addr>().map(|_| 128)).ok()
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        text.split(separator).all(|group| is_hex(group, width))
            && [12, 16, 40].contains(&(text.split(separator).count() * width))
    })
}

/// Letters and symbols of any script count. A lone label may have a dash only in second place.
fn is_hostname(text: &str) -> bool {
    let is_plain = |c: char| match c {
        '\0'..='\x7f' => c.is_ascii_alphanumeric() || "$+<=>^`|~".contains(c),
        _ => matches(r"[\pL\pS]", c.encode_utf8(&mut [0; 4])),
    };
    if text.len() > 255 || text.split('.').any(|label| label.is_empty() || label.len() > 63) {
        return false;
    }
    let Some((labels, top)) = text.rsplit_once('.') else {
        return text.chars().enumerate().all(|(at, c)| is_plain(c) || (at, c) == (1, '-'));
    };
    let is_label = |label: &str| {
        label.trim_matches('-') == label && label.chars().all(|c| c == '-' || is_plain(c))
    };
    labels.split('.').all(is_label)
        && top.chars().count() > 1
        && top.chars().all(char::is_alphabetic)
}

/// An RFC 5322 mailbox, alone or as the only one in a group.
fn is_email(text: &str) -> bool {
    let character = r#"[^\x00-\x20\x7f()<>\[\]:;@\\,".]"#;
    let dotted = format!(r"{character}+(\.{character}+)*");
    let (quoted, comment) = (r#""([^"\\\n]|\\.)+""#, r"(\([^\n]*\))");
    let address = format!(r"[ \t]*({dotted}|{quoted})@[ \t]*({dotted}|\[[0-9a-fA-F:.]+\])");
    let phrase = format!(r#"({character}|[. \t]|{quoted}|""|{comment})*"#);
    let mailbox = format!(r"({address}|{phrase}<{address}>)[ \t]*{comment}?[ \t]*");
    matches(&format!(r"^({mailbox}|{phrase}:{mailbox};[ \t]*)$"), text)
}

fn is_isbn(text: &str, length: usize) -> bool {
    let symbols = text.chars().filter(|c| *c != '-' && !c.is_ascii_whitespace()).enumerate();
    let weighted = symbols.map(|(at, c)| match length {
        10 => c.to_digit(10).or((at == 9 && c == 'X').then_some(10)).map(|d| d * (at as u32 + 1)),
        _ => c.to_digit(10).map(|digit| digit * [1, 3][at % 2]),
    });
    let terms: Vec<u32> = weighted.take(length + 1).collect::<Option<_>>().unwrap_or_default();
    terms.len() == length && terms.iter().sum::<u32>() % if length == 10 { 11 } else { 10 } == 0
}

fn is_card(text: &str) -> bool {
    /// The first digits and the length of each issuer's numbers.
    const ISSUERS: [(&str, usize); 4] = [
        ("4", 13),
        ("300 301 302 303 304 305 36 38", 14),
        ("34 37 1800 2131", 15),
        ("4 35 51 52 53 54 55 65 6011", 16),
    ];
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let luhn = digits.bytes().rev().enumerate().map(|(at, digit)| {
        let term = u32::from(digit - b'0') << (at % 2);
        term / 10 + term % 10
    });
    let is_issued = ISSUERS.iter().any(|(starts, length)| {
        digits.len() == *length && starts.split(' ').any(|start| digits.starts_with(start))
    });
    is_issued && luhn.sum::<u32>() % 10 == 0
}
