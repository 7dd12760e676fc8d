//! SHA-256, which names components and keys the verdict cache.

use sha2::{Digest as _, Sha256};

pub type Digest = [u8; 32];

pub fn digest(bytes: &[u8]) -> Digest {
    Sha256::digest(bytes).into()
}
