use crate::{check, check_each, check_with};

#[test]
fn every_independent_fault_is_reported() {
    let said = check(
        r#"SecRule «unknown-variable|ARG» "«unknown-operator|@beginswith» a" "id:1,«unknown-action|dney»,t:«unknown-transformation|lowrcase»"
SecAction "id:«duplicate-id|1»,phase:«invalid-action|6»""#,
    );
    for name in ["ARGS", "@beginsWith", "deny", "lowercase"] {
        assert!(said.contains(&format!("did you mean '{name}'?")), "{said}");
    }
}

#[test]
fn a_broken_rule_causes_no_further_findings() {
    check_each(
        "…\nSecRuleUpdateTargetById 1 ARGS\nSecAction id:2,deny",
        &[
            "SecRule ARGS \"a\" «syntax|\"»id:1,\n  phase:1,\n  deny\"",
            "«unknown-directive|SecRul» ARGS \"a\" \"id:1,chain\"\nSecRule ARGS \"b\"",
            "SecAction id:1,chain\nSecRule ARGS «syntax|b»",
            "Include «missing-file|/rules.conf»",
        ],
    );
}

#[test]
fn rules_have_one_shape() {
    check_each(
        "…",
        &[
            r#"SecRule  ARGS  "@endsWith \""  """#,
            r#"SecRule "«syntax|ARGS»" "a" "id:1""#,
            r#"SecRule ARGS «syntax|@rx» a"#,
            r#"SecRule ARGS «syntax|"»a\""#,
            r#"SecRule ARGS "a" «syntax|id:1»"#,
            r#"SecAction  «syntax|"»id:1""#,
            "SecAction 'id:1'",
        ],
    );
}

#[test]
fn variables_and_selectors() {
    check_each(
        r#"SecRule … "a""#,
        &[
            r"args|!ARGS:/a|b\//|&TX:a|XML://@*|ARGS:'/a/'|ARGS:/(?P<n>a)/|",
            r"REQUEST_HEADERS:/a\Z/|REQUEST_URI:/a/|AR!GS",
            "ARGS|«unknown-variable|»|TX",
            "«unknown-variable|ARGS:»",
            "«invalid-selector|REQUEST_URI:a»",
            "«invalid-selector|ARGS:'a'»|TX",
            "REQUEST_HEADERS:/«invalid-regex|(?P»<n>a)/",
            "XML:/«invalid-regex|*»/|ARGS",
            "«unclosed-quote|ARGS:/^user»",
        ],
    );
}

#[test]
fn operators_and_their_arguments() {
    check_each(
        r#"SecRule ARGS "…""#,
        &[
            "",
            "!@validateByteRange 9, 10,32-126",
            "@restpath /a/{id}",
            "@ipMatch 192.0.2.0/24, ::1",
            "«invalid-argument|@streq»",
            "@validateByteRange 1,«invalid-argument|9-256»",
            "@validateNid «invalid-argument|de a»",
            "@restpath «invalid-regex|/a/{user-id}»",
            "@streq «invalid-macro|%{nope}»",
            "@pmFromDataset «unknown-dataset|words»",
            "@pmFromFile «missing-file|words.data»",
            "@pmFromFile «missing-file|/@owasp_crs//ssrf.data»",
            "@ipMatch ::1,«invalid-address|192.0.2.0/33»",
            "@gt «not-a-number|10k»",
            "«forgotten-operator|contains» admin",
            "«forgotten-operator|detectSQLi»",
        ],
    );
    assert!(check("SecRule ARGS \"@rx a«control-character|\u{8}»\"").contains(r"TOML turns '\b'"));
}

#[test]
fn actions_and_their_values() {
    check_each(
        r#"SecAction "…""#,
        &[
            r"ID:1, msg : 'a, b: it\'s %{tx.a} 5%',severity:critical,setvar:!tx.a,redirect,deny",
            "phase:2,block:ignored",
            "phase:1,block:«invalid-action|kept»",
            "id:1,«unknown-action|»,deny",
            "«invalid-action|msg»:''",
            "setvar:«invalid-action|ip.count»=+1",
            "logdata:'«invalid-macro|%{tx:»a}'",
            "ctl:«invalid-action|ruleengine»=Off",
            "ctl:ruleRemoveTargetById=1;ARGS:/«invalid-regex|(»/",
            "ctl:ruleEngine=«ineffective-ctl|Of»",
            "ctl:ruleRemoveTargetByTag=a;«ineffective-ctl|!ARGS»:b",
            "msg:«unclosed-quote|'»late,deny",
            "skipAfter:«unknown-marker|END»",
        ],
    );
}

#[test]
fn schemas_need_the_right_types() {
    let rule = r#"SecRule REQUEST_BODY "@validateSchema /s.json""#;
    check_with(
        rule,
        &[("/s.json", r#"{"type": ["object"], "pattern": "(", "TITLE": 1, "allOf": [null]}"#)],
    );
    let marked = rule.replace("/s.json", "«invalid-schema|/s.json»");
    for schema in [
        "{",
        "[]",
        r#"{"prefixItems": [null]}"#,
        r#"{"minlength": "1"}"#,
        r#"{"properties": {"a": {"required": true}}}"#,
    ] {
        check_with(&marked, &[("/s.json", schema)]);
    }
}

#[test]
fn an_address_file_is_not_quoted() {
    let rule = r#"SecRule REMOTE_ADDR "@ipMatchFromFile «invalid-address|/ips»""#;
    let said = check_with(rule, &[("/ips", "# office\n192.0.2.1\nhunter2\n")]);
    assert!(said.starts_with("line 3 of '/ips'") && !said.contains("hunter2"), "{said}");
}
