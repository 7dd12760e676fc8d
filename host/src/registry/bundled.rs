//! The plugins that the build script embedded.

use crate::digest::Digest;
use crate::package::{Origin, Package};

pub struct Bundled {
    pub name: &'static str,
    digest: Digest,
    pub bytes: &'static [u8],
}

pub static ALL: &[Bundled] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

pub fn find(name: &str) -> Option<&'static Bundled> {
    ALL.iter().find(|bundled| bundled.name == name)
}

impl Bundled {
    pub fn package(&self) -> Package {
        Package {
            name: self.name.to_owned(),
            digest: self.digest,
            size: self.bytes.len(),
            origin: Origin::Bundled(self.bytes),
        }
    }
}
