//! The schedules of CronJobs.

use vetbox_manifest::quote;

struct Column {
    what: &'static str,
    least: u32,
    most: u32,
    /// The words for its values, from the least upwards.
    names: &'static [&'static str],
}

const COLUMNS: [Column; 5] = [
    Column { what: "minute", least: 0, most: 59, names: &[] },
    Column { what: "hour", least: 0, most: 23, names: &[] },
    Column { what: "day", least: 1, most: 31, names: &[] },
    Column {
        what: "month",
        least: 1,
        most: 12,
        names: &[
            "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
        ],
    },
    Column {
        what: "weekday",
        least: 0,
        most: 6,
        names: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
    },
];
const MACROS: &[&str] =
    &["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// Says what is wrong with a schedule.
pub fn check(schedule: &str) -> Result<(), String> {
    if let Some(interval) = schedule.strip_prefix("@every ") {
        return vetbox_cel::go::time::duration(interval)
            .map(drop)
            .ok_or("'@every' takes a duration like '1h30m'".into());
    }
    if schedule.starts_with('@') {
        return if MACROS.contains(&schedule) {
            Ok(())
        } else {
            Err("there is no such macro".into())
        };
    }
    let count = schedule.split_whitespace().count();
    if count != COLUMNS.len() {
        return Err(format!("it has {count} fields instead of 5"));
    }
    for (field, column) in schedule.split_whitespace().zip(&COLUMNS) {
        if let Some(part) = field.split(',').find(|part| !part.is_empty() && !column.allows(part)) {
            let Column { what, least, most, .. } = column;
            return Err(format!(
                "the {what} {} is not a value, range or step within {least}-{most}",
                quote(part)
            ));
        }
    }
    Ok(())
}

impl Column {
    fn allows(&self, part: &str) -> bool {
        let (range, step) = part.split_once('/').unwrap_or((part, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let in_order =
            || self.value(first).zip(self.value(last)).is_some_and(|(first, last)| first <= last);
        step.parse::<u64>().is_ok_and(|step| step > 0) && (matches!(first, "*" | "?") || in_order())
    }

    fn value(&self, text: &str) -> Option<u32> {
        let named = self.names.iter().position(|name| name.eq_ignore_ascii_case(text));
        let value = named.map(|index| self.least + index as u32).or_else(|| text.parse().ok())?;
        (self.least..=self.most).contains(&value).then_some(value)
    }
}
