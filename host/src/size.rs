//! Byte counts as people write them: `256MiB`, or `256Mi` as in Kubernetes.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size(pub usize);

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (number, unit) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let unit = unit.trim_start().to_ascii_lowercase();
        let factor = match unit.strip_suffix('b').unwrap_or(&unit) {
            "" => Some(1),
            "k" => Some(1_000),
            "m" => Some(1_000_000),
            "g" => Some(1_000_000_000),
            "ki" => Some(1 << 10),
            "mi" => Some(1 << 20),
            "gi" => Some(1 << 30),
            _ => None,
        };
        let bytes = number
            .parse::<usize>()
            .ok()
            .zip(factor)
            .and_then(|(number, factor)| number.checked_mul(factor));
        bytes.map(Self).ok_or_else(|| {
            format!("{text:?} is not a size; write a whole number and a unit, such as 256MiB")
        })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
        let (factor, unit) =
            units.into_iter().find(|(factor, _)| self.0 >= *factor).unwrap_or((1, "bytes"));
        let decimals = usize::from(!self.0.is_multiple_of(factor));
        write!(f, "{:.decimals$} {unit}", self.0 as f64 / factor as f64)
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)
            .map_err(|_| de::Error::custom("write a size as a string, such as \"32MiB\""))?;
        text.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_writes_sizes() {
        let shown = ["256Mi", "256 MiB", "1536KiB", "1G", "12"]
            .map(|text| text.parse::<Size>().unwrap().to_string());
        assert_eq!(shown, ["256 MiB", "256 MiB", "1.5 MiB", "953.7 MiB", "12 bytes"]);
        for wrong in ["", "MiB", "-1", "1.5Gi", "99999999999999Gi"] {
            assert!(wrong.parse::<Size>().is_err(), "{wrong}");
        }
    }
}
