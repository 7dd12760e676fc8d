//! The plugin author's commands: `vetbox plugin new`, `build` and `test`.

pub mod build;
pub mod new;
mod project;
pub mod test;
