//! A line of progress, on a terminal only.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::runner::lock;

/// A test that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_secs(2);
const REFRESH: Duration = Duration::from_millis(250);

pub(super) struct Progress {
    test: String,
    total: usize,
    start: Instant,
    /// Runs done, and when to draw next.
    state: Mutex<(usize, Duration)>,
}

impl Progress {
    pub fn on_terminal(test: &str, total: usize) -> Option<Self> {
        let test = test.chars().filter(|character| !character.is_control()).take(30).collect();
        std::io::stderr().is_terminal().then(|| Self {
            test,
            total,
            start: Instant::now(),
            state: Mutex::new((0, PATIENCE)),
        })
    }

    pub fn count_run(&self) {
        let (elapsed, mut state) = (self.start.elapsed(), lock(&self.state));
        state.0 += 1;
        if elapsed >= state.1 {
            state.1 = elapsed + REFRESH;
            let (done, total) = (state.0, self.total.max(state.0));
            let left = elapsed.as_secs_f64() * (total - done) as f64 / done as f64;
            let left = if left < 120.0 {
                format!("{left:.0} s")
            } else {
                format!("{:.0} min", left / 60.0)
            };
            _ = write!(
                std::io::stderr(),
                "\r\x1b[K{}: {done} of {total} runs, about {left} left",
                self.test
            );
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if lock(&self.state).1 > PATIENCE {
            _ = write!(std::io::stderr(), "\r\x1b[K");
        }
    }
}
