//! Decides whether a document compiles as a JSON Schema, without compiling it.
//!
//! The api_gateway plugin uses the `jsonschema` crate, which would make this component several times
//! larger and build its meta-schemas anew in every call. That crate refuses a schema for three
//! reasons, checked here: a keyword's form, a reference that leads nowhere, and a bad pattern.

mod keywords;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fluent_uri::{Uri, UriRef};
use jsonschema_regex::{is_valid_ecma_regex, to_rust_regex};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use vetbox_sdk::suggest;

use self::keywords::{Draft, TYPE_NAMES, kind_of};
use crate::findings::quoted;

/// The address of a document without an `$id`.
const DEFAULT_BASE: &str = "json-schema:///";

/// Parsing a pattern can take a thousand times its size.
const LONGEST_PATTERN: usize = 16 << 10;

/// The first reason why a schema does not compile.
pub struct Fault {
    pub message: String,
    pub help: Option<String>,
}

pub fn check(document: &Value) -> Result<(), Fault> {
    if !document.is_object() && !document.is_boolean() {
        return Err(Fault { message: "it must be an object or a boolean".into(), help: None });
    }
    let root = Subschema {
        value: document,
        draft: Draft::V2020,
        base: DEFAULT_BASE.into(),
        pointer: "#".into(),
    };
    let root = root.entered()?;
    let mut targets = Targets::default();
    targets.by_uri.insert(DEFAULT_BASE.into(), root.clone());
    targets.collect(&root)?;
    targets.check_documents(&root)?;
    targets.check_used_from(root)
}

#[derive(Clone)]
struct Subschema<'v> {
    value: &'v Value,
    draft: Draft,
    /// The URI that its references are relative to.
    base: Rc<str>,
    /// Where it is, for messages.
    pointer: String,
}

impl<'v> Subschema<'v> {
    /// Takes up the schema's own `$schema` and `$id`.
    fn entered(mut self) -> Result<Self, Fault> {
        if let Some(uri) = self.text("$schema") {
            let help = "use draft 4, 6, 7, 2019-09 or 2020-12, or remove '$schema'";
            let unknown = || self.fault("$schema", "names no known draft", Some(help.into()));
            self.draft = Draft::named(uri).ok_or_else(unknown)?;
        }
        if let Some(id) = self.id().filter(|id| !id.starts_with('#')) {
            self.base = self.resolve(self.id_keyword(), id)?.0.into();
        }
        Ok(self)
    }

