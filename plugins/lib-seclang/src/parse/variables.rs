//! The variables that Coraza knows.

use crate::text::did_you_mean;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variable {
    /// A collection whose keys keep their letter case.
    Arguments,
    /// Any other collection. Its selectors are put in lower case.
    Collection,
    /// One value, which takes no selector.
    Single,
}

const ARGUMENTS: &[&str] =
    &["ARGS", "ARGS_GET", "ARGS_GET_NAMES", "ARGS_NAMES", "ARGS_POST", "ARGS_POST_NAMES"];

const COLLECTIONS: &[&str] = &[
    "ARGS_PATH",
    "ENV",
    "FILES",
    "FILES_NAMES",
    "FILES_SIZES",
    "FILES_TMPNAMES",
    "FILES_TMP_CONTENT",
    "GEO",
    "JSON",
    "MATCHED_VARS",
    "MATCHED_VARS_NAMES",
    "MULTIPART_FILENAME",
    "MULTIPART_FILENAME_CHARSET",
    "MULTIPART_FILENAME_LANGUAGE",
    "MULTIPART_NAME",
    "MULTIPART_PART_HEADERS",
    "REQUEST_COOKIES",
    "REQUEST_COOKIES_NAMES",
    "REQUEST_HEADERS",
    "REQUEST_HEADERS_NAMES",
    "REQUEST_XML",
    "RESPONSE_ARGS",
    "RESPONSE_HEADERS",
    "RESPONSE_HEADERS_NAMES",
    "RESPONSE_XML",
    "RULE",
    "TX",
    "XML",
];

const SINGLES: &[&str] = &[
    "ARGS_COMBINED_SIZE",
    "ARGUMENTS_LIMIT_REACHED",
    "AUTH_TYPE",
    "DURATION",
    "FILES_COMBINED_SIZE",
    "FULL_REQUEST",
    "FULL_REQUEST_LENGTH",
    "HIGHEST_SEVERITY",
    "INBOUND_DATA_ERROR",
    "IP",
    "MATCHED_VAR",
    "MATCHED_VAR_NAME",
    "MULTIPART_BOUNDARY_QUOTED",
    "MULTIPART_BOUNDARY_WHITESPACE",
    "MULTIPART_CRLF_LF_LINES",
    "MULTIPART_DATA_AFTER",
    "MULTIPART_DATA_BEFORE",
    "MULTIPART_DUPLICATE_PART_HEADER",
    "MULTIPART_FILE_LIMIT_EXCEEDED",
    "MULTIPART_HEADER_FOLDING",
    "MULTIPART_INVALID_HEADER_FOLDING",
    "MULTIPART_INVALID_PART",
    "MULTIPART_INVALID_QUOTING",
    "MULTIPART_LF_LINE",
    "MULTIPART_MISSING_SEMICOLON",
    "MULTIPART_STRICT_ERROR",
    "MULTIPART_UNMATCHED_BOUNDARY",
    "OUTBOUND_DATA_ERROR",
    "PATH_INFO",
    "QUERY_STRING",
    "REMOTE_ADDR",
    "REMOTE_HOST",
    "REMOTE_PORT",
    "REQBODY_ERROR",
    "REQBODY_ERROR_MSG",
    "REQBODY_PROCESSOR",
    "REQBODY_PROCESSOR_ERROR",
    "REQBODY_PROCESSOR_ERROR_MSG",
    "REQUEST_BASENAME",
    "REQUEST_BODY",
    "REQUEST_BODY_LENGTH",
    "REQUEST_FILENAME",
    "REQUEST_LINE",
    "REQUEST_METHOD",
    "REQUEST_PROTOCOL",
    "REQUEST_URI",
    "REQUEST_URI_RAW",
    "RESPONSE_BODY",
    "RESPONSE_CONTENT_LENGTH",
    "RESPONSE_CONTENT_TYPE",
    "RESPONSE_PROTOCOL",
    "RESPONSE_STATUS",
    "RES_BODY_ERROR",
    "RES_BODY_ERROR_MSG",
    "RES_BODY_PROCESSOR",
    "RES_BODY_PROCESSOR_ERROR",
    "RES_BODY_PROCESSOR_ERROR_MSG",
    "SERVER_ADDR",
    "SERVER_NAME",
    "SERVER_PORT",
    "SESSIONID",
    "STATUS_LINE",
    "TIME",
    "TIME_DAY",
    "TIME_EPOCH",
    "TIME_HOUR",
    "TIME_MIN",
    "TIME_MON",
    "TIME_SEC",
    "TIME_WDAY",
    "TIME_YEAR",
    "UNIQUE_ID",
    "UNKNOWN",
    "URI_PARSE_ERROR",
    "URLENCODED_ERROR",
    "USERID",
];

const MODSECURITY_ONLY: &str = "GLOBAL MODSEC_BUILD MSC_PCRE_LIMITS_EXCEEDED \
    MULTIPART_CRLF_LINE REMOTE_USER RESOURCE SCRIPT_BASENAME \
    SCRIPT_FILENAME SESSION STREAM_INPUT_BODY STREAM_OUTPUT_BODY USER WEBAPPID WEBSERVER_ERROR_LOG";

pub fn find(name: &str) -> Option<Variable> {
    let is_in = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    if is_in(ARGUMENTS) {
        Some(Variable::Arguments)
    } else if is_in(COLLECTIONS) {
        Some(Variable::Collection)
    } else if is_in(SINGLES) {
        Some(Variable::Single)
    } else if name.contains(['ſ', 'ı']) {
        // Go puts the name in upper case, where these two become ASCII.
        find(&name.replace('ſ', "S").replace('ı', "I"))
    } else {
        None
    }
}

pub fn advice(name: &str) -> Option<String> {
    if MODSECURITY_ONLY.split(' ').any(|known| known.eq_ignore_ascii_case(name)) {
        return Some("ModSecurity has this variable, but Coraza does not".to_owned());
    }
    did_you_mean(name, [ARGUMENTS, COLLECTIONS, SINGLES].concat())
}
