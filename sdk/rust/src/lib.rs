//! Write a vetbox validator in Rust: one function and one macro.
//!
//! ```
//! use vetbox_sdk::{Report, Request, Result};
//!
//! fn validate(request: &Request, report: &mut Report) -> Result {
//!     for file in request.files() {
//!         for (at, _) in file.text().match_indices('\t') {
//!             report
//!                 .error(file, at..at + 1, "no-tabs/tab", "this line has a tab")
//!                 .help("use spaces");
//!         }
//!     }
//!     Ok(())
//! }
//!
//! vetbox_sdk::export!(validate);
//!
//! // Unit tests run natively, with no Wasm build.
//! let found = Request::new().with_file("a.txt", "é\tb").run(validate).unwrap();
//! assert_eq!(found.lines(), ["a.txt:1:2: error[no-tabs/tab]: this line has a tab (help: use spaces)"]);
//! ```

#![warn(missing_docs)]

#[cfg(any(feature = "json", feature = "toml", feature = "yaml"))]
pub mod document;
mod file;
#[cfg(feature = "glob")]
pub mod glob;
#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod guest;
pub mod log;
pub mod path;
mod report;
mod request;
#[cfg(feature = "suggest")]
pub mod suggest;

pub use file::{File, Position};
pub use report::{Diagnostic, MAX_FINDINGS_PER_FILE, Place, Report, Severity};
pub use request::{DataFile, Request};

/// Why a plugin could not do its job. Faults in the files go in the [`Report`] instead.
pub type Error = Box<dyn std::error::Error>;

/// What a plugin's function returns.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// Makes a `fn(&Request, &mut Report) -> Result` the plugin's entry point.
#[macro_export]
macro_rules! export {
    ($validate:path) => {
        const _: () = {
            const VALIDATE: fn(&$crate::Request, &mut $crate::Report) -> $crate::Result = $validate;

            #[cfg(target_arch = "wasm32")]
            const _: () = {
                use $crate::guest::bindings::exports::vetbox::validator::plugin;

                struct Plugin;

                impl plugin::Guest for Plugin {
                    fn validate(
                        request: plugin::Request,
                    ) -> ::std::result::Result<plugin::Report, ::std::string::String> {
                        $crate::guest::run(request, VALIDATE)
                    }
                }

                $crate::guest::bindings::export_world!(Plugin with_types_in $crate::guest::bindings);
            };
            let _ = VALIDATE;
        };
    };
}