    fn keywords(&self) -> impl Iterator<Item = (&'v String, &'v Value)> + use<'v> {
        self.value.as_object().into_iter().flatten()
    }

    fn text(&self, keyword: &str) -> Option<&'v str> {
        kind_of(keyword, self.draft).and(self.value.get(keyword)?.as_str())
    }

    fn id_keyword(&self) -> &'static str {
        if self.draft == Draft::V4 { "id" } else { "$id" }
    }

    fn id(&self) -> Option<&'v str> {
        self.text(self.id_keyword()).filter(|_| !self.is_only_reference())
    }

    /// Up to draft 7, whatever stands beside a `$ref` is ignored.
    fn is_only_reference(&self) -> bool {
        self.draft <= Draft::V7 && self.value.get("$ref").is_some()
    }

    fn children(
        &self,
        keyword: &str,
        value: &'v Value,
    ) -> impl Iterator<Item = Result<Self, Fault>> {
        let schemas = kind_of(keyword, self.draft).map(|kind| kind.schemas(value));
        schemas.into_iter().flatten().map(move |(key, value)| {
            let step = key.map(|key| format!("/{key}")).unwrap_or_default();
            let pointer = tail(&format!("{}/{keyword}{step}", self.pointer));
            Self { value, draft: self.draft, base: self.base.clone(), pointer }.entered()
        })
    }

    /// The absolute URI that `reference` names, and its fragment.
    fn resolve<'t>(&self, keyword: &str, reference: &'t str) -> Result<(String, &'t str), Fault> {
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        if address.is_empty() {
            return Ok((self.base.to_string(), fragment));
        }
        let resolved = || {
            let base = Uri::parse(&*self.base).ok()?;
            Some(UriRef::parse(address).ok()?.resolve_against(&base).ok()?.normalize())
        };
        let uri = resolved().ok_or_else(|| self.fault(keyword, "must be a URI", None))?;
        Ok((uri.into_string(), fragment))
    }

    fn check_forms(&self) -> Result<(), Fault> {
        for (keyword, value) in self.keywords() {
            let Some(kind) = kind_of(keyword, self.draft) else { continue };
            if !kind.allows(value, self.draft) {
                let name = value.as_str().filter(|_| keyword == "type");
                let help = name.and_then(|name| suggest::did_you_mean(name, TYPE_NAMES));
                return Err(self.fault(keyword, &format!("must be {}", kind.description()), help));
            }
        }
        for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            let has = |keyword: &str| self.value.get(keyword).is_some();
            if self.draft == Draft::V4 && has(flag) && !has(bound) {
                return Err(self.fault(flag, &format!("needs '{bound}' in draft 4"), None));
            }
        }
        if self.draft <= Draft::V7 { self.check_formats() } else { Ok(()) }
    }

    /// Up to draft 7, the meta-schema's own `format` keywords are enforced.
    fn check_formats(&self) -> Result<(), Fault> {
        for keyword in ["$id", "$ref"].into_iter().filter(|_| self.draft > Draft::V4) {
            if self.text(keyword).is_some_and(|uri| UriRef::parse(uri).is_err()) {
                let help = "percent-encode spaces and other special characters";
                return Err(self.fault(keyword, "must be a URI", Some(help.into())));
            }
        }
        self.check_patterns(|keyword, pattern| {
            self.draft == Draft::V4 && keyword != "pattern" || is_valid_ecma_regex(pattern)
        })
    }

    fn check_patterns(&self, is_valid: impl Fn(&str, &str) -> bool) -> Result<(), Fault> {
        let by_key = self.value.get("patternProperties").and_then(Value::as_object);
        let keys = by_key.into_iter().flat_map(Map::keys).map(|key| ("patternProperties", &**key));
        let own = self.text("pattern").map(|text| ("pattern", text));
        for (keyword, pattern) in own.into_iter().chain(keys) {
            let predicate = if pattern.len() > LONGEST_PATTERN {
                format!("has a pattern of more than {LONGEST_PATTERN} bytes, too many to check")
            } else if is_valid(keyword, pattern) {
                continue;
            } else {
                format!("has {}, which is not a regular expression", quoted(pattern))
            };
            return Err(self.fault(keyword, &predicate, None));
        }
        Ok(())
    }

    fn fault(&self, keyword: &str, predicate: &str, help: Option<String>) -> Fault {
        let place = quoted(&tail(&format!("{}/{keyword}", self.pointer)));
        Fault { message: format!("{place} {predicate}"), help }
    }
}

/// What references can lead to: schemas with an `$id` under `URI`, and anchors under `URI#name`.
#[derive(Default)]
struct Targets<'v> {
    by_uri: BTreeMap<String, Subschema<'v>>,
}

impl<'v> Targets<'v> {
    /// Checks the form of `schema` and all inside it. The JSON parser has bounded their depth.
    fn collect(&mut self, schema: &Subschema<'v>) -> Result<(), Fault> {
        schema.check_forms()?;
        let old_anchor = schema.text(schema.id_keyword()).and_then(|id| id.strip_prefix('#'));
        let anchors = [old_anchor, schema.text("$anchor"), schema.text("$dynamicAnchor")];
        for name in anchors.into_iter().flatten() {
            self.by_uri.insert(format!("{}#{name}", schema.base), schema.clone());
        }
        if schema.id().is_some() {
            self.by_uri.entry(schema.base.to_string()).or_insert_with(|| schema.clone());
        }
        for (keyword, value) in schema.keywords() {
            schema.children(keyword, value).try_for_each(|child| self.collect(&child?))?;
        }
        Ok(())
    }

