//! How a file's own times become the steps of a run record, and back.

use serde::{Deserialize, Serialize};

/// Step 0 is at `origin`, and each further step `unit` later. So a file gives the same steps whether
/// its times are minutes, days or dates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TimeScale {
    pub origin: f64,
    pub unit: f64,
    /// Whether the times are dates, as seconds since 1970.
    pub is_date: bool,
}

impl Default for TimeScale {
    fn default() -> Self {
        Self::STEPS
    }
}

impl TimeScale {
    /// Its key among the settings that a baseline was read with.
    pub const KEY: &str = "found time";
    /// For times that are steps already.
    pub const STEPS: Self = Self { origin: 0.0, unit: 1.0, is_date: false };

    /// The times of a stretch of steps, in words.
    pub fn describe(&self, first: u64, last: u64) -> String {
        let [first, last] = [first, last.max(first)].map(|step| self.show(self.time(step)));
        let label = if self.is_date { "" } else { "time " };
        if first == last { format!("{label}{first}") } else { format!("{label}{first} to {last}") }
    }

    /// The time of a step.
    pub fn time(&self, step: u64) -> f64 {
        self.origin + self.unit * step as f64
    }

    /// A time as the file would give it.
    pub fn show(&self, time: f64) -> String {
        const DAY: i64 = 86_400;
        if !self.is_date {
            let decimals = (3.0 - self.unit.log10().floor()).clamp(0.0, 20.0) as usize;
            return format!("{time:.decimals$}")
                .parse()
                .map_or(time, |short: f64| short + 0.0)
                .to_string();
        }
        let seconds = time.round().clamp(-1e12, 1e12) as i64;
        let (year, month, day) = civil(seconds.div_euclid(DAY));
        let (date, clock) = (format!("{year:04}-{month:02}-{day:02}"), seconds.rem_euclid(DAY));
        match self.unit < 0.9 * DAY as f64 {
            true => format!("{date} {:02}:{:02}:{:02}", clock / 3600, clock / 60 % 60, clock % 60),
            false => date,
        }
    }
}

/// The days from 1970 to the start of a month.
pub(crate) fn days_to_month(year: i64, month: i64) -> i64 {
    // In a year that starts with March, the leap day comes last.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 - 719_468
}

/// The year, month and day that is so many days after the start of 1970.
fn civil(days: i64) -> (i64, i64, i64) {
    let latest = 12 * 1970 + (days as f64 / 30.436_875) as i64 + 2;
    let start = |months: i64| days_to_month(months.div_euclid(12), months.rem_euclid(12) + 1);
    let months = (latest - 6..=latest).rfind(|&months| start(months) <= days).unwrap_or(latest);
    (months.div_euclid(12), months.rem_euclid(12) + 1, days - start(months) + 1)
}
