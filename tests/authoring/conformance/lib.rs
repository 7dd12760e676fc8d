use std::collections::HashMap;

use vetbox_sdk::{Report, Request, Result, log};

pub fn validate(request: &Request, report: &mut Report) -> Result {
    for file in request.files() {
        for (start, line) in file.lines() {
            let word = line.rsplit(' ').next().unwrap_or(line);
            let (at, end) = (start + line.len() - word.len(), start + line.len());
            match word {
                "span" => {
                    report.error(file, at..end, "conformance/span", format!("'{line}'")).help("é");
                }
                "point" => {
                    report.warning(file, at, "conformance/point", "here").hide_source();
                }
                "settings" => {
                    let settings: HashMap<String, String> = request.settings()?;
                    report.warning(file, .., "conformance/settings", &settings["greeting"]);
                }
                "data" => {
                    for data in request.data_files() {
                        let name = request.staged_name(data.path());
                        let message = format!("{name} has {} bytes", data.size());
                        report.warning(&data.read(), 99, "conformance/data", message);
                    }
                }
                "decline" => report.decline(file),
                "log" => log::info("logged é"),
                "crash" => panic!("on purpose"),
                _ => {}
            }
        }
    }
    Ok(())
}

vetbox_sdk::export!(validate);
