use vetbox_sdk::Request;
use vetbox_seclang_checker::Checker;

use crate::{check, check_each, check_with};

const CRS: &str = "Include @coraza.conf-recommended\nInclude @crs-setup.conf.example\nInclude @owasp_crs/*.conf\n";

#[test]
fn the_embedded_rule_set_is_known() {
    check_each(
        &format!("{CRS}…"),
        &[
            "SecRuleUpdateTargetById 942100 !ARGS:q",
            "SecAction id:«duplicate-id|942100»",
            "SecRuleRemoveByTag attack-sqli\nSecAction id:942100",
            "SecRuleRemoveByMsg «remove-by-message|a»",
            "SecRule ARGS \"@pmFromFile @owasp_crs/ssrf.data\"",
            "Include «duplicate-id|@owasp_crs/*.conf»",
        ],
    );
    check_each(
        &format!("…\n{CRS}"),
        &[
            "SecAction id:«duplicate-id|942100»",
            "SecAction id:1,«disruptive-in-chain|chain»",
            "SecAction id:1,skipAfter:END-REQUEST-942-APPLICATION-ATTACK-SQLI",
            "SecRuleRemoveById «early-removal|942100»",
        ],
    );
    check("Include «unknown-rule|@owasp_crs/REQUEST-999-COMMON-EXCEPTIONS-AFTER.conf»");
    check("Include «invalid-include|@owasp_crs/ssrf.data»");
    assert!(check("Include «missing-file|@crs-setup.conf.exmaple»").contains("did you mean"));
}

#[test]
fn names_are_resolved_as_in_the_hub() {
    let files = [
        ("general/a.conf", "Include sub/b.conf"),
        ("general/sub/b.conf", "SecRule ARGS \"@pmf ../c.data\""),
        ("general/c.data", ""),
    ];
    for name in [
        "/etc/haproxy/general/a.conf",
        "/etc/haproxy/x/../general/[a-b]*.co?f",
        "«missing-file|general/a.conf»",
        "«missing-file|/etc/*.conf»",
        "«missing-file|/etc/haproxy/general/?.conf»",
    ] {
        check_with(&format!("Include {name}"), &files);
    }
    check_with("Include /w/a", &[("/w/a", "Include «missing-file|b*»"), ("/w/b", "")]);
}

#[test]
fn includes_are_limited() {
    check_with(
        &format!("{}Include «invalid-include|/e»\nInclude /e", "Include /e\n".repeat(100)),
        &[("/e", "")],
    );
    check_with("Include /a", &[("/a", "Include «invalid-include|/*»")]);
}

#[test]
fn a_file_that_is_loaded_twice_is_one_fault() {
    let rules = "SecAction id:«duplicate-id|1»\nSecAction id:2\nSecAction id:3\nSecAction id:4";
    check_with("Include /a\nInclude /a", &[("/a", rules)]);
}

#[test]
fn a_shared_file_is_reported_in_full_only_once() {
    let request = Request::new().with_data_file("/a", "SecOne\nSecTwo\n");
    let mut checker = Checker::new(&request);
    let mut summary = |block| {
        let findings = checker.check(block).into_iter();
        findings
            .map(|found| (found.range.unwrap(), found.in_file.unwrap().repeated))
            .collect::<Vec<_>>()
    };
    assert_eq!(summary("Include /a"), [(8..10, false), (8..10, false)]);
    assert_eq!(summary("\nInclude /a"), [(9..11, true)]);
}

#[test]
fn blocks_share_files_but_not_their_changes() {
    let request = Request::new();
    let mut checker = Checker::new(&request);
    assert!(checker.check_after_crs("SecRuleRemoveById 942100\nSecAction id:942100").is_empty());
    assert_eq!(checker.check_after_crs("SecAction id:942100")[0].range, Some(13..19));
}

#[test]
fn a_directives_file_follows_the_block() {
    let request = Request::new().with_data_file("/a", "SecRuleUpdateTargetById 1 ARGS");
    let mut checker = Checker::new(&request);
    assert!(
        checker.has_file("/a") && checker.has_file("@owasp_crs/*.conf") && !checker.has_file("/b")
    );
    assert!(checker.check_with_file("SecAction id:1", "/a").is_empty());
    for (file, code) in [("/a", "seclang/unknown-rule"), ("/b", "seclang/missing-file")] {
        let found = checker.check_with_file("", file);
        assert_eq!((found[0].code, found[0].range.clone()), (code, None));
    }
}
