//! Numbers as CUE has them: decimal, so that 100 times 1.1 is exactly 110.

use std::cmp::Ordering;

use vetbox_manifest::{Node, Value};

/// A fraction while it fits in 128 bits, with a float to fall back on.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    /// The numerator and a positive denominator.
    exact: Option<(i128, i128)>,
    pub rough: f64,
}

impl Number {
    pub fn of(node: &Node) -> Option<Self> {
        match node.value {
            Value::Int(value) => Some(Self::whole(value)),
            // The shortest spelling of a float is the decimal that its author wrote.
            Value::Float(value) => Self::parse(&value.to_string()),
            _ => None,
        }
    }

    fn whole(value: i64) -> Self {
        Self { exact: Some((value.into(), 1)), rough: value as f64 }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let rough = text.parse::<f64>().ok().filter(|value| value.is_finite())?;
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let numerator = format!("{whole}{fraction}").parse().ok();
        Some(Self { exact: numerator.zip(10_i128.checked_pow(fraction.len() as u32)), rough })
    }

    /// Reads `operationWith`: an integer, or a string such as `0.5` or `50%`.
    pub fn operand(node: &Node) -> Option<Self> {
        let Some(text) = node.as_str() else { return Self::of(node) };
        match text.strip_suffix('%') {
            Some(percentage) => Self::parse(percentage)?.apply("/", Self::whole(100)),
            None => Self::parse(text),
        }
    }

    /// The result of `+`, `-`, `*` or `/`. Gives `None` for another sign, and for division by zero.
    pub fn apply(self, operation: &str, other: Self) -> Option<Self> {
        let rough = match operation {
            "+" => self.rough + other.rough,
            "-" => self.rough - other.rough,
            "*" => self.rough * other.rough,
            "/" if other.rough != 0.0 => self.rough / other.rough,
            _ => return None,
        };
        let exact = self.exact.zip(other.exact).and_then(|((a, b), (c, d))| {
            let (ad, cb) = (a.checked_mul(d)?, c.checked_mul(b)?);
            match operation {
                "+" => ad.checked_add(cb).zip(b.checked_mul(d)),
                "-" => ad.checked_sub(cb).zip(b.checked_mul(d)),
                "*" => a.checked_mul(c).zip(b.checked_mul(d)),
                _ => ad.checked_mul(c.signum()).zip(cb.checked_abs()),
            }
        });
        let rough = exact.map_or(rough, |(above, below)| above as f64 / below as f64);
        Some(Self { exact, rough })
    }

    pub fn compare(self, other: Self) -> Ordering {
        match self.apply("-", other).and_then(|difference| difference.exact) {
            Some((difference, _)) => difference.cmp(&0),
            None => self.rough.total_cmp(&other.rough),
        }
    }
}
