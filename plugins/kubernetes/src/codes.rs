//! The codes of findings. `plugin.toml` explains each.
//!
//! The test `every_code_is_documented` takes all double-quoted text in this file for a code.

pub const SYNTAX: &str = "kubernetes/syntax";
pub const TOO_COMPLEX: &str = "kubernetes/too-complex";
pub const UNRENDERED_TEMPLATE: &str = "kubernetes/unrendered-template";
pub const NOT_AN_OBJECT: &str = "kubernetes/not-an-object";
pub const DUPLICATE_KEY: &str = "kubernetes/duplicate-key";
pub const DROPPED_TEXT: &str = "kubernetes/dropped-text";
pub const UNKNOWN_KIND: &str = "kubernetes/unknown-kind";
pub const REMOVED_API: &str = "kubernetes/removed-api";
pub const DEPRECATED: &str = "kubernetes/deprecated";
pub const UNKNOWN_FIELD: &str = "kubernetes/unknown-field";
pub const WRONG_TYPE: &str = "kubernetes/wrong-type";
pub const INVALID_QUANTITY: &str = "kubernetes/invalid-quantity";
pub const MISSING_FIELD: &str = "kubernetes/missing-field";
pub const INVALID_NAME: &str = "kubernetes/invalid-name";
pub const INVALID_VALUE: &str = "kubernetes/invalid-value";
pub const UNSUPPORTED_VALUE: &str = "kubernetes/unsupported-value";
pub const DUPLICATE_VALUE: &str = "kubernetes/duplicate-value";
pub const UNKNOWN_REFERENCE: &str = "kubernetes/unknown-reference";
pub const SELECTOR_MISMATCH: &str = "kubernetes/selector-mismatch";
pub const CONFLICTING_FIELDS: &str = "kubernetes/conflicting-fields";
pub const IMMUTABLE_FIELD: &str = "kubernetes/immutable-field";
pub const INEFFECTIVE_VALUE: &str = "kubernetes/ineffective-value";

// Custom resources and admission policies.
pub const UNSERVED_VERSION: &str = "kubernetes/unserved-version";
pub const UNQUALIFIED_FINALIZER: &str = "kubernetes/unqualified-finalizer";
pub const FAILED_RULE: &str = "kubernetes/failed-rule";
pub const RATCHETED_RULE: &str = "kubernetes/ratcheted-rule";
pub const RULE_ERROR: &str = "kubernetes/rule-error";
pub const UNCHECKED: &str = "kubernetes/unchecked";
pub const NOT_STRUCTURAL: &str = "kubernetes/not-structural";
pub const INVALID_EXPRESSION: &str = "kubernetes/invalid-expression";
pub const COSTLY_RULE: &str = "kubernetes/costly-rule";
pub const POLICY_DENIED: &str = "kubernetes/policy-denied";
pub const POLICY_WARNING: &str = "kubernetes/policy-warning";
pub const UNCONVERTED: &str = "kubernetes/unconverted";
