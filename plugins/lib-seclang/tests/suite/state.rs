//! What depends on the directives that came before.

use crate::{check, check_each};

#[test]
fn chains() {
    check_each(
        "…",
        &[
            "SecAction id:1,deny,chain\nSecRule ARGS \"a\" \"chain\"\nSecRule ARGS \"b\"\nSecAction id:2,deny",
            "SecAction id:1,chain\nSecAction «disruptive-in-chain|pass»",
            "SecAction id:1,«dangling-chain|chain»",
            "SecAction id:1,«dangling-chain|chain»\nSecMarker M\nSecAction id:2,deny",
            "SecAction id:1,«dangling-chain|chain»\nSecAction id:2\nSecAction id:2",
            "SecAction id:1,chain\nSecMarker M\nSecRuleRemoveById 0\nSecAction «disruptive-in-chain|deny»",
            "SecAction id:1\nSecRuleUpdateActionById 1 chain\nSecAction «disruptive-in-chain|deny»",
        ],
    );
}

#[test]
fn default_actions_are_checked_by_the_next_rule() {
    check_each(
        "SecDefaultAction …\nSecAction id:1,phase:1",
        &[
            "phase:1,deny,status:403",
            "«invalid-default-action|phase:1,log»",
            "«invalid-default-action|pass»",
            "phase:2,pass,«invalid-default-action|t»:none",
            "phase:1,pass,status:«invalid-action|x»",
            "phase:2,pass,status:«latent-fault|x»",
            "phase:2,pass\nSecDefaultAction «invalid-default-action|phase:2,deny»",
        ],
    );
    check("SecDefaultAction phase:1,pass,«latent-fault|loud»");
    check(
        "SecDefaultAction «invalid-default-action|phase:1,pass»\nInclude @crs-setup.conf.example",
    );
}

#[test]
fn removals_and_updates() {
    // Four rules are shared as a group, and two are loaded one by one.
    for more in ["", "SecAction id:8,msg:n\nSecAction id:9,msg:n\n"] {
        check_each(
            &format!("SecAction id:1,tag:a,msg:m\nSecAction id:2,msg:n\n{more}…"),
            &[
                "SecAction id:«duplicate-id|2»",
                "SecRuleRemoveById 7 1-2\nSecAction id:2",
                "SecRuleRemoveByTag a\nSecAction id:1\nSecAction id:«duplicate-id|2»",
                "SecRuleRemoveByMsg m\nSecRuleUpdateTargetById «unknown-rule|1» ARGS",
                "SecMarker M\nSecRuleRemoveByMsg «remove-by-message|m»",
                "SecRuleRemoveById «invalid-id-list|1,2»",
                "SecRuleUpdateActionById 2 id:3,tag:b\nSecAction id:2\nSecRuleRemoveByTag b\nSecAction id:3",
                "SecRuleUpdateActionById 1-2 status:«invalid-action|x»",
                "SecRuleUpdateActionById 3-4 status:«latent-fault|x»",
                "SecRuleUpdateActionById 3-4 «unknown-action|x»",
                "SecRuleUpdateActionById 1 \"msg:'a «unknown-action|b'»\"",
                "SecRuleUpdateTargetById 1 «ignored-ids|2» ARGS",
                "SecRuleUpdateTargetByTag a \"«unknown-variable|!ARG»:x\"",
            ],
        );
    }
}

#[test]
fn datasets() {
    check_each(
        "SecDataset a `\n# none\n`\n…",
        &[
            "SecRule ARGS \"@pmFromDataset a\"",
            "SecRule ARGS \"@ipMatchFromDataset «unknown-dataset|a»\"",
            "SecDataset «redefined-dataset|a» `\n::1\n`\nSecRule ARGS \"@ipMatchFromDataset a\"",
        ],
    );
}

#[test]
fn ignored_errors_leave_the_rule_out() {
    check_each(
        "SecIgnoreRuleCompilationErrors «ignored-errors|On»\n…",
        &[
            "SecRule «ignored-errors|NOPE» \"a\" \"id:1\"\nSecAction id:1",
            "SecRule «ignored-errors|NOPE» \"a\" \"id:1\"\nSecRuleUpdateTargetById «unknown-rule|1» ARGS",
            "SecRule ARGS \"a\" «ignored-errors|\"»id:1,\n«unknown-directive|deny\"»",
            "SecAction «unknown-action|nope»",
        ],
    );
}

#[test]
fn ids_are_found_in_any_order_among_thousands() {
    let rules: String =
        (1..5000).map(|n| format!("SecAction id:{}\n", n * 7919 % 10_007)).collect();
    check(&format!(
        "{rules}SecRuleRemoveById 7919\nSecAction id:7919\nSecAction id:«duplicate-id|{}»",
        4999 * 7919 % 10_007
    ));
}
