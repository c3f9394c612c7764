//! Times the statistics, and their Python peers in turn with them.
//!
//! `cargo bench --bench stats -- PYTHON [WORK...]`, where PYTHON has numpy and scipy.
//! With `-` for PYTHON, or no argument, only this crate is timed.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use simwarden::stats::{self, Alternative::TwoSided, Resampling};
use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const ROUNDS: usize = 5;
const PEERS: [&str; 3] = ["numpy f32", "numpy f64", "scipy"];

/// The best time of as many calls as fit in a fifth of a second, in milliseconds.
fn best_time(work: &dyn Fn()) -> f64 {
    let (start, mut best) = (Instant::now(), Duration::MAX);
    while start.elapsed() < Duration::from_millis(200) {
        let call = Instant::now();
        work();
        best = best.min(call.elapsed());
    }
    best.as_secs_f64() * 1e3
}

fn main() -> std::io::Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/time_stats.py");
    let start = |python| {
        Command::new(python).arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()
    };
    let mut peer = arguments.next().filter(|python| python != "-").map(start).transpose()?;
    let chosen: Vec<String> = arguments.collect();

    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut normal = || {
        (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt()
            * (std::f64::consts::TAU * rng.random::<f64>()).cos()
    };
    let mut rows = |count: usize, width: usize| -> Vec<Vec<f64>> {
        (0..count).map(|_| (0..width).map(|_| normal()).collect()).collect()
    };
    let (x, y, batch, large) = (rows(200, 50), rows(200, 50), rows(2000, 100), rows(2, 1_000_000));
    let weights: Vec<Vec<f64>> =
        rows(1000, 60).iter().map(|row| row.iter().map(|value| value.abs()).collect()).collect();
    let (before, after) = (rows(50, 1000), rows(50, 1000));
    let resampling = Resampling { resamples: 999, seed: 0 };
    let each_pair = |samples: &[Vec<f64>], test: fn(&[f64], &[f64], _) -> _| {
        for pair in samples.chunks(2) {
            black_box(Result::unwrap(test(&pair[0], &pair[1], TwoSided)));
        }
    };
    let works: &[(&str, &str, &dyn Fn())] = &[
        ("max-t", "max-T, 50+50 runs, 1,000 features, 9,999 resamples", &|| {
            _ = black_box(stats::max_t(&before, &after, 9999).unwrap())
        }),
        ("energy", "Energy, 200+200 runs, 50 features, 999 resamples", &|| {
            _ = black_box(stats::energy(&x, &y, resampling).unwrap())
        }),
        ("mmd", "MMD, the same", &|| _ = black_box(stats::mmd(&x, &y, None, resampling).unwrap())),
        ("js-matrix", "Jensen-Shannon matrix, 1,000 runs, 60 categories", &|| {
            _ = black_box(stats::jensen_shannon_matrix(&weights).unwrap())
        }),
        ("ks-batch", "Kolmogorov-Smirnov, 1,000 tests of 100+100", &|| {
            each_pair(&batch, stats::kolmogorov_smirnov)
        }),
        ("ks-large", "Kolmogorov-Smirnov, 1e6+1e6", &|| {
            each_pair(&large, stats::kolmogorov_smirnov)
        }),
        ("mw-batch", "Mann-Whitney, 1,000 tests of 100+100", &|| {
            each_pair(&batch, stats::mann_whitney)
        }),
        ("mw-large", "Mann-Whitney, 1e6+1e6", &|| each_pair(&large, stats::mann_whitney)),
    ];

    println!("| Work | simwarden | {} |\n|---|--:|--:|--:|--:|", PEERS.join(" | "));
    for (name, title, work) in works
        .iter()
        .filter(|(name, ..)| chosen.is_empty() || chosen.iter().any(|wanted| wanted == name))
    {
        let (mut ours, mut theirs) = (f64::MAX, std::collections::BTreeMap::new());
        for _ in 0..ROUNDS {
            ours = ours.min(best_time(work));
            let Some(peer) = &mut peer else { continue };
            writeln!(peer.stdin.as_mut().expect("piped"), "{name}")?;
            let mut answer = String::new();
            BufReader::new(peer.stdout.as_mut().expect("piped")).read_line(&mut answer)?;
            for (peer, time) in serde_json::from_str::<Vec<(String, f64)>>(&answer)? {
                let best = theirs.entry(peer).or_insert(time);
                *best = time.min(*best);
            }
        }
        let cell = |time: &f64| format!("{time:.2} ({:.1}x)", time / ours);
        let cells = PEERS.map(|peer| theirs.get(peer).map(cell).unwrap_or_default());
        println!("| {title} | {ours:.2} | {} |", cells.join(" | "));
    }
    peer.map_or(Ok(()), |mut peer| peer.wait().map(drop))
}
