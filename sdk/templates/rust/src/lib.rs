use vetbox_sdk::{Report, Request, Result};

pub fn validate(request: &Request, report: &mut Report) -> Result {
    for file in request.files() {
        let mut seen = std::collections::HashSet::new();
        for (at, line) in file.lines() {
            let Some((key, _value)) = line.split_once('=') else { continue };
            if !key.trim_start().starts_with('#') && !seen.insert(key) {
                let message = format!("'{key}' is set twice");
                report
                    .error(file, at..at + key.len(), "plugin-name/duplicate-key", message)
                    .help("remove one of the two lines");
            }
        }
    }
    Ok(())
}

vetbox_sdk::export!(validate);
