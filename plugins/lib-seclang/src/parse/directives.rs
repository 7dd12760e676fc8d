//! Every directive that Coraza knows, and what it takes.

use vetbox_sdk::suggest;

use super::edits::Edit;
use super::notes::Notes;
use super::settings::Value;
use crate::code;
use crate::event::Fault;
use crate::program::{Directive, Setting};
use crate::text::{Quoted, either, find_named};

#[derive(Clone, Copy)]
pub enum Kind {
    Statement(Directive),
    Include,
    DefaultAction,
    Dataset,
    Edit(Edit),
    Value(Value),
}

pub const ENGINE_MODES: &[&str] = &["On", "Off", "DetectionOnly"];
pub const AUDIT_MODES: &[&str] = &["On", "Off", "RelevantOnly"];
pub const ON_OFF: &[&str] = &["On", "Off"];

const ANYTHING: Kind = Kind::Value(Value::Anything);
const TEXT: Kind = Kind::Value(Value::Text);
const SWITCH: Kind = Kind::Value(Value::Choice(ON_OFF));
const LIMIT_ACTION: Kind = Kind::Value(Value::Choice(&["Reject", "ProcessPartial"]));
const INTEGER: Kind = Kind::Value(Value::Integer(i64::MIN, i64::MAX));
const POSITIVE: Kind = Kind::Value(Value::Integer(1, i64::MAX));
const MODE: Kind = Kind::Value(Value::FileMode);

/// The commonest come first.
const DIRECTIVES: &[(&str, Kind)] = &[
    ("SecRule", Kind::Statement(Directive::Rule)),
    ("SecAction", Kind::Statement(Directive::Action)),
    ("SecMarker", Kind::Statement(Directive::Marker)),
    ("Include", Kind::Include),
    (
        "SecRuleEngine",
        Kind::Value(Value::Mode(ENGINE_MODES, |mode| Setting::EngineBlocks(mode == "On"))),
    ),
    ("SecRuleRemoveById", Kind::Edit(Edit::RemoveById)),
    ("SecRuleRemoveByMsg", Kind::Edit(Edit::RemoveByMessage)),
    ("SecRuleRemoveByTag", Kind::Edit(Edit::RemoveByTag)),
    ("SecRuleUpdateActionById", Kind::Edit(Edit::ActionsById)),
    ("SecRuleUpdateTargetById", Kind::Edit(Edit::TargetsById)),
    ("SecRuleUpdateTargetByTag", Kind::Edit(Edit::TargetsByTag)),
    ("SecArgumentSeparator", ANYTHING),
    ("SecArgumentsLimit", POSITIVE),
    ("SecAuditEngine", Kind::Value(Value::Choice(AUDIT_MODES))),
    ("SecAuditLog", Kind::Value(Value::AuditTarget)),
    ("SecAuditLogDirMode", MODE),
    ("SecAuditLogFileMode", MODE),
    ("SecAuditLogFormat", Kind::Value(Value::Choice(&["Native", "JSON", "JSONLegacy", "OCSF"]))),
    ("SecAuditLogParts", Kind::Value(Value::AuditParts)),
    ("SecAuditLogRelevantStatus", Kind::Value(Value::Regex)),
    ("SecAuditLogStorageDir", TEXT),
    (
        "SecAuditLogType",
        Kind::Value(Value::Mode(&["Serial", "Concurrent", "HTTPS", "Syslog"], |writer| {
            Setting::AuditByHttps(writer == "HTTPS")
        })),
    ),
    ("SecCollectionTimeout", ANYTHING),
    ("SecComponentSignature", TEXT),
    ("SecConnEngine", ANYTHING),
    ("SecConnReadStateLimit", ANYTHING),
    ("SecConnWriteStateLimit", ANYTHING),
    ("SecCookieFormat", ANYTHING),
    ("SecDataDir", TEXT),
    ("SecDataset", Kind::Dataset),
    ("SecDebugLog", TEXT),
    ("SecDebugLogLevel", Kind::Value(Value::Integer(0, 9))),
    ("SecDefaultAction", Kind::DefaultAction),
    ("SecGsbLookupDb", ANYTHING),
    ("SecHashEngine", ANYTHING),
    ("SecHashKey", ANYTHING),
    ("SecHashMethodPm", ANYTHING),
    ("SecHashMethodRx", ANYTHING),
    ("SecHashParam", ANYTHING),
    ("SecHttpBlKey", ANYTHING),
    (
        "SecIgnoreRuleCompilationErrors",
        Kind::Value(Value::Mode(ON_OFF, |mode| Setting::IgnoreErrors(mode == "On"))),
    ),
    ("SecPcreMatchLimit", ANYTHING),
    ("SecPcreMatchLimitRecursion", ANYTHING),
    ("SecRemoteRules", Kind::Value(Value::Refused)),
    ("SecRemoteRulesFailAction", Kind::Value(Value::Choice(&["Abort", "Warn"]))),
    ("SecRequestBodyAccess", SWITCH),
    ("SecRequestBodyInMemoryLimit", Kind::Value(Value::Bytes(Setting::MemoryLimit))),
    ("SecRequestBodyJsonDepthLimit", POSITIVE),
    ("SecRequestBodyLimit", Kind::Value(Value::Bytes(Setting::RequestLimit))),
    ("SecRequestBodyLimitAction", LIMIT_ACTION),
    ("SecRequestBodyNoFilesLimit", INTEGER),
    ("SecResponseBodyAccess", SWITCH),
    ("SecResponseBodyJsonDepthLimit", POSITIVE),
    ("SecResponseBodyLimit", Kind::Value(Value::Bytes(Setting::ResponseLimit))),
    ("SecResponseBodyLimitAction", LIMIT_ACTION),
    ("SecResponseBodyMimeType", TEXT),
    ("SecResponseBodyMimeTypesClear", Kind::Value(Value::Nothing)),
    ("SecRulePerfTime", ANYTHING),
    (
        "SecRuleScript",
        Kind::Value(Value::Ignored("Coraza runs no scripts; write the check as rules")),
    ),
    ("SecRuleUpdateTargetByMsg", Kind::Value(Value::Ignored("select the rules by id or by tag"))),
    ("SecRxPreFilter", SWITCH),
    ("SecSensorId", TEXT),
    ("SecServerSignature", TEXT),
    ("SecTmpDir", ANYTHING),
    ("SecUnicodeMap", ANYTHING),
    ("SecUploadDir", Kind::Value(Value::UploadFolder)),
    ("SecUploadFileLimit", INTEGER),
    ("SecUploadFileMode", MODE),
    (
        "SecUploadKeepFiles",
        Kind::Value(Value::Mode(AUDIT_MODES, |mode| Setting::KeepUploads(mode != "Off"))),
    ),
    ("SecWebAppId", TEXT),
];