    /// Checks that no reference needs another document. Those are loaded even if never used.
    fn check_documents(&self, schema: &Subschema<'v>) -> Result<(), Fault> {
        if let Some(reference) = schema.text("$ref").filter(|uri| !uri.starts_with('#')) {
            self.follow(schema, "$ref", reference.split('#').next().unwrap_or_default())?;
        }
        for (keyword, value) in schema.keywords() {
            if !matches!(keyword.as_str(), "then" | "else") || is_applied(keyword, schema.value) {
                schema
                    .children(keyword, value)
                    .try_for_each(|child| self.check_documents(&child?))?;
            }
        }
        Ok(())
    }

    /// Checks references and patterns. A definition that nothing uses is never compiled.
    fn check_used_from(&self, root: Subschema<'v>) -> Result<(), Fault> {
        let mut seen: BTreeSet<*const Value> = BTreeSet::new();
        let mut pending = vec![root];
        while let Some(schema) = pending.pop() {
            if !seen.insert(schema.value) {
                continue;
            }
            for keyword in ["$ref", "$dynamicRef"] {
                if let Some(reference) = schema.text(keyword) {
                    pending.extend(self.follow(&schema, keyword, reference)?);
                }
            }
            if schema.is_only_reference() {
                continue;
            }
            schema.check_patterns(|_, pattern| compiles(pattern))?;
            for (keyword, value) in schema.keywords() {
                if is_applied(keyword, schema.value) {
                    for child in schema.children(keyword, value) {
                        pending.push(child?);
                    }
                }
            }
        }
        Ok(())
    }

    /// The schema that a reference leads to, unless it is one of the built-in meta-schemas.
    fn follow(
        &self,
        from: &Subschema<'v>,
        keyword: &str,
        reference: &str,
    ) -> Result<Option<Subschema<'v>>, Fault> {
        let (uri, fragment) = from.resolve(keyword, reference)?;
        let Some(resource) = self.by_uri.get(&uri) else {
            let help = "the plugin fetches nothing, so copy that schema into '$defs'";
            let is_built_in = Draft::named(&uri).is_some()
                || uri.starts_with("https://json-schema.org/draft/") && uri.contains("/meta/");
            return match is_built_in {
                true => Ok(None),
                false => Err(from.fault(keyword, "leads to another document", Some(help.into()))),
            };
        };
        let target = if fragment.is_empty() || fragment.starts_with('/') {
            let value = resource.value.pointer(&percent_decode_str(fragment).decode_utf8_lossy());
            let pointer = tail(&format!("{}{fragment}", resource.pointer));
            let at = |value: &'v Value| Subschema { value, pointer, ..resource.clone() };
            match value.filter(|value| value.is_object() || value.is_boolean()).map(at) {
                Some(inner) if !fragment.is_empty() => Some(inner.entered()?),
                whole => whole,
            }
        } else {
            self.by_uri.get(&format!("{uri}#{fragment}")).cloned()
        };
        let nowhere =
            format!("leads to {}, where there is no schema", quoted(&format!("#{fragment}")));
        target.map(Some).ok_or_else(|| from.fault(keyword, &nowhere, None))
    }
}

/// Whether the schemas under `keyword` take part in validating against `schema`.
fn is_applied(keyword: &str, schema: &Value) -> bool {
    let has = |keyword: &str| schema.get(keyword).is_some();
    match keyword {
        "$defs" | "definitions" | "contentSchema" => false,
        "then" | "else" => has("if"),
        "if" => has("then") || has("else"),
        "additionalItems" => schema.get("items").is_some_and(Value::is_array),
        _ => true,
    }
}

fn compiles(pattern: &str) -> bool {
    let Ok(translated) = to_rust_regex(pattern) else { return false };
    // Translating has checked the syntax, but not the names of Unicode classes.
    let has_class = pattern.contains("\\p") || pattern.contains("\\P");
    !(has_class
        && matches!(regex_syntax::parse(&translated), Err(regex_syntax::Error::Translate(_))))
}

/// The end of a long pointer, which says most and keeps deep nesting cheap.
fn tail(pointer: &str) -> String {
    match pointer.ceil_char_boundary(pointer.len().saturating_sub(76)) {
        0 => pointer.into(),
        start => format!("…{}", &pointer[start..]),
    }
}
