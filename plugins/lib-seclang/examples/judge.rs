//! Speaks the oracle's JSON lines, so that the differential test can run without a Wasm build.

use std::io;

use serde_json::{Value, json};
use vetbox_sdk::{Request, Result, Severity};
use vetbox_seclang_checker::Checker;

fn main() -> Result {
    for line in io::stdin().lines() {
        let input: Value = serde_json::from_str(&line?)?;
        let mut request = Request::new().with_staged_root("/etc/haproxy");
        for (name, text) in input["files"].as_object().into_iter().flatten() {
            request = request.with_data_file(name, text.as_str().unwrap_or(""));
        }
        let findings = Checker::new(&request).check(input["directives"].as_str().unwrap_or(""));
        let is_refused = findings.iter().any(|finding| finding.severity == Severity::Error);
        let lines: Vec<String> = findings
            .iter()
            .map(|found| {
                format!(
                    "{}[{}]: {}; {}",
                    found.severity,
                    found.code,
                    found.message,
                    found.help.as_deref().unwrap_or("")
                )
            })
            .collect();
        println!(
            "{}",
            json!({"verdict": if is_refused { "reject" } else { "accept" }, "error": lines.join("\n")})
        );
    }
    Ok(())
}
