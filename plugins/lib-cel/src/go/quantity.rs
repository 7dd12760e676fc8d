//! Resource quantities such as `500m` and `2Gi`, with exact arithmetic to 36 digits.
//!
//! `vetbox_manifest::Quantity` is a separate parser, for the quantities in a manifest's fields.

use std::cmp::Ordering;

use super::split_digits;

/// Quantities are rounded up to this power of ten.
const NANO: i32 = -9;
/// Further digits of a literal only round it up.
const DIGITS_KEPT: i128 = 10_i128.pow(36);

/// `digits` times ten to the `power`.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    digits: i128,
    power: i32,
    /// The server holds long literals, and those like `1.5Gi`, in a form that is never an integer.
    is_compact: bool,
}

impl From<i64> for Quantity {
    fn from(number: i64) -> Self {
        Self { digits: number.into(), power: 0, is_compact: true }
    }
}

impl Quantity {
    /// Reads a quantity.
    pub fn parse(text: &str) -> Option<Self> {
        let (whole, rest) = split_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let (power, shift) = scale(suffix).filter(|_| !text.is_empty())?;
        let length = whole.trim_start_matches('0').len().max(1) + fraction.len();
        let mut quantity = Self::from(0);
        quantity.power = power.saturating_sub(fraction.len() as i32);
        quantity.is_compact = match shift {
            0 => length <= 18 && quantity.power >= NANO,
            _ => fraction.is_empty() && length + shift * 3 / 10 <= 14,
        };
        if !quantity.is_compact && whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let (room, mut inexact) = (DIGITS_KEPT >> shift, false);
        for digit in whole.bytes().chain(fraction.bytes()) {
            if quantity.digits < room {
                quantity.digits = quantity.digits * 10 + i128::from(digit - b'0');
            } else {
                quantity.power = quantity.power.saturating_add(1);
                inexact |= digit != b'0';
            }
        }
        quantity.digits = (quantity.digits + i128::from(inexact)) << shift;
        while quantity.power < NANO {
            quantity.digits = (quantity.digits + 9) / 10;
            quantity.power = if quantity.digits <= 1 { NANO } else { quantity.power + 1 };
        }
        if shift > 0 && quantity.compare(&i64::MAX.into()).is_gt() {
            quantity = Self { is_compact: false, ..i64::MAX.into() };
        }
        quantity.digits *= if text.starts_with('-') { -1 } else { 1 };
        Some(quantity)
    }

    /// -1, 0 or 1.
    pub fn sign(&self) -> i64 {
        self.digits.signum() as i64
    }

    /// The value, if the server takes it for an integer; `1000m` and `1.0` it does not.
    pub fn integer(&self) -> Option<i64> {
        let factor = 10_i128.checked_pow(self.power.try_into().ok()?)?;
        self.digits.checked_mul(factor).filter(|_| self.is_compact)?.try_into().ok()
    }

    /// The nearest float, nearly.
    pub fn approximate(&self) -> f64 {
        let factor = format!("1e{}", self.power).parse().unwrap_or(f64::INFINITY);
        self.digits as f64 * factor
    }

    /// This plus `sign` times `other`.
    pub fn plus(&self, other: &Self, sign: i128) -> Self {
        let (mut coarse, mut fine) = (*self, Self { digits: other.digits * sign, ..*other });
        let is_compact = self.is_compact && other.is_compact;
        if fine.digits == 0 || coarse.digits == 0 {
            return Self { is_compact, ..if fine.digits == 0 { coarse } else { fine } };
        }
        if coarse.power < fine.power {
            std::mem::swap(&mut coarse, &mut fine);
        }
        while coarse.power > fine.power {
            if coarse.digits.abs() < DIGITS_KEPT {
                (coarse.digits, coarse.power) = (coarse.digits * 10, coarse.power - 1);
            } else {
                fine.digits /= 10;
                fine.power = if fine.digits == 0 { coarse.power } else { fine.power + 1 };
            }
        }
        let digits = coarse.digits.saturating_add(fine.digits).max(-i128::MAX);
        Self { digits, power: fine.power, is_compact: is_compact && i64::try_from(digits).is_ok() }
    }

    /// The order of two values, whatever their units.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.plus(other, -1).digits.cmp(&0)
    }
}

/// The powers of ten and of two that a suffix stands for.
fn scale(suffix: &str) -> Option<(i32, usize)> {
    let find = |names: &[&str]| names.iter().position(|name| *name == suffix);
    if let Some(at) = find(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]) {
        return Some((NANO + 3 * at as i32, 0));
    }
    if let Some(at) = find(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]) {
        return Some((0, 10 * (at + 1)));
    }
    Some((suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as i32, 0))
}
