//! Joins the SDK's types to the WIT world. Public only for [`export!`](crate::export).

use std::cell::OnceCell;

use bindings::vetbox::validator::{host, types};

use crate::log::Level;
use crate::{DataFile, Diagnostic, File, Position, Report, Request, Severity};

#[allow(missing_docs)]
pub mod bindings {
    wit_bindgen::generate!({
        world: "validator",
        pub_export_macro: true,
        export_macro_name: "export_world",
    });
}

pub fn run(
    request: types::Request,
    validate: fn(&Request, &mut Report) -> crate::Result,
) -> Result<types::Report, String> {
    std::panic::set_hook(Box::new(|panic| {
        let payload = panic.payload();
        let message = (payload.downcast_ref::<&str>().copied())
            .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
            .unwrap_or("no message");
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        host::explain_crash(&format!("panicked{place}: {message}"));
    }));
    let request = Request {
        files: request.files.into_iter().map(|file| File::new(file.path, file.content)).collect(),
        settings: Some(request.settings),
        staged_root: request.staged_root,
        data_files: OnceCell::new(),
    };
    let report = request.run(validate).map_err(|error| error.to_string())?;
    Ok(types::Report {
        diagnostics: report.diagnostics.into_iter().map(lower_diagnostic).collect(),
        declined: report.declined,
    })
}

fn lower_diagnostic(found: Diagnostic) -> types::Diagnostic {
    let lower = |Position { line, column }| types::Position { line, column };
    types::Diagnostic {
        severity: match found.severity {
            Severity::Error => types::Severity::Error,
            Severity::Warning => types::Severity::Warning,
        },
        path: found.path,
        start: lower(found.start),
        end: found.end.map(lower),
        code: found.code,
        message: found.message,
        help: found.help,
        hide_source: found.hide_source,
    }
}

pub(crate) fn list_data_files() -> Vec<DataFile> {
    let lift = |file: host::DataFile| DataFile {
        path: file.path,
        size: file.size as usize,
        loaded: OnceCell::new(),
    };
    host::list_data_files().into_iter().map(lift).collect()
}

pub(crate) fn read_data_file(path: &str) -> File {
    File::new(path, host::read_data_file(path).expect("the host has every data file that it lists"))
}

pub(crate) fn log(level: Level, message: &str) {
    let level = match level {
        Level::Debug => host::Level::Debug,
        Level::Info => host::Level::Info,
        Level::Warn => host::Level::Warn,
        Level::Error => host::Level::Error,
    };
    host::log(level, message);
}
