//! How far a test has got, and how long it has left.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::run::lock;
use crate::status::StatusLine;

/// A test that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_secs(2);
const REFRESH: Duration = Duration::from_millis(250);

/// Counts runs on a terminal, and does nothing elsewhere.
pub(super) struct RunCounter(Option<Mutex<CounterState>>);

struct CounterState {
    line: StatusLine,
    test: String,
    start: Instant,
    next_drawing: Duration,
    done: usize,
    total: usize,
}

impl RunCounter {
    pub fn new(test: &str, total: usize) -> Self {
        let test = test.chars().filter(|character| !character.is_control()).take(30).collect();
        let shown = |line| CounterState {
            line,
            test,
            start: Instant::now(),
            next_drawing: PATIENCE,
            done: 0,
            total,
        };
        Self(StatusLine::on_terminal().map(shown).map(Mutex::new))
    }

    /// Adds runs to the total, or takes off some that need not be made.
    pub fn expect(&self, runs: isize) {
        self.0
            .iter()
            .map(lock)
            .for_each(|mut shown| shown.total = shown.total.saturating_add_signed(runs));
    }

    pub fn count_run(&self) {
        let Some(mut shown) = self.0.as_ref().map(lock) else { return };
        shown.done += 1;
        let elapsed = shown.start.elapsed();
        if elapsed >= shown.next_drawing {
            shown.next_drawing = elapsed + REFRESH;
            let (done, total) = (shown.done, shown.total.max(shown.done));
            let left = match elapsed.as_secs_f64() * (total - done) as f64 / done as f64 {
                seconds @ ..120.0 => format!("{seconds:.0} s"),
                seconds => format!("{:.0} min", seconds / 60.0),
            };
            let text = format!("{}: {done} of {total} runs, about {left} left", shown.test);
            shown.line.show(&text);
        }
    }
}
