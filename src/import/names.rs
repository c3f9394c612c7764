//! What the names of columns and files say.

use std::collections::HashMap;
use std::path::Path;

use super::cell::FileCell;

pub(super) const NETLOGO_RUN: &str = "[run number]";

pub(super) const RUNS: &[&str] = &[
    "run",
    "runid",
    "runnumber",
    "runno",
    "runnum",
    "runindex",
    "replicate",
    "replication",
    "rep",
    "repetition",
    "trial",
    "ensemble",
    "simulation",
    "simid",
    "simulationid",
    "realisation",
    "realization",
];
pub(super) const SEEDS: &[&str] = &["seed", "randomseed", "rngseed", "randseed", "rng"];
/// Where a table has several of these, the first in this list is the step.
pub(super) const STEPS: &[&str] = &[
    "step",
    "tick",
    "ticks",
    "timestep",
    "itno",
    "time",
    "t",
    "simtime",
    "iteration",
    "iter",
    "generation",
    "day",
    "round",
    "frame",
    "period",
    "week",
    "month",
    "year",
    "steps",
];
/// Steps with these names may be the times of events.
pub(super) const TIMES: &[&str] = &["time", "t", "simtime"];
pub(super) const AGENTS: &[&str] =
    &["agentid", "agent", "personid", "uniqueid", "entityid", "who", "id"];
pub(super) const VARIABLES: &[&str] =
    &["variable", "metric", "measure", "var", "observable", "quantity", "statistic", "name", "key"];
pub(super) const VALUES: &[&str] = &["value", "val"];
/// These measure the computer and not the model.
pub(super) const TIMINGS: &[&str] = &[
    "runduration",
    "steppersec",
    "stepspersec",
    "walltime",
    "wallclock",
    "cputime",
    "runtime",
    "timestamp",
    "behaviorspacerunnumber",
    "timer",
    "dateandtime",
];

/// A name without its letter case, spaces and punctuation.
pub(super) fn simple(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn is_one_of(name: &str, list: &[&str]) -> bool {
    name.len() < 32 && list.contains(&&*simple(name))
}

/// Whether this is what a data frame calls its index.
pub(super) fn is_index(name: &str) -> bool {
    name.is_empty() || is_one_of(name, &["unnamed0", "index"])
}

/// What a run is called after the column that numbers it.
pub(super) fn run_label(column: &str) -> String {
    let name = column.trim_matches(['[', ']']).to_lowercase();
    if name.starts_with("run") { "run".to_owned() } else { name }
}

/// Whether a line that holds this name is likely to be the header.
pub(super) fn is_known(name: &str) -> bool {
    let lists = [RUNS, SEEDS, &STEPS[..7], AGENTS, &VARIABLES[..2], VALUES];
    name.len() < 32 && !name.ends_with(':') && {
        let name = simple(name);
        lists.iter().any(|list| list.contains(&&*name))
    }
}

/// Whether two names differ in letter case at most.
pub(super) fn same(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

/// Whether a user means this metric: `wealth` names `Wealth`, `agent.wealth` and
/// `wealth[region=north]` too.
pub(crate) fn is_named_by(metric: &str, name: &str) -> bool {
    let own = metric.split_once('.').map_or(metric, |(_, own)| own);
    let stratum = metric.split_once('[').filter(|(_, rest)| rest.contains('='));
    [metric, own, stratum.map_or(metric, |(whole, _)| whole)].iter().any(|each| same(each, name))
}

fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.trim_end_matches(".gz");
    match name.rsplit_once('.') {
        Some((stem, kind)) if kind.starts_with(char::is_alphabetic) => stem.to_owned(),
        _ => name.to_owned(),
    }
}

/// The seed in a name such as `seed12.csv` or `out_seed=12`.
pub(super) fn seed_in(path: &Path) -> Option<u64> {
    let name = stem(path).to_lowercase();
    let rest = name.rsplit_once("seed")?.1.trim_start_matches(['_', '-', '=', ' ']);
    rest[..rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len())].parse().ok()
}

/// The settings in a name such as `birth_rate=0.2_size=10.csv`.
pub(super) fn settings_in(path: &Path) -> Vec<(String, String)> {
    let (stem, mut settings) = (stem(path), Vec::new());
    let mut pieces = stem.split('=');
    let mut name = pieces.next().unwrap_or("");
    for piece in pieces {
        let (value, next) = piece.split_once(['_', ',', ' ']).unwrap_or((piece, ""));
        if !name.is_empty()
            && !simple(name).ends_with("seed")
            && !is_one_of(name, RUNS)
            && FileCell::spelled(value) != Some(FileCell::EMPTY)
        {
            settings.push((name.to_owned(), value.to_owned()));
        }
        name = next;
    }
    settings
}

/// The numbers in a file's name, which tell its run, and the words, which tell its report.
pub(super) fn numbers_and_words(path: &Path) -> (String, String) {
    let stem = stem(path);
    let pieces = |keep: fn(char) -> bool| {
        stem.split(move |c| !keep(c)).filter(|piece| !piece.is_empty()).collect::<Vec<_>>()
    };
    let is_filler = |word: &&str| is_one_of(word, SEEDS) || is_one_of(word, RUNS);
    let words: Vec<_> =
        pieces(char::is_alphabetic).into_iter().filter(|word| !is_filler(word)).collect();
    (pieces(|c| c.is_ascii_digit()).join("-"), words.last().copied().unwrap_or("").to_owned())
}

/// Finds names by their exact spelling, or else whatever their letter case.
pub(super) struct Spellings<T>(HashMap<String, T>, HashMap<String, T>);

impl<T: Clone> Spellings<T> {
    pub fn new<'a>(names: impl Iterator<Item = (&'a str, T)>) -> Self {
        let mut spellings = Self(HashMap::new(), HashMap::new());
        for (name, item) in names {
            spellings.1.entry(name.to_lowercase()).or_insert(item.clone());
            spellings.0.insert(name.to_owned(), item);
        }
        spellings
    }

    pub fn get(&self, name: &str) -> Option<T> {
        self.0.get(name).or_else(|| self.1.get(&name.to_lowercase())).cloned()
    }
}
