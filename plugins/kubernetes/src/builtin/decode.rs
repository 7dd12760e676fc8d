//! Strict decoding: unknown fields, and values of the wrong type.

use vetbox_manifest::{Field, Object, Quantity, Value, decode_base64, quote};
use vetbox_sdk::suggest::did_you_mean;

use super::schema::{Kind, Shape, Type};
use super::table::{APIEXTENSIONS_V1_JSON_SCHEMA_PROPS, META_V1_OBJECT_META};
use crate::codes;
use crate::findings::Findings;

/// Checks an object against its schema, and says whether it fits.
pub fn decode(kind: &Kind, object: &Object, findings: &mut Findings) -> bool {
    let before = findings.errors();
    let mut decoder = Decoder { findings, strict: true, in_list: object.in_list, outer: None };
    decoder.fields(&object.field(), kind.shape);
    findings.errors() == before
}

/// Checks a `metadata` field against the schema that all kinds share, and says whether it fits.
pub fn decode_metadata(metadata: &Field, findings: &mut Findings) -> bool {
    let before = findings.errors();
    let mut decoder = Decoder { findings, strict: true, in_list: false, outer: None };
    decoder.value(metadata, Type::Struct(&META_V1_OBJECT_META));
    findings.errors() == before
}

struct Decoder<'a, 'f> {
    findings: &'a mut Findings<'f>,
    /// Whether unknown fields count. Below a CRD's `items` or `additionalProperties` they do not.
    strict: bool,
    in_list: bool,
    /// The struct around the one being read, for telling a misplaced field from a misspelt one.
    outer: Option<&'static Shape>,
}

impl Decoder<'_, '_> {
    fn value(&mut self, field: &Field, of: Type) {
        match (of, &field.value) {
            (Type::Text | Type::IntOrString, Value::String(_))
            | (_, Value::Null)
            | (Type::Any, _)
            | (Type::Bool | Type::SchemaOrBool, Value::Bool(_))
            | (Type::Int64 | Type::Float, Value::Int(_))
            | (Type::Float, Value::Float(_)) => {}
            (Type::Int32 | Type::IntOrString, Value::Int(value)) => {
                if i32::try_from(*value).is_err() {
                    self.findings.invalid(field, "must fit in 32 bits");
                }
            }
            (Type::Struct(shape), Value::Map(_)) => self.fields(field, shape),
            (Type::List(of), Value::List(_)) => {
                field.each().for_each(|item| self.member(&item, *of))
            }
            (Type::Map(of), Value::Map(_)) => {
                field.each_keyed().for_each(|entry| self.member(&entry, *of))
            }
            _ => self.rare_value(field, of),
        }
    }

    /// An item of a list, or an entry of a mapping.
    #[inline]
    fn member(&mut self, field: &Field, of: Type) {
        if self.in_list && field.is_null() {
            self.findings.missing(field).help(IN_LIST);
        }
        self.value(field, of);
    }

    fn rare_value(&mut self, field: &Field, of: Type) {
        match (of, &field.value) {
            (Type::Quantity, Value::String(_) | Value::Int(_) | Value::Float(_)) => {
                self.quantity(field)
            }
            (Type::Bytes, Value::String(text)) => {
                if decode_base64(text).is_none() {
                    let help = match self.findings.is_secret() {
                        true => "encode it with 'base64 -w0', or put plain text under 'stringData'",
                        false => "encode it with 'base64 -w0'",
                    };
                    self.findings
                        .error(field, codes::INVALID_VALUE, "is not valid base64")
                        .help(help);
                }
            }
            // Go also fills a byte string from a list of numbers.
            (Type::Bytes, Value::List(items))
                if items
                    .iter()
                    .all(|item| item.is_null() || matches!(item.as_i64(), Some(0..=255))) => {}
            (Type::Time | Type::MicroTime, Value::String(text)) => {
                let micro = matches!(of, Type::MicroTime);
                if !is_timestamp(text, micro) {
                    let fraction = if micro { ".000000" } else { "" };
                    self.findings.invalid(
                        field,
                        &format!("must be a time like '2030-01-02T15:04:05{fraction}Z'"),
                    );
                }
            }
            (Type::SchemaOrBool | Type::SchemaOrList, Value::Map(_)) => self.lenient_schema(field),
            (Type::SchemaOrList, _) => field.each().for_each(|item| self.lenient_schema(&item)),
            _ => self.wrong_type(field, of),
        }
    }

    fn lenient_schema(&mut self, field: &Field) {
        let strict = std::mem::replace(&mut self.strict, false);
        let in_list = std::mem::replace(&mut self.in_list, false);
        self.value(field, Type::Struct(&APIEXTENSIONS_V1_JSON_SCHEMA_PROPS));
        (self.strict, self.in_list) = (strict, in_list);
    }

    fn fields(&mut self, field: &Field, shape: &'static Shape) {
        let outer = self.outer.replace(shape);
        for entry in field.entries() {
            match shape.member(entry.key.as_bytes()) {
                Some(member) => self.value(&field.property(entry), member.of),
                None if self.strict => self.unknown_field(&field.property(entry), shape, outer),
                None => {}
            }
        }
        self.outer = outer;
        if self.in_list {
            for member in shape.members.iter().filter(|m| m.required && field[m.name].is_null()) {
                self.findings.missing(&field.field(member.name)).help(IN_LIST);
            }
        }
    }

