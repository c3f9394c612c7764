//! Dates and times of day, as seconds since 1970.

use crate::record::days_to_month;

pub(super) const DAY: f64 = 86_400.0;
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// The seconds in a date, a time of day, or both. `is_day_first` settles `01/02/2024`.
pub(super) fn seconds(text: &str, is_day_first: bool) -> Option<f64> {
    let Some(colon) = text.find(':') else { return Some(days(text, is_day_first)? * DAY) };
    let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let clock = clock_seconds(&text[date.len()..])?;
    let date = date.trim_end_matches([' ', 'T', ',']);
    // Python writes a duration as `2 days 03:00:00`.
    let days = match date.strip_suffix(" days").or(date.strip_suffix(" day")) {
        Some(count) => count.parse::<i32>().ok()?.into(),
        None if date.is_empty() => 0.0,
        None => days(date, is_day_first)?,
    };
    Some(days * DAY + clock)
}

/// `13:30`, `1:30:15.5 PM` or `13:30:00+02:00`.
fn clock_seconds(text: &str) -> Option<f64> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len());
    let mut seconds = 0.0;
    for (index, field) in text[..end].split(':').enumerate() {
        let value: f64 = field.replace(',', ".").parse().ok()?;
        if index > 0 && (value >= 61.0 || field.len() < 2) {
            return None;
        }
        seconds += value * [3600.0, 60.0, 1.0].get(index)?;
    }
    match &*text[end..].trim().to_ascii_uppercase() {
        "" | "Z" | "UTC" => Some(seconds),
        "AM" => Some(seconds % (DAY / 2.0)),
        "PM" => Some(seconds % (DAY / 2.0) + DAY / 2.0),
        zone => {
            let offset: i32 = zone.replace(':', "").parse().ok()?;
            let minutes =
                if zone.len() > 3 { offset / 100 * 60 + offset % 100 } else { offset * 60 };
            Some(seconds - 60.0 * f64::from(minutes))
        }
    }
}

/// Days since 1970 of `2024-02-01`, `2024-02`, `2024Q1`, `1.2.2024`, `2/1/24` or `1 Feb 2024`.
fn days(text: &str, is_day_first: bool) -> Option<f64> {
    let pieces = text.split(|c| "-/., Q年月日".contains(c)).filter(|piece| !piece.is_empty());
    let pieces: Vec<&str> = pieces.take(4).collect();
    let named = |piece: &str| {
        let start = piece.get(..3)?;
        MONTHS.iter().position(|month| start.eq_ignore_ascii_case(month))
    };
    let (year, month, day) = match pieces[..] {
        [year, month, day] if year.len() == 4 && named(year).is_none() => (year, month, day),
        // With a short year, `1.2.10` is more likely a version or a section.
        [_, _, year]
            if year.len() != 4 && (year.len() != 2 || text.contains('.') && text.len() < 8) =>
        {
            return None;
        }
        [day, month, year] if named(month).is_some() || is_day_first && named(day).is_none() => {
            (year, month, day)
        }
        [month, day, year] => (year, month, day),
        [month, year] if named(month).is_some() && year.len() == 4 => (year, month, "1"),
        [year, month] if year.len() == 4 && !text.contains(['.', ',', ' ']) => (year, month, "1"),
        _ => return None,
    };
    let century = if year.len() == 2 { if year < "50" { 2000 } else { 1900 } } else { 0 };
    let month = named(month)
        .map(|index| index as i64 + 1)
        .or_else(|| month.parse::<u8>().ok().map(i64::from))?;
    let month = if text.contains('Q') { 3 * month - 2 } else { month };
    let (year, day) = (century + year.parse::<i64>().ok()?, day.parse::<i64>().ok()?);
    ((1..=12).contains(&month) && (1..=31).contains(&day))
        .then(|| (days_to_month(year, month) + day - 1) as f64)
}
