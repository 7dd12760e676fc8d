//! The plugin's own rules. `plugin.toml` explains each.

use vetbox_sdk::Severity;

/// A kind of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    InvalidValue,
    HaproxyRejects,
    MissingRequirement,
    Conflict,
    MixedDialects,
    NotPermitted,
    InvalidSecret,
    SnippetBreaksToml,
    SnippetLimit,
    IgnoredValue,
    DoubtfulValue,
    UnknownAnnotation,
    NoEffect,
    Inactive,
    DependsOnCluster,
    IncompleteSecret,
    SnippetAltered,
}

impl Rule {
    /// The stable code, and the severity that goes with it.
    pub fn describe(self) -> (&'static str, Severity) {
        use Severity::{Error, Warning};
        match self {
            Self::InvalidValue => ("ingress/invalid-value", Error),
            Self::HaproxyRejects => ("ingress/haproxy-rejects", Error),
            Self::MissingRequirement => ("ingress/missing-requirement", Error),
            Self::Conflict => ("ingress/conflict", Error),
            Self::MixedDialects => ("ingress/mixed-dialects", Error),
            Self::NotPermitted => ("ingress/not-permitted", Error),
            Self::InvalidSecret => ("ingress/invalid-secret", Error),
            Self::SnippetBreaksToml => ("ingress/snippet-breaks-toml", Error),
            Self::SnippetLimit => ("ingress/snippet-limit", Error),
            Self::IgnoredValue => ("ingress/ignored-value", Warning),
            Self::DoubtfulValue => ("ingress/doubtful-value", Warning),
            Self::UnknownAnnotation => ("ingress/unknown-annotation", Warning),
            Self::NoEffect => ("ingress/no-effect", Warning),
            Self::Inactive => ("ingress/inactive", Warning),
            Self::DependsOnCluster => ("ingress/depends-on-cluster", Warning),
            Self::IncompleteSecret => ("ingress/incomplete-secret", Warning),
            Self::SnippetAltered => ("ingress/snippet-altered", Warning),
        }
    }
}