    #[cold]
    fn unknown_field(&mut self, field: &Field, shape: &Shape, outer: Option<&Shape>) {
        // The report drops findings beyond its limit, so a search for their remedy would be wasted.
        if self.findings.errors() >= vetbox_sdk::MAX_FINDINGS_PER_FILE {
            self.findings.key_error(field, codes::UNKNOWN_FIELD, "unknown field");
            return;
        }
        let key = field.key();
        let has_key = |shape: &Shape| shape.member(key.as_bytes()).is_some();
        let holder = shape.members.iter().find(|member| match member.of {
            Type::Struct(inner) | Type::List(&Type::Struct(inner)) => has_key(inner),
            _ => false,
        });
        let help = did_you_mean(key, shape.members.iter().map(|member| member.name))
            .or_else(|| {
                outer
                    .filter(|outer| has_key(outer))
                    .map(|_| "it belongs one level further out".to_owned())
            })
            .or_else(|| holder.map(|member| format!("it may belong under '{}'", member.name)));
        self.findings.key_error(field, codes::UNKNOWN_FIELD, "unknown field").maybe_help(help);
    }

    fn quantity(&mut self, field: &Field) {
        if Quantity::from_node(field).is_some() {
            return;
        }
        let text = field.text();
        let number = text.trim_end_matches(|c: char| c.is_alphabetic() || c == ' ');
        let unit = text[number.len()..].trim_start().chars().next().map(|c| c.to_ascii_uppercase());
        let guess = unit
            .map(|unit| format!("{number}{unit}i"))
            .filter(|guess| !number.is_empty() && Quantity::parse(guess).is_some());
        let message = format!("{} is not a quantity", self.findings.show(field));
        self.findings.error(field, codes::INVALID_QUANTITY, message).help(match guess {
            Some(guess) if field.key() != "cpu" => format!("did you mean {}?", quote(&guess)),
            _ => "write a number with an optional suffix, such as '500m', '2' or '1Gi'".to_owned(),
        });
    }

    #[cold]
    fn wrong_type(&mut self, field: &Field, of: Type) {
        let expected = match of {
            Type::Text | Type::Time | Type::MicroTime | Type::Any => "a string",
            Type::Bytes => "a base64 string",
            Type::Bool => "a boolean",
            Type::Int32 | Type::Int64 => "an integer",
            Type::Float => "a number",
            Type::Quantity => "a quantity",
            Type::IntOrString => "an integer or a string",
            Type::SchemaOrBool => "a schema or a boolean",
            Type::List(_) => "a list",
            Type::Map(_) | Type::Struct(_) | Type::SchemaOrList => "a mapping",
        };
        let source = self.findings.source(field);
        let is_scalar = !field.is_list() && !field.is_map();
        let help = match (of, &field.value) {
            (Type::Text | Type::Bytes, _) if is_scalar => Some("put it in quotes"),
            (Type::Int32 | Type::Int64, Value::String(text)) if text.parse::<i64>().is_ok() => {
                Some("remove the quotes")
            }
            (Type::Bool, Value::String(_)) => Some("write true or false, without quotes"),
            (Type::List(_), _) => Some("start each item with '- '"),
            (Type::Map(_) | Type::Struct(_), Value::List(_)) => {
                Some("write 'key: value' lines, without '- '")
            }
            (Type::Map(_) | Type::Struct(_), Value::String(_)) => {
                Some("write 'key: value', with a space after the colon")
            }
            _ => None,
        };
        let found = match field.type_name() {
            name if is_scalar && !source.is_empty() && !self.findings.is_secret() => {
                format!("{} is {name}", quote(field.as_str().unwrap_or(source)))
            }
            name => format!("is {name}"),
        };
        let message = format!("must be {expected}, but {found}");
        self.findings.error(field, codes::WRONG_TYPE, message).maybe_help(help.map(String::from));
    }
}

const IN_LIST: &str = "kubectl holds the items of a list to the OpenAPI schema";

/// Whether Go reads `text` as RFC 3339. With `micro`, it needs exactly six digits of fraction.
fn is_timestamp(text: &str, micro: bool) -> bool {
    fn numbers<const N: usize>(
        text: &str,
        separator: char,
        widths: [usize; N],
    ) -> Option<[u32; N]> {
        let mut parts = text.split(separator);
        let mut values = [0; N];
        for (value, width) in values.iter_mut().zip(widths) {
            let part = parts.next().filter(|part| part.len() == width && !part.starts_with('+'))?;
            *value = part.parse().ok()?;
        }
        parts.next().is_none().then_some(values)
    }
    let parse = || {
        let (date, rest) = text.split_once('T')?;
        let (time, zone) = rest.split_at(rest.find(['Z', '+', '-'])?);
        let (clock, fraction) =
            time.split_once(['.', ',']).map_or((time, None), |(c, f)| (c, Some(f)));
        let [year, month, day] = numbers(date, '-', [4, 2, 2])?;
        let [hour, minute, second] =
            numbers(clock, ':', [2, 2, 2]).or(numbers(clock, ':', [1, 2, 2]))?;
        let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let days = [31, 28 + u32::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        let offset = || numbers(&zone[1..], ':', [2, 2]).is_some_and(|[h, m]| h <= 24 && m <= 60);
        let valid = (1..=*days.get(month.checked_sub(1)? as usize)?).contains(&day)
            && (hour < 24 && minute < 60 && second < 60)
            && fraction.is_none_or(|digits| {
                !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit())
            })
            && (!micro || fraction.is_some_and(|digits| digits.len() == 6))
            && if zone.starts_with('Z') { zone == "Z" } else { offset() };
        Some(valid)
    };
    parse().unwrap_or(false)
}
