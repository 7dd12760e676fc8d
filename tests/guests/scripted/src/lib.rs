//! A plugin on the public SDK that does what each line of its files says.

use std::hint::black_box;

use vetbox_sdk::{File, Report, Request, Result};

fn validate(request: &Request, report: &mut Report) -> Result {
    for file in request.files() {
        for (at, line) in file.lines() {
            obey(request, report, file, at, line)?;
        }
    }
    Ok(())
}

fn obey(request: &Request, report: &mut Report, file: &File, at: usize, line: &str) -> Result {
    let (command, argument) = line.trim_start().split_once(' ').unwrap_or((line.trim_start(), ""));
    let place = at + line.len() - argument.len()..at + line.len();
    let mut show = |text: String| _ = report.warning(file, .., "test/show", text);
    match command {
        "settings" => show(request.settings::<serde_json::Value>()?.to_string()),
        "root" => show(format!("{:?}", request.staged_root())),
        "data" => {
            let files = request
                .data_files()
                .iter()
                .map(|file| format!("{}={}", file.path(), file.load().text()));
            show(format!("[{}]", files.collect::<Vec<_>>().join(" ")));
        }
        "error" => _ = report.error(file, place, "test/error", argument),
        "warning" => _ = report.warning(file, place, "test/warning", argument),
        "help" => _ = report.error(file, place, "test/error", "wrong").help(argument),
        "secret" => _ = report.error(file, place, "test/error", "wrong secret").hide_source(),
        "needs" => {
            let mut paths = request
                .files()
                .iter()
                .map(File::path)
                .chain(request.data_files().iter().map(|f| f.path()));
            if !paths.any(|path| path.ends_with(argument)) {
                report.error(file, place, "test/error", "missing");
            }
        }
        "decline" => report.decline(file),
        "log" => vetbox_sdk::log::info(argument),
        "refuse" => return Err(argument.into()),
        "panic" => panic!("{argument}"),
        "count" => (0..argument.parse::<u64>()?).for_each(|n| _ = black_box(n)),
        "spin" => spin(),
        "take" => drop(black_box(vec![1_u8; argument.parse::<usize>()? << 20])),
        "take-and-spin" => {
            std::mem::forget(black_box(vec![1_u8; argument.parse::<usize>()? << 20]));
            spin();
        }
        "allocate" => loop {
            std::mem::forget(black_box(vec![1_u8; 1 << 20]));
        },
        _ => {}
    }
    Ok(())
}

fn spin() -> ! {
    loop {
        black_box(());
    }
}

vetbox_sdk::export!(validate);
