//! Where a run's agents were over time, and the file that keeps this for one approved run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::numbers::Scale;
use crate::Error;
use crate::record::{Baseline, read_versioned, write_atomically};
use crate::sim::{RunId, stable_hash};

const FORMAT: &str = "simwarden-frames";
const VERSION: u64 = 1;

/// The values of one coordinate: at each step, each agent's.
pub(crate) type Reel = BTreeMap<u64, Vec<(u64, f64)>>;

/// One run's agents at some of its steps.
#[derive(Serialize, Deserialize)]
pub(crate) struct Film {
    pub run: RunId,
    /// The ranges of x and y, on which positions are whole numbers.
    scales: [Scale; 2],
    /// The most agents that any frame had, shown or not.
    population: usize,
    /// Each is a step, then the number, x and y of each agent.
    frames: Vec<(u64, Vec<u32>)>,
}

/// The films of a page.
#[derive(Serialize)]
pub(crate) struct Scene {
    pub axes: [String; 2],
    /// A run that is taken to be healthy.
    pub reference: Option<Film>,
    pub is_approved: bool,
    pub films: Vec<Film>,
}

#[derive(Serialize, Deserialize)]
struct FramesFile {
    format: String,
    version: u64,
    /// Ties the frames to the baseline that they were recorded with.
    baseline: String,
    axes: [String; 2],
    film: Film,
}

impl Film {
    pub const MOST_FRAMES: u64 = 120;
    pub const MOST_AGENTS: usize = 150;

    /// Joins the two coordinates by step and agent. `None` if they never meet.
    pub fn of(run: RunId, [xs, ys]: &[Reel; 2], population: usize) -> Option<Self> {
        let scale = |reel: &Reel| Scale::over(reel.values().flatten().map(|(_, value)| *value));
        let (scales, mut numbers) = ([scale(xs), scale(ys)], BTreeMap::new());
        let mut frames = Vec::new();
        for (step, xs) in xs {
            let Some(ys) = ys.get(step) else { continue };
            let (ys, mut frame) = (BTreeMap::from_iter(ys.iter().copied()), Vec::new());
            for (agent, x, y) in
                xs.iter().filter_map(|(agent, x)| Some((agent, *x, *ys.get(agent)?)))
            {
                let next = numbers.len() as u32;
                let number = *numbers.entry(agent).or_insert(next);
                frame.extend([number, scales[0].place(x), scales[1].place(y)]);
            }
            frames.push((*step, frame));
        }
        (!numbers.is_empty()).then_some(Self { run, scales, population, frames })
    }

    /// The file beside a baseline that holds an approved run's frames.
    pub fn path(baseline: &Path) -> PathBuf {
        baseline.with_extension("frames.json")
    }

    /// The approved run's frames, if they were recorded with this baseline and these axes.
    pub fn load(path: &Path, baseline: &Baseline, axes: &[String; 2]) -> Option<Self> {
        let stored: FramesFile = read_versioned(path, FORMAT, VERSION).ok()?;
        (stored.baseline == fingerprint(baseline) && stored.axes == *axes).then_some(stored.film)
    }

    pub fn save(self, path: &Path, baseline: &Baseline, axes: &[String; 2]) -> Result<(), Error> {
        let (format, baseline, axes) = (FORMAT.to_owned(), fingerprint(baseline), axes.clone());
        let stored = FramesFile { format, version: VERSION, baseline, axes, film: self };
        write_atomically(path, |out| writeln!(out, "{}", serde_json::json!(stored)))
    }
}

fn fingerprint(baseline: &Baseline) -> String {
    let first = serde_json::to_vec(&baseline.runs.first()).unwrap_or_default();
    format!("{:016x}", stable_hash(&first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_frames_of_version_1_still_open() {
        let path = Path::new("tests/stored/baseline-1.json");
        let axes = ["x", "y"].map(str::to_owned);
        let film = Film::load(&Film::path(path), &Baseline::load(path).unwrap(), &axes).unwrap();
        assert_eq!((film.population, film.frames.len()), (2, 4));
    }
}
