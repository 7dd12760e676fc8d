//! RFC 3339 timestamps and Go's durations.

use std::fmt;
use std::ops::RangeInclusive;

use tz::UtcDateTime;

use super::split_digits;

/// A second, in nanoseconds.
pub const SECOND: i64 = 1_000_000_000;

/// The years 1 to 9999, in Unix time.
const CEL_RANGE: RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;

/// An instant, and the offset that it was written with. The default is the Unix epoch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timestamp {
    seconds: i64,
    nanosecond: u32,
    offset: i32,
}

/// What a calendar and a clock show. Months and days start at 1.
pub(crate) struct Civil {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub days_since_sunday: i64,
    pub days_since_new_year: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
    pub nanosecond: i64,
}

impl Timestamp {
    /// Reads `2006-01-02`, as midnight in UTC.
    pub fn parse_date(text: &str) -> Option<Self> {
        let [year, month, day] = fields(text, '-', [4..=4, 2..=2, 2..=2])?;
        let date = UtcDateTime::new(year, month as u8, day as u8, 0, 0, 0, 0).ok()?;
        Some(Self { seconds: date.unix_time(), ..Self::default() })
    }

    /// Reads `2006-01-02T15:04:05.999+07:00`.
    pub fn parse(text: &str) -> Option<Self> {
        let (date, rest) = text.split_once('T')?;
        let (clock, zone) = rest.split_at(rest.find(['Z', '+', '-'])?);
        let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
        let [hour @ 0..24, minute @ 0..60, second @ 0..60] =
            fields(clock, ':', [1..=2, 2..=2, 2..=2])?
        else {
            return None;
        };
        let offset = match (&zone[..1], fields(&zone[1..], ':', [2..=2, 2..=2])) {
            _ if zone == "Z" => 0,
            ("+", Some([hours @ 0..=24, minutes @ 0..=60])) => hours * 3600 + minutes * 60,
            ("-", Some([hours @ 0..=24, minutes @ 0..=60])) => -hours * 3600 - minutes * 60,
            _ => return None,
        };
        if fraction.is_empty() || !split_digits(fraction).1.is_empty() {
            return None;
        }
        let since_midnight = hour * 3600 + minute * 60 + second - offset;
        let seconds = Self::parse_date(date)?.seconds + i64::from(since_midnight);
        Some(Self { seconds, nanosecond: format!("{fraction:0<9.9}").parse().ok()?, offset })
    }

    pub(crate) fn seconds(&self) -> i64 {
        self.seconds
    }

    pub(crate) fn nanoseconds(&self) -> i128 {
        i128::from(self.seconds) * i128::from(SECOND) + i128::from(self.nanosecond)
    }

    /// A later or earlier instant, if CEL's range holds it.
    pub(crate) fn shifted(&self, nanoseconds: i128) -> Option<Self> {
        let total = self.nanoseconds() + nanoseconds;
        let seconds = i64::try_from(total.div_euclid(SECOND.into())).ok()?;
        let nanosecond = total.rem_euclid(SECOND.into()) as u32;
        CEL_RANGE.contains(&seconds).then_some(Self { seconds, nanosecond, offset: self.offset })
    }

    pub(crate) fn civil(&self, offset: i32) -> Option<Civil> {
        let local = UtcDateTime::from_timespec(self.seconds + i64::from(offset), 0).ok()?;
        Some(Civil {
            year: local.year().into(),
            month: local.month().into(),
            day: local.month_day().into(),
            days_since_sunday: local.week_day().into(),
            days_since_new_year: local.year_day().into(),
            hour: local.hour().into(),
            minute: local.minute().into(),
            second: local.second().into(),
            nanosecond: self.nanosecond.into(),
        })
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Civil { year, month, day, hour, minute, second, .. }) = self.civil(self.offset)
        else {
            return Ok(());
        };
        write!(f, "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")?;
        f.write_str(
            format!(".{:09}", self.nanosecond).trim_end_matches('0').trim_end_matches('.'),
        )?;
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs() / 60);
        match minutes {
            0 => f.write_str("Z"),
            _ => write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        }
    }
}

/// Numbers of these widths, with a separator between them.
pub(crate) fn fields<const N: usize>(
    text: &str,
    separator: char,
    widths: [RangeInclusive<usize>; N],
) -> Option<[i32; N]> {
    let (mut parts, mut numbers) = (text.split(separator), [0; N]);
    for (number, width) in numbers.iter_mut().zip(widths) {
        let (digits, "") = split_digits(parts.next()?) else { return None };
        *number = digits.parse().ok().filter(|_| width.contains(&digits.len()))?;
    }
    parts.next().is_none().then_some(numbers)
}

/// Reads a duration such as `1h30m` or `-1.5s`, in nanoseconds.
pub fn duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total: i128 = 0;
    loop {
        let (whole, after) = split_digits(rest);
        let (fraction, after) = after.strip_prefix('.').map_or(("", after), split_digits);
        let unit_end = after.find(|c: char| c == '.' || c.is_ascii_digit()).unwrap_or(after.len());
        let unit = match &after[..unit_end] {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            _ => return None,
        };
        let whole: u64 = if whole.is_empty() { 0 } else { whole.parse().ok()? };
        let fraction: i128 = format!("{fraction:0<18.18}").parse().ok()?;
        let unit = i128::from(unit);
        total = total.checked_add(i128::from(whole) * unit + fraction * unit / 10_i128.pow(18))?;
        rest = &after[unit_end..];
        if rest.is_empty() {
            return (if text.starts_with('-') { -total } else { total }).try_into().ok();
        }
    }
}

/// Reads OpenAPI's `duration` format: Go's, or any text with a part such as `6w` or `3 days`.
pub fn loose_duration(text: &str) -> Option<i64> {
    /// A unit's abbreviations, the start of its full name, and its length.
    const UNITS: [(&[&str], &str, i64); 8] = [
        (&["ns"], "nano", 1),
        (&["us", "µs"], "micro", 1_000),
        (&["ms"], "milli", 1_000_000),
        (&["s"], "sec", SECOND),
        (&["m"], "min", 60 * SECOND),
        (&["h", "hr"], "hour", 3600 * SECOND),
        (&["d"], "day", 86_400 * SECOND),
        (&["w", "wk"], "week", 604_800 * SECOND),
    ];
    if let Some(exact) = duration(text) {
        return Some(exact);
    }
    let (mut total, mut rest) = (None::<i64>, text);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (count, after) = split_digits(&rest[start..]);
        let after = after.trim_ascii_start();
        rest = after.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == 'µ');
        let word = after[..after.len() - rest.len()].to_ascii_lowercase();
        let unit =
            UNITS.iter().find(|(short, full, _)| short.contains(&&*word) || word.starts_with(full));
        if let Some((_, _, length)) = unit {
            let part = count.parse::<i64>().ok()?.wrapping_mul(*length);
            total = Some(total.unwrap_or(0).wrapping_add(part));
        }
    }
    total
}
