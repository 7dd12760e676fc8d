//! The stable code of every finding. The manifest of the `seclang` plugin explains them.

use vetbox_sdk::Severity;

/// A kind of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code {
    /// The stable name.
    pub name: &'static str,
    /// The one severity that it has.
    pub severity: Severity,
}

macro_rules! codes {
    ($($severity:ident { $($constant:ident = $name:literal,)* })*) => {
        $($(
            pub const $constant: Code =
                Code { name: concat!("seclang/", $name), severity: Severity::$severity };
        )*)*

        /// Every code that the checker gives.
        pub const CODES: &[Code] = &[$($($constant,)*)*];
    };
}

codes! {
    Error {
        CACHE_CLASH = "cache-clash",
        DISRUPTIVE_IN_CHAIN = "disruptive-in-chain",
        DUPLICATE_ID = "duplicate-id",
        INVALID_ACTION = "invalid-action",
        INVALID_ARGUMENT = "invalid-argument",
        INVALID_DEFAULT_ACTION = "invalid-default-action",
        INVALID_ID_LIST = "invalid-id-list",
        INVALID_INCLUDE = "invalid-include",
        INVALID_MACRO = "invalid-macro",
        INVALID_REGEX = "invalid-regex",
        INVALID_SCHEMA = "invalid-schema",
        INVALID_SELECTOR = "invalid-selector",
        INVALID_SETTING = "invalid-setting",
        MISSING_FILE = "missing-file",
        REMOVE_BY_MESSAGE = "remove-by-message",
        SYNTAX = "syntax",
        TOO_LARGE = "too-large",
        UNKNOWN_ACTION = "unknown-action",
        UNKNOWN_DATASET = "unknown-dataset",
        UNKNOWN_DIRECTIVE = "unknown-directive",
        UNKNOWN_OPERATOR = "unknown-operator",
        UNKNOWN_RULE = "unknown-rule",
        UNKNOWN_TRANSFORMATION = "unknown-transformation",
        UNKNOWN_VARIABLE = "unknown-variable",
    }
    Warning {
        CONTROL_CHARACTER = "control-character",
        DANGLING_CHAIN = "dangling-chain",
        DROPPED_TEXT = "dropped-text",
        EARLY_REMOVAL = "early-removal",
        ENGINE_OVERRIDDEN = "engine-overridden",
        FORGOTTEN_OPERATOR = "forgotten-operator",
        IGNORED_DIRECTIVE = "ignored-directive",
        IGNORED_ERRORS = "ignored-errors",
        IGNORED_IDS = "ignored-ids",
        INEFFECTIVE_CTL = "ineffective-ctl",
        INVALID_ADDRESS = "invalid-address",
        LATENT_FAULT = "latent-fault",
        NOT_A_NUMBER = "not-a-number",
        REDEFINED_DATASET = "redefined-dataset",
        UNCLOSED_QUOTE = "unclosed-quote",
        UNKNOWN_MARKER = "unknown-marker",
    }
}
