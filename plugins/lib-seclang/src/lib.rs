//! Checks SecLang directives as Coraza 3.8.1 loads them.
//!
//! Make one [`Checker`] for a request and give it each block of directives in turn.

mod finding;

use std::ops::Range;

pub use finding::{Finding, InFile};
use vetbox_sdk::{DataFile, File, Request, Severity, suggest};

const DIRECTIVES: &str = "Include SecComponentSignature SecMarker SecAction SecRule SecResponseBodyAccess SecRequestBodyLimit SecRequestBodyAccess SecRequestBodyJsonDepthLimit SecResponseBodyJsonDepthLimit SecRuleEngine SecWebAppId SecServerSignature SecRuleRemoveByTag SecRuleRemoveByMsg SecRuleRemoveById SecResponseBodyMimeTypesClear SecResponseBodyMimeType SecResponseBodyLimitAction SecResponseBodyLimit SecRequestBodyLimitAction SecRequestBodyInMemoryLimit SecRemoteRulesFailAction SecRemoteRules SecConnWriteStateLimit SecSensorId SecConnReadStateLimit SecPcreMatchLimitRecursion SecPcreMatchLimit SecHTTPBlKey SecGsbLookupDb SecHashMethodPm SecHashMethodRx SecHashParam SecHashKey SecHashEngine SecDefaultAction SecConnEngine SecCollectionTimeout SecAuditLog SecAuditLogType SecAuditLogFormat SecAuditLogStorageDir SecAuditLogDirMode SecAuditLogFileMode SecAuditLogRelevantStatus SecAuditLogParts SecAuditEngine SecDataDir SecUploadKeepFiles SecUploadFileMode SecUploadFileLimit SecUploadDir SecRequestBodyNoFilesLimit SecDebugLog SecDebugLogLevel SecRuleUpdateTargetById SecRuleUpdateActionById SecRuleUpdateTargetByTag SecIgnoreRuleCompilationErrors SecDataset SecArgumentsLimit SecRxPreFilter  SecArgumentSeparator SecCookieFormat SecRuleUpdateTargetByMsg SecRuleScript SecRulePerfTime SecUnicodeMap SecTmpDir";

/// Checks blocks of directives, and keeps what it learns of the rule files they include.
pub struct Checker<'r> {
    files: Vec<(String, &'r DataFile)>,
    includes: usize,
}

impl<'r> Checker<'r> {
    /// A checker that knows the embedded rule set, and the request's data files by their staged names.
    pub fn new(request: &'r Request) -> Self {
        let named = |file: &'r DataFile| (request.staged_name(file.path()), file);
        Self { files: request.data_files().iter().map(named).collect(), includes: 0 }
    }

    /// Checks `directives` as a WAF of its own.
    pub fn check(&mut self, directives: &str) -> Vec<Finding<'r>> {
        let mut found = Vec::new();
        self.includes = 0;
        self.read(directives, None, None, &mut found);
        found
    }

    /// Checks `directives` and then the file or glob `directives_file`, as one WAF.
    /// A file that [`has_file`](Self::has_file) does not know is an error.
    pub fn check_with_file(&mut self, directives: &str, directives_file: &str) -> Vec<Finding<'r>> {
        let mut found = self.check(directives);
        self.include(directives_file, None, &mut found);
        found
    }

    /// Checks a snippet as HAPTIC loads it: after Coraza's recommended settings and all of CRS.
    pub fn check_after_crs(&mut self, snippet: &str) -> Vec<Finding<'r>> {
        self.check(snippet)
    }

    /// Whether `name`, a path or a glob, finds an embedded file or a data file.
    pub fn has_file(&self, name: &str) -> bool {
        name.starts_with('@') || !self.find(name).is_empty()
    }

    fn find(&self, name: &str) -> Vec<&'r DataFile> {
        let matches = |known: &str| match name.split_once('*') {
            Some((head, tail)) => known.starts_with(head) && known.ends_with(tail),
            None => known == name,
        };
        self.files.iter().filter(|(known, _)| matches(known)).map(|(_, file)| *file).collect()
    }

    fn include(&mut self, name: &str, via: Option<Range<usize>>, found: &mut Vec<Finding<'r>>) {
        self.includes += 1;
        if !self.has_file(name) || self.includes > 100 {
            return found.push(Finding {
                severity: Severity::Error,
                code: "seclang/missing-file",
                message: format!("cannot include '{name}'"),
                help: None,
                range: via,
                in_file: None,
            });
        }
        for file in self.find(name) {
            self.read(file.load().text(), Some(file.load()), via.clone(), found);
        }
    }

    fn read(
        &mut self,
        text: &str,
        file: Option<&'r File>,
        via: Option<Range<usize>>,
        found: &mut Vec<Finding<'r>>,
    ) {
        let (mut next, mut continued) = (0, false);
        for raw in text.split_inclusive('\n') {
            let (line, start) = (raw.trim(), next + raw.len() - raw.trim_start().len());
            next += raw.len();
            if line.is_empty()
                || line.starts_with('#')
                || std::mem::replace(&mut continued, line.ends_with('\\'))
            {
                continue;
            }
            let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
            let word = start..start + name.len();
            if name.eq_ignore_ascii_case("include") {
                let here = if file.is_some() {
                    via.clone()
                } else {
                    Some(word.end + 1..start + line.len())
                };
                self.include(rest.trim_matches('"'), here, found);
            } else if !DIRECTIVES.split(' ').any(|known| known.eq_ignore_ascii_case(name)) {
                found.push(Finding {
                    severity: Severity::Error,
                    code: "seclang/unknown-directive",
                    message: format!("unknown directive '{name}'"),
                    help: suggest::did_you_mean(name, DIRECTIVES.split(' ')),
                    range: if file.is_some() { via.clone() } else { Some(word.clone()) },
                    in_file: file.map(|file| InFile { file, range: word, repeated: false }),
                });
            }
        }
    }
}