/// These are spelt correctly, so the nearest name would be a wrong suggestion.
const MODSECURITY_ONLY: &[&str] = &[
    "SecAuditLog2",
    "SecCacheTransformations",
    "SecChrootDir",
    "SecContentInjection",
    "SecCookieV0Separator",
    "SecDisableBackendCompression",
    "SecGeoLookupDb",
    "SecGuardianLog",
    "SecInterceptOnError",
    "SecRuleInheritance",
    "SecStatusEngine",
    "SecStreamInBodyInspection",
    "SecStreamOutBodyInspection",
    "SecTmpSaveUploadedFiles",
    "SecUnicodeCodePage",
    "SecUnicodeMapFile",
    "SecXmlExternalEntity",
];

pub fn find(name: &str) -> Option<Kind> {
    find_named(DIRECTIVES, name, |(name, _)| name).map(|&(_, kind)| kind)
}

/// The fault for an unknown name, and the directive that was probably meant.
pub fn unknown(notes: &Notes<'_>, name: &str) -> (Fault, Option<Kind>) {
    let word = name.split(char::is_whitespace).next().unwrap_or(name);
    let (help, meant) = advice(name, word);
    let shown = if meant.is_some() && word != name {
        &name[..name.ceil_char_boundary(word.len() + 1)]
    } else {
        word
    };
    let message = format!("unknown directive {}", Quoted(shown));
    (Fault { help, ..Fault::new(code::UNKNOWN_DIRECTIVE, &notes.range_of(word), message) }, meant)
}

fn advice(name: &str, word: &str) -> (Option<String>, Option<Kind>) {
    let (help, meant) = if let Some(rest) = word.strip_prefix('\u{feff}') {
        ("Coraza does not skip a byte order mark; save the text without one", find(rest))
    } else if let Some(kind) = find(word).filter(|_| word != name) {
        ("only a plain space may follow a directive's name", Some(kind))
    } else if find_named(MODSECURITY_ONLY, word, |name| name).is_some() {
        ("ModSecurity has this directive, but Coraza does not; remove it", None)
    } else if word.eq_ignore_ascii_case("IncludeOptional") {
        ("Coraza has only 'Include'", Some(Kind::Include))
    } else if word.starts_with('<') {
        ("Coraza has none of Apache's sections; remove this line", None)
    } else if word.starts_with('"') || word.contains([':', ',']) {
        (r"if this continues the line before, end that line with '\'", None)
    } else {
        let names = DIRECTIVES.iter().map(|&(name, _)| name);
        let closest = suggest::closest(word, names);
        return (closest.map(|name| format!("did you mean '{name}'?")), closest.and_then(find));
    };
    (Some(help.to_owned()), meant)
}

impl Kind {
    pub fn needs_argument(self) -> bool {
        !matches!(
            self,
            Self::Value(Value::Anything | Value::Nothing | Value::Ignored(_) | Value::Refused)
        )
    }

    /// What to write after the name.
    pub fn usage(self) -> String {
        let what = match self {
            Self::Value(Value::Choice(choices) | Value::Mode(choices, _)) => &either(choices),
            Self::Value(Value::Integer(..) | Value::Bytes(_)) => "a number",
            Self::Statement(Directive::Rule) => "VARIABLES \"OPERATOR\" \"ACTIONS\"",
            Self::Statement(Directive::Action) | Self::DefaultAction => "its actions",
            Self::Include => "a file's name",
            Self::Edit(_) => "the rules that it applies to",
            _ => "its value",
        };
        format!("add {what} on the same line")
    }
}
