//! Resource quantities, such as `500m` and `1.5Gi`.

use std::cmp::Ordering;
use std::fmt;

use crate::{Node, Value};

const ONE: i128 = 1_000_000_000;
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

/// An amount, exact to a billionth and saturating near 10^29. `Display` writes the canonical form.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
}

impl Quantity {
    /// Reads a quantity. As in Kubernetes, the digits may be missing: `Mi` is zero.
    pub fn parse(text: &str) -> Option<Self> {
        fn digits(text: &str) -> (&str, &str) {
            text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
        }
        let (whole, rest) = digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
        let position = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
        let (notation, tens, twos) = match (position(&DECIMAL_SUFFIXES), position(&BINARY_SUFFIXES))
        {
            _ if text.is_empty() => return None,
            (Some(index), _) => (Notation::Decimal, index as i64 * 3 - 9, 0),
            (_, Some(index)) => (Notation::Binary, 0, index as u32 * 10),
            _ => (Notation::Exponent, suffix.strip_prefix(['e', 'E'])?.parse().ok()?, 0),
        };
        let mut nanos = scale(whole, fraction, tens.saturating_add(9), twos);
        if notation == Notation::Binary {
            nanos = nanos.min(i128::from(i64::MAX) * ONE);
        }
        Some(Self { nanos: if text.starts_with('-') { -nanos } else { nanos }, notation })
    }

    /// Reads a field as the API server does: a number, or a string with any spaces around it.
    pub fn from_node(node: &Node) -> Option<Self> {
        match &node.value {
            Value::String(text) => {
                Self::parse(text.trim_matches(|c: char| c.is_whitespace() && !c.is_control()))
            }
            Value::Int(value) => Some(Self::from(*value)),
            // These are the floats that Go writes without an exponent.
            Value::Float(value) if (1e-6..1e21).contains(&value.abs()) => {
                Self::parse(&value.to_string())
            }
            Value::Float(value) => Self::parse(&format!("{value:e}")),
            _ => None,
        }
    }

    /// The amount in billionths.
    pub fn nanos(self) -> i128 {
        self.nanos
    }

    /// The amount, if it is whole and fits.
    pub fn as_i64(self) -> Option<i64> {
        self.is_whole().then(|| i64::try_from(self.nanos / ONE).ok())?
    }

    /// Whether the amount has no fraction.
    pub fn is_whole(self) -> bool {
        self.nanos % ONE == 0
    }

    /// The nearest float.
    pub fn as_f64(self) -> f64 {
        self.nanos as f64 / ONE as f64
    }

    /// The sum, in this quantity's notation, or in `other`'s if this quantity is zero.
    pub fn plus(self, other: Self) -> Self {
        let notation = if self.nanos == 0 { other.notation } else { self.notation };
        Self { nanos: self.nanos.saturating_add(other.nanos).max(-i128::MAX), notation }
    }

    /// The difference.
    pub fn minus(self, other: Self) -> Self {
        self.plus(Self { nanos: -other.nanos, ..other })
    }

    /// Rounded away from zero to a thousandth, as the server stores resource lists.
    pub fn rounded_to_milli(self) -> Self {
        const MILLI: i128 = ONE / 1000;
        let size = self.nanos.abs().saturating_add(MILLI - 1) / MILLI * MILLI;
        Self { nanos: size * self.nanos.signum(), ..self }
    }
}

/// `whole.fraction` times 10^`tens` times 2^`twos`, rounded up.
fn scale(whole: &str, fraction: &str, tens: i64, twos: u32) -> i128 {
    // Beyond this, further digits only decide the rounding, and the product below might overflow.
    let enough = (i128::MAX / 20) >> twos;
    let (mut digits, mut tens) = (0_i128, tens.saturating_sub(fraction.len() as i64));
    let mut inexact = false;
    for digit in whole.bytes().chain(fraction.bytes()) {
        if digits < enough {
            digits = digits * 10 + i128::from(digit - b'0');
        } else {
            inexact |= digit != b'0';
            tens = tens.saturating_add(1);
        }
    }
    let digits = (digits + i128::from(inexact)) << twos;
    let power = 10_i128.saturating_pow(tens.unsigned_abs().min(40) as u32);
    if tens >= 0 {
        digits.saturating_mul(power)
    } else {
        digits / power + i128::from(digits % power != 0)
    }
}

impl From<i64> for Quantity {
    fn from(value: i64) -> Self {
        Self { nanos: i128::from(value) * ONE, notation: Notation::Decimal }
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Divides by `base` while that is exact, and counts the steps.
        fn reduce(mut amount: i128, base: i128, most: usize) -> (i128, usize) {
            let mut steps = 0;
            while steps < most && amount % base == 0 {
                (amount, steps) = (amount / base, steps + 1);
            }
            (amount, steps)
        }
        if self.nanos == 0 {
            return f.write_str("0");
        }
        if self.notation == Notation::Binary
            && self.nanos % ONE == 0
            && self.nanos.abs() >= 1024 * ONE
        {
            let (amount, steps) = reduce(self.nanos / ONE, 1024, BINARY_SUFFIXES.len() - 1);
            return write!(f, "{amount}{}", BINARY_SUFFIXES[steps]);
        }
        let (amount, steps) = reduce(self.nanos, 1000, DECIMAL_SUFFIXES.len() - 1);
        match (self.notation, steps as i32 * 3 - 9) {
            (Notation::Exponent, exponent) if exponent != 0 => write!(f, "{amount}e{exponent}"),
            _ => write!(f, "{amount}{}", DECIMAL_SUFFIXES[steps]),
        }
    }
}
