//! Validate rules whose shape is right, but which cannot work.

use vetbox_manifest::Field;

use super::Gravity::{Doubtful, Invalid, UpstreamDiffers};
use super::Problems;
use super::selectors::check_reference;
use crate::condition::{compile, constant};
use crate::number::Number;

pub fn check(rule: &Field, out: &mut Problems) {
    let template = rule.field("template");
    if template.is_set() {
        check_condition(&template.field("condition"), out);
    } else if rule["cue"].text().is_empty() {
        out.add(Doubtful, rule, "checks nothing", "add 'template' or 'cue'");
    }
}

fn check_condition(condition: &Field, out: &mut Problems) {
    let cond = condition["cond"].text();
    let [data, value, value_ref, process] =
        ["dataRef", "value", "valueRef", "valueProcess"].map(|name| condition.field(name));
    check_reference(&data, out);
    if data["from"].text() == "owner" {
        let help = "the webhook reads the owner only in 'valueRef', so swap the operands";
        out.add(Invalid, &data.field("from"), "cannot be 'owner'", help);
    }
    check_unescaped(&condition.field("message"), out);
    if value_ref.is_set() {
        check_reference(&value_ref, out);
    }
    if cond == "Regex" {
        let help = "the shipped CRD refuses it; in a cluster, use raw CUE";
        out.add(
            UpstreamDiffers,
            &condition.field("cond"),
            "is 'Regex', which the webhook lacks",
            help,
        );
    }
    let computes = !matches!(cond, "Exist" | "NotExist" | "In" | "NotIn" | "Regex");
    if process.is_set() && !computes {
        out.add(Doubtful, &process, &format!("is ignored by '{cond}'"), "remove it");
    } else if process.is_set() {
        check_process(&process, out);
    }
    if matches!(cond, "Exist" | "NotExist") {
        for ignored in [value, value_ref].iter().filter(|field| field.is_set()) {
            out.add(Doubtful, ignored, &format!("is ignored by '{cond}'"), "remove it");
        }
    } else if !value_ref.is_set() {
        check_constant(cond, &value, computes && process.is_set(), out);
    } else if matches!(cond, "In" | "NotIn") {
        out.add(
            Invalid,
            &value_ref,
            &format!("cannot be used with '{cond}'"),
            "give the list in 'value'",
        );
    } else if value.is_set() {
        out.add(Doubtful, &value, "is ignored beside 'valueRef'", "keep one of the two");
    }
}

fn check_process(process: &Field, out: &mut Problems) {
    let with = process.field("operationWith");
    match Number::operand(&with) {
        None => out.add(Invalid, &with, "is not a number", "write 2, \"0.5\" or \"50%\""),
        Some(operand) if operand.rough == 0.0 && process["operation"].text() == "/" => {
            out.add(Invalid, &with, "divides by zero", "use another number");
        }
        Some(_) => {}
    }
}

fn check_constant(cond: &str, value: &Field, processed: bool, out: &mut Problems) {
    if value.entries().iter().filter(|entry| !entry.value.is_null()).count() > 1 {
        out.add(Doubtful, value, "has several fields, and only one is used", "keep one");
    }
    let float = value.field("float");
    if float.is_set() && Number::parse(float.text()).is_none() {
        return out.add(Invalid, &float, "is not a number", "write one such as \"1.5\"");
    }
    let constant = constant(value);
    if constant.is_null() {
        out.add(Invalid, value, "is missing", "add 'value' or 'valueRef' to compare with");
    } else if matches!(cond, "In" | "NotIn") {
        if constant.items().is_empty() {
            out.add(Doubtful, value, "lists nothing", "use 'stringSlice' or 'integerSlice'");
        } else if !value["floatSlice"].is_null() {
            let help = "use 'integerSlice', or compare with 'float'";
            out.add(
                Doubtful,
                &value.field("floatSlice"),
                "matches strings only, never numbers",
                help,
            );
        }
    } else if constant.is_list() || constant.is_map() {
        out.add(
            Invalid,
            value,
            &format!("must be a single value for '{cond}'"),
            "for a list, use 'In'",
        );
    } else if cond == "Regex" {
        let compiled = constant.as_str().ok_or("it must be a string".to_owned()).and_then(compile);
        if let Err(error) = compiled {
            out.add(Invalid, value, &format!("is not a pattern: {error}"), "correct it");
        }
    } else if processed && constant.as_f64().is_none() {
        out.add(Invalid, value, "must be a number for 'valueProcess'", "use 'integer' or 'float'");
    } else if constant.as_str().is_some() {
        check_unescaped(&value.field("string"), out);
        if !cond.ends_with("Equal") {
            let help = "mind that '500m' is above '1'";
            out.add(Doubtful, &value.field("string"), "is ordered as text", help);
        }
    }
}

fn check_unescaped(text: &Field, out: &mut Problems) {
    if text.text().contains(['"', '\\', '\n']) {
        let problem =
            "has a quote, backslash or line break, which the webhook pastes into CUE unescaped";
        out.add(UpstreamDiffers, text, problem, "remove it");
    }
}
