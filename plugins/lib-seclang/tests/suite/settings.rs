use crate::{check, check_each};

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    assert_eq!(
        check("SecRuleEngine On\n«unknown-directive|SecResquestBodyAccess» On\n"),
        "unknown directive 'SecResquestBodyAccess'; did you mean 'SecRequestBodyAccess'?\n"
    );
    assert!(check("«unknown-directive|\u{feff}SecRuleEngine» On").contains("byte order mark"));
    assert!(check("«unknown-directive|SecRuleEngine»\tOn").contains("plain space"));
    assert!(check("«unknown-directive|SecStatusEngine» Off").contains("ModSecurity"));
}

#[test]
fn values_are_read_as_coraza_reads_them() {
    check_each(
        "…",
        &[
            "secruleengine \"detectiononly\"\r\n",
            "SecHash\u{212a}ey",
            "SecRuleEngine «invalid-setting| On»",
            "SecRuleEngine «invalid-setting|On # why»",
            "«invalid-setting|SecRuleEngine»",
            "SecRequestBodyLimit «invalid-setting|20M»",
            "SecDebugLogLevel «invalid-setting|10»",
            "SecAuditLogParts «invalid-setting|ABC»",
            "SecUploadFileMode «invalid-setting|0648»",
            "SecResponseBodyMimeTypesClear «invalid-setting|all»",
            "«invalid-setting|SecRemoteRules» key https://example.invalid/",
            "SecAuditLogRelevantStatus \"^4«invalid-regex|(?!»04)\"",
            "«ignored-directive|SecRuleScript» a.lua",
        ],
    );
}

#[test]
fn settings_are_compared_after_the_last_directive() {
    check_each(
        "…",
        &[
            "SecRequestBodyLimit 0\nSecRequestBodyLimit 1073741824",
            "SecResponseBodyLimit «invalid-setting|1073741825»",
            "SecRequestBodyInMemoryLimit «invalid-setting|134217729»",
            "Include @coraza.conf-recommended\nSecRequestBodyLimit «invalid-setting|65536»",
            "SecUploadKeepFiles «invalid-setting|On»",
            "SecUploadKeepFiles On\nSecUploadDir /nowhere",
            "SecAuditLog http://host:port/",
            "SecAuditLog «invalid-setting|http://host:port/»\nSecAuditLogType https",
            "SecRuleEngine «engine-overridden|On»\nInclude @coraza.conf-recommended",
            "SecRuleEngine On\nInclude @coraza.conf-recommended\nSecRuleEngine On",
        ],
    );
}

#[test]
fn lines_are_joined_and_findings_keep_their_place() {
    check("SecAction \\\r\n  # note\r\n\r\n  \"id:1,\\\n  «unknown-action|pa\\\n  ssé»\"");
    check("SecRuleEngine On\nSecNope «dropped-text|\\»\n");
    check("SecDataset a «syntax|`»\nb\n");
}

#[test]
fn a_line_of_64_kib_ends_the_text() {
    check(&format!("#{}\n«unknown-directive|SecNope»", "a".repeat(65_534)));
    check(&format!("«dropped-text|»#{}\nSecNope", "a".repeat(65_535)));
}

#[test]
fn checking_stops_after_a_thousand_faults() {
    check(&format!("{}«too-large|»x\nx\n", "«unknown-directive|x»\n".repeat(1000)));
}

#[test]
fn one_directive_is_limited_too() {
    check(&format!("SecAction {}x,x", "«unknown-action|x»,".repeat(20)));
    check(&format!(
        "«too-large|»SecAction \\\n{}log",
        format!("{}\\\n", "log,".repeat(10_000)).repeat(27)
    ));
}
