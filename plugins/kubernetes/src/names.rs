//! The spellings that Kubernetes allows for names, keys and label values.

/// One kind of name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Name {
    /// Most objects, and custom resources.
    Subdomain,
    /// Namespaces, containers and volumes.
    DnsLabel,
    /// Services, and the names in a CRD: a DNS label that starts with a letter.
    ServiceLabel,
    /// RBAC objects, and all others without a rule of their own.
    PathSegment,
    /// Label keys, finalizers and resource names.
    Qualified,
    /// A qualified name in any letter case.
    AnnotationKey,
    LabelValue,
    /// The keys of ConfigMaps and Secrets.
    DataKey,
    Port,
    EnvVar,
    HttpHeader,
    /// The name of a controller, such as `example.com/ingress`.
    DomainPath,
}

impl Name {
    pub fn allows(self, text: &str) -> bool {
        let bytes = text.as_bytes();
        match self {
            Self::Subdomain => is_subdomain(bytes, is_lower),
            Self::DnsLabel => bytes.len() <= 63 && is_word(bytes, is_lower, b"-"),
            Self::ServiceLabel => Self::DnsLabel.allows(text) && bytes[0].is_ascii_lowercase(),
            Self::PathSegment => !matches!(text, "." | "..") && !text.contains(['/', '%']),
            Self::Qualified => is_qualified(bytes, is_lower),
            Self::AnnotationKey => is_qualified(bytes, is_alphanumeric),
            Self::LabelValue => bytes.is_empty() || is_label_word(bytes),
            Self::DataKey => {
                bytes.len() <= 253
                    && is_made_of(bytes, b"-_.")
                    && text != "."
                    && !text.starts_with("..")
            }
            Self::Port => {
                bytes.len() <= 15
                    && is_word(bytes, is_lower, b"-")
                    && bytes.iter().any(u8::is_ascii_lowercase)
                    && !bytes.windows(2).any(|pair| pair == b"--")
            }
            Self::EnvVar => {
                !bytes.is_empty() && bytes.iter().all(|b| matches!(b, b' '..=b'~') && *b != b'=')
            }
            Self::HttpHeader => is_made_of(bytes, b"-"),
            Self::DomainPath => text.split_once('/').is_some_and(|(domain, path)| {
                Self::Subdomain.allows(domain) && is_made_of(path.as_bytes(), b"/-._~%!$&'()*+,;=:")
            }),
        }
    }

    /// Whether a name may start like this. The server masks a final dash and the character before it.
    pub fn allows_prefix(self, prefix: &str) -> bool {
        match prefix.strip_suffix('-').filter(|stem| !stem.is_empty()) {
            _ if self == Self::PathSegment => !prefix.contains(['/', '%']),
            Some(stem) => {
                self.allows(&format!("{}a", &stem[..stem.floor_char_boundary(stem.len() - 1)]))
            }
            None => self.allows(prefix),
        }
    }

    /// What such a name is called, and its rule as a remedy.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::Subdomain => (
                "DNS name",
                "use at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at both ends of each part",
            ),
            Self::DnsLabel => (
                "DNS label",
                "use at most 63 lower-case letters, digits and '-', with a letter or digit at both ends",
            ),
            Self::ServiceLabel => (
                "DNS label",
                "use at most 63 lower-case letters, digits and '-'; start with a letter, and end with a letter or digit",
            ),
            Self::PathSegment => ("name", "use no '/' or '%', and neither '.' nor '..'"),
            Self::Qualified | Self::AnnotationKey => (
                "qualified name",
                "after an optional DNS name and '/', use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at both ends",
            ),
            Self::LabelValue => (
                "label value",
                "use at most 63 letters, digits, '-', '_' and '.', with a letter or digit at both ends",
            ),
            Self::DataKey => (
                "data key",
                "use at most 253 letters, digits, '-', '_' and '.', and do not start with '..'",
            ),
            Self::Port => (
                "port name",
                "use at most 15 lower-case letters, digits and single inner '-', with at least one letter; a port number takes no quotes",
            ),
            Self::EnvVar => ("variable name", "use printable ASCII characters other than '='"),
            Self::DomainPath => {
                ("controller name", "write a domain and a path, like 'example.com/controller'")
            }
            Self::HttpHeader => ("header name", "use letters, digits and '-'"),
        }
    }
}

fn is_lower(byte: u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

fn is_alphanumeric(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
}

fn is_made_of(bytes: &[u8], signs: &[u8]) -> bool {
    !bytes.is_empty()
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || signs.contains(byte))
}

/// Whether `bytes` has `plain` characters at both ends, and otherwise only those and `inner` ones.
#[inline]
fn is_word(bytes: &[u8], plain: impl Fn(u8) -> bool, inner: &[u8]) -> bool {
    bytes.first().zip(bytes.last()).is_some_and(|(first, last)| plain(*first) && plain(*last))
        && bytes.iter().all(|byte| plain(*byte) || inner.iter().any(|sign| sign == byte))
}

fn is_label_word(bytes: &[u8]) -> bool {
    bytes.len() <= 63 && is_word(bytes, is_alphanumeric, b"-_.")
}

fn is_subdomain(bytes: &[u8], plain: impl Fn(u8) -> bool + Copy) -> bool {
    bytes.len() <= 253 && bytes.split(|byte| *byte == b'.').all(|part| is_word(part, plain, b"-"))
}

fn is_qualified(bytes: &[u8], plain: impl Fn(u8) -> bool + Copy) -> bool {
    match bytes.iter().position(|byte| *byte == b'/') {
        Some(slash) => is_subdomain(&bytes[..slash], plain) && is_label_word(&bytes[slash + 1..]),
        None => is_label_word(bytes),
    }
}
