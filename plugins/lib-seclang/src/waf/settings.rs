//! Settings that Coraza checks against each other after the last directive.

use super::Waf;
use super::findings::Place;
use crate::code;
use crate::program::Setting;

const LARGEST_BODY: i64 = 1 << 30;
const DEFAULT_REQUEST_LIMIT: i64 = 128 << 20;

#[derive(Default)]
pub struct Settings<'p> {
    pub ignores_errors: bool,
    request_limit: Option<(i64, Place<'p>)>,
    memory_limit: Option<(i64, Place<'p>)>,
    response_limit: Option<(i64, Place<'p>)>,
    keeps_uploads: Option<Place<'p>>,
    has_upload_folder: bool,
    audits_by_https: bool,
    audit_target_is_no_url: Option<Place<'p>>,
    /// The user's last `SecRuleEngine`, if it is `On`.
    engine_on: Option<Place<'p>>,
    /// The embedded `SecRuleEngine` that came after it.
    engine_reset: Option<Place<'p>>,
}

impl<'p> Waf<'p, '_> {
    pub(super) fn set(&mut self, setting: Setting, place: Place<'p>) {
        let settings = &mut self.settings;
        match setting {
            Setting::RequestLimit(bytes) => settings.request_limit = Some((bytes, place)),
            Setting::MemoryLimit(bytes) => settings.memory_limit = Some((bytes, place)),
            Setting::ResponseLimit(bytes) => settings.response_limit = Some((bytes, place)),
            Setting::KeepUploads(keeps) => settings.keeps_uploads = keeps.then_some(place),
            Setting::UploadFolder => settings.has_upload_folder = true,
            Setting::AuditByHttps(is_https) => settings.audits_by_https = is_https,
            Setting::AuditTargetIsUrl(is_url) => {
                settings.audit_target_is_no_url = (!is_url).then_some(place)
            }
            Setting::EngineBlocks(blocks) if place.origin.is_embedded() => {
                settings.engine_reset = (!blocks).then_some(place)
            }
            Setting::EngineBlocks(blocks) => {
                (settings.engine_on, settings.engine_reset) = (blocks.then_some(place), None)
            }
            Setting::IgnoreErrors(ignores) => {
                settings.ignores_errors = ignores;
                if ignores {
                    self.report(
                        code::IGNORED_ERRORS,
                        place,
                        "from here on, Coraza silently skips faulty rules",
                        "remove this directive, and mend the rules",
                    );
                }
            }
        }
    }

    pub(super) fn check_settings(&mut self) {
        let settings = std::mem::take(&mut self.settings);
        self.check_body_limits(&settings);
        if let Some(place) =
            settings.keeps_uploads.filter(|_| !settings.has_upload_folder && !self.is_incomplete)
        {
            self.report(
                code::INVALID_SETTING,
                place,
                "uploaded files cannot be kept without a folder",
                "add 'SecUploadDir'",
            );
        }
        if let Some(place) = settings.audit_target_is_no_url.filter(|_| settings.audits_by_https) {
            // The target is not quoted, because a URL may hold a password.
            self.report(
                code::INVALID_SETTING,
                place,
                "'SecAuditLogType HTTPS' needs a URL here, but this is malformed",
                "check its port and its '%' escapes",
            );
        }
        if let (Some(place), Some(reset)) = (settings.engine_on, settings.engine_reset) {
            let message = format!(
                "{} sets 'DetectionOnly' after this, so nothing is blocked",
                reset.describe(self.files)
            );
            self.report(
                code::ENGINE_OVERRIDDEN,
                place,
                message,
                "move 'SecRuleEngine On' below that 'Include'",
            );
        }
    }

    fn check_body_limits(&mut self, settings: &Settings<'p>) {
        let is_sound = |bytes: i64| (1..=LARGEST_BODY).contains(&bytes);
        for (bytes, place) in
            [settings.request_limit, settings.memory_limit, settings.response_limit]
                .into_iter()
                .flatten()
        {
            if !is_sound(bytes) {
                let message = format!("the body limit '{bytes}' is out of range");
                self.report(
                    code::INVALID_SETTING,
                    place,
                    message,
                    format!("Coraza takes 1 to {LARGEST_BODY} bytes (1 GiB)"),
                );
            }
        }
        let request = settings.request_limit.map_or(DEFAULT_REQUEST_LIMIT, |(bytes, _)| bytes);
        if let Some((memory, place)) = settings.memory_limit
            && memory > request
            && is_sound(memory)
            && is_sound(request)
        {
            let here =
                settings.request_limit.map_or(place, |(_, other)| Place::blame(other, place).0);
            let message = format!(
                "the in-memory limit of {memory} bytes, from {}, is above the request body limit of {request}",
                place.describe(self.files)
            );
            self.report(
                code::INVALID_SETTING,
                here,
                message,
                "set 'SecRequestBodyInMemoryLimit' no higher than 'SecRequestBodyLimit'",
            );
        }
    }
}
