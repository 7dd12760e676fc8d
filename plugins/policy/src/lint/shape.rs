//! The fields of the three kinds, as their CRDs define them.

use Shape::{Any, Boolean, Integer, IntegerOrText, List, Map, OneOf, Record, Required, Text};
use vetbox_manifest::{Field, quote};
use vetbox_sdk::suggest;

use super::{Gravity, Problems};
use crate::policy::rules_key;

#[derive(Clone, Copy)]
enum Shape<'a> {
    Any,
    Text,
    Integer,
    IntegerOrText,
    Boolean,
    /// One of these space-separated words.
    OneOf(&'a str),
    List(&'a Shape<'a>),
    Map(&'a Shape<'a>),
    Record(&'a [(&'a str, Shape<'a>)]),
    Required(&'a Shape<'a>),
}

const NAME: Shape = Required(&Text);
const TEXTS: Shape = List(&Text);
const TEXT_MAP: Shape = Map(&Text);
const OPERATION: Shape = Required(&OneOf("add replace remove"));
const LABEL_SELECTOR: Shape = Record(&[
    ("matchLabels", TEXT_MAP),
    ("matchExpressions", List(&Record(&[("key", NAME), ("operator", NAME), ("values", TEXTS)]))),
]);
const FIELD_SELECTOR: Shape = Record(&[
    ("matchFields", TEXT_MAP),
    ("matchExpressions", List(&Record(&[("field", NAME), ("operator", NAME), ("value", TEXTS)]))),
]);
const SELECTOR: Shape = Record(&[
    ("apiVersion", NAME),
    ("kind", NAME),
    ("namespace", Text),
    ("name", Text),
    ("labelSelector", LABEL_SELECTOR),
    ("fieldSelector", FIELD_SELECTOR),
]);
const HTTP_AUTH: Shape = Record(&[
    ("staticToken", Text),
    ("username", Text),
    ("password", Text),
    ("authUrl", Text),
    ("expireDuration", Text),
    ("token", Text),
    ("expireAt", Text),
]);
const HTTP: Shape = Record(&[
    ("url", NAME),
    ("method", OneOf("GET POST")),
    ("header", TEXT_MAP),
    ("params", TEXT_MAP),
    ("body", Any),
    ("auth", HTTP_AUTH),
]);
const REFERENCE: Shape = Record(&[
    ("from", Required(&OneOf("current old k8s owner http"))),
    ("path", Text),
    ("k8s", SELECTOR),
    ("http", HTTP),
]);
const CONSTANT: Shape = Record(&[
    ("string", Text),
    ("integer", Integer),
    ("float", Text),
    ("boolean", Boolean),
    ("stringSlice", TEXTS),
    ("integerSlice", List(&Integer)),
    ("floatSlice", TEXTS),
    ("stringMap", TEXT_MAP),
]);
const VALUE_PROCESS: Shape = Record(&[
    ("operation", Required(&OneOf("+ - * /"))),
    ("operationWith", Required(&IntegerOrText)),
]);
const CONDITION: Shape = Record(&[
    ("cond", Required(&OneOf("Equal NotEqual Exist NotExist In NotIn Gt Gte Lt Lte Regex"))),
    ("affectMode", OneOf("reject allow")),
    ("message", Text),
    ("dataRef", Required(&REFERENCE)),
    ("value", CONSTANT),
    ("valueRef", REFERENCE),
    ("valueProcess", VALUE_PROCESS),
]);
const VALIDATE_RULE: Shape = Record(&[
    ("targetOperations", TEXTS),
    (
        "template",
        Record(&[("type", Required(&OneOf("condition"))), ("condition", Required(&CONDITION))]),
    ),
    ("cue", Text),
    ("renderedCue", Text),
]);
const RESOURCES: Shape =
    Record(&[("limits", Map(&IntegerOrText)), ("requests", Map(&IntegerOrText))]);
const TOLERATIONS: Shape = List(&Record(&[
    ("key", Text),
    ("operator", Text),
    ("value", Text),
    ("effect", Text),
    ("tolerationSeconds", Integer),
]));
const REQUIRED_TERMS: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED_TERMS: (&str, Shape) =
    ("preferredDuringSchedulingIgnoredDuringExecution", List(&Map(&Any)));
const NODE_TERMS: Shape = Record(&[("nodeSelectorTerms", Required(&List(&Map(&Any))))]);
const POD_AFFINITY: Shape = Record(&[(REQUIRED_TERMS, List(&Map(&Any))), PREFERRED_TERMS]);
const AFFINITY: Shape = Record(&[
    ("nodeAffinity", Record(&[(REQUIRED_TERMS, NODE_TERMS), PREFERRED_TERMS])),
    ("podAffinity", POD_AFFINITY),
    ("podAntiAffinity", POD_AFFINITY),
]);
const OVERRIDE_TEMPLATE: Shape = Record(&[
    (
        "type",
        Required(&OneOf("annotations labels resources resourcesOversell tolerations affinity")),
    ),
    ("operation", OPERATION),
    ("path", Text),
    ("value", CONSTANT),
    ("valueRef", REFERENCE),
    ("resources", RESOURCES),
    (
        "resourcesOversell",
        Record(&[("cpuFactor", Text), ("memoryFactor", Text), ("diskFactor", Text)]),
    ),
    ("tolerations", TOLERATIONS),
    ("affinity", AFFINITY),
]);
const ORIGIN_TYPES: &str = "annotations labels nodeSelector hostNetwork schedulerName \
    resourceRequirements resourceOversell affinity tolerations topologySpreadConstraints";
const ORIGIN: Shape = Record(&[
    ("type", Required(&OneOf(ORIGIN_TYPES))),
    ("operation", OneOf("add replace remove")),
    ("replace", Boolean),
    ("containerCount", Integer),
    ("annotations", TEXT_MAP),
    ("labels", TEXT_MAP),
    ("nodeSelector", TEXT_MAP),
    ("hostNetwork", Boolean),
    ("schedulerName", Text),
    ("resourceRequirements", RESOURCES),
    ("resourcesOversell", Map(&TEXT_MAP)),
    ("affinity", AFFINITY),
    ("tolerations", TOLERATIONS),
    ("topologySpreadConstraints", List(&Map(&Any))),
]);
const OVERRIDERS: Shape = Record(&[
    ("plaintext", List(&Record(&[("op", OPERATION), ("path", NAME), ("value", Any)]))),
    ("template", OVERRIDE_TEMPLATE),
    ("origin", List(&ORIGIN)),
    ("cue", Text),
    ("renderedCue", Text),
]);
const OVERRIDE_RULE: Shape =
    Record(&[("targetOperations", TEXTS), ("overriders", Required(&OVERRIDERS))]);

/// Checks everything but the rules.
pub fn check_policy(root: &Field, out: &mut Problems) {
    const KIND: Shape = OneOf("ClusterValidatePolicy ClusterOverridePolicy OverridePolicy");
    let (before, kind) = (out.found.len(), root.field("kind"));
    check(&kind, KIND, out);
    if out.found.len() > before {
        return;
    }
    let spec =
        [("resourceSelectors", List(&SELECTOR)), (rules_key(kind.text()), Required(&List(&Any)))];
    let spec = Record(&spec);
    let fields = [
        ("apiVersion", OneOf("policy.kcloudlabs.io/v1alpha1")),
        ("kind", Any),
        ("metadata", Map(&Any)),
        ("spec", Required(&spec)),
    ];
    check(root, Record(&fields), out);
}

pub fn check_rule(rule: &Field, validates: bool, out: &mut Problems) {
    check(rule, Required(if validates { &VALIDATE_RULE } else { &OVERRIDE_RULE }), out);
}

/// Reports a word that is not one of the space-separated `words`, and says whether it is one.
pub fn check_word(field: &Field, words: &str, gravity: Gravity, out: &mut Problems) -> bool {
    let known = words.split(' ').any(|word| word == field.text());
    if !known {
        let help = suggest::did_you_mean(field.text(), words.split(' '))
            .unwrap_or_else(|| format!("use '{}'", words.replace(' ', "' or '")));
        out.add(gravity, field, &format!("cannot be {}", quote(field.text())), &help);
    }
    known
}

fn check(field: &Field, shape: Shape, out: &mut Problems) {
    let is_text = field.as_str().is_some();
    let (fits, expected) = match shape {
        Required(inner) => {
            if out.require(field, "add it") {
                check(field, *inner, out);
            }
            return;
        }
        Any => return,
        // The API server drops a null field.
        _ if field.is_null() => return,
        Text | OneOf(_) => (is_text, "a string"),
        Integer => (field.as_i64().is_some(), "an integer"),
        IntegerOrText => (is_text || field.as_i64().is_some(), "an integer or a string"),
        Boolean => (field.as_bool().is_some(), "a boolean"),
        List(_) => (field.is_list(), "a list"),
        Map(_) | Record(_) => (field.is_map(), "a mapping"),
    };
    if !fits {
        let needs_quotes = expected.ends_with("string") && !field.is_map() && !field.is_list();
        let help = if needs_quotes { "put it in quotes" } else { "change its type" };
        let problem = format!("must be {expected}, not {}", field.type_name());
        return out.add(Gravity::Invalid, field, &problem, help);
    }
    match shape {
        OneOf(words) => _ = check_word(field, words, Gravity::Invalid, out),
        List(item) => field.each().for_each(|field| check(&field, *item, out)),
        Map(value) => field.each_keyed().for_each(|field| check(&field, *value, out)),
        Record(fields) => check_record(field, fields, out),
        _ => {}
    }
}

fn check_record(record: &Field, fields: &[(&str, Shape)], out: &mut Problems) {
    let names = || fields.iter().map(|(name, _)| *name);
    for entry in record.entries().iter().filter(|entry| names().all(|name| entry.key != name)) {
        let help = suggest::did_you_mean(&entry.key, names());
        let help = help.as_deref().unwrap_or("remove it");
        out.add_at(entry.key_span, Gravity::Invalid, &record.property(entry), "is unknown", help);
    }
    for (name, shape) in fields {
        check(&record.field(name), *shape, out);
    }
}
