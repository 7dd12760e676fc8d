//! The schema library seeds its hash tables through `getrandom`, and the sandbox has no randomness.
//! A fixed seed is safe here, since fuel bounds what colliding keys can cost.

/// The hook that `getrandom_backend="custom"` links to.
///
/// # Safety
///
/// `destination` must be valid for writing `length` bytes.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    destination: *mut u8,
    length: usize,
) -> Result<(), getrandom::Error> {
    for index in 0..length {
        // SAFETY: the index is within the caller's buffer.
        unsafe { destination.add(index).write((index as u8).wrapping_mul(167).wrapping_add(13)) };
    }
    Ok(())
}
