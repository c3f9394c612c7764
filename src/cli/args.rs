//! The commands and their flags.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::judging::{Judging, Passing};
use crate::Error;
use crate::import::{Decimal, Import, Role, Rows};
use crate::workflow::{Approval, Scope};

/// Tests stochastic and agent-based simulations from their output files, or by running them.
///
/// It reads CSV, TSV, JSON Lines, Parquet, and the files of NetLogo, Mesa, MASON, FLAME, FLAME GPU, Repast,
/// Agents.jl, krABMaga and ixa.
#[derive(Parser)]
#[command(
    name = "simwarden",
    version,
    after_help = "Examples:
  simwarden inspect runs.csv
  simwarden record runs.csv --baseline approved.json --fact 'wealth >= 0'
  simwarden check new-runs.csv --baseline approved.json
  simwarden check --baseline approved.json -- python model.py {seed} {out}

Exit status: 0 for green, 1 for amber and red, 2 for an error."
)]
pub(super) struct Args {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Threads for reading, or simulators run at once [default: one for each core]
    #[arg(long, short = 'j', global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show what is understood of some files: runs, steps, parameters and metrics
    #[command(after_help = "Examples:
  simwarden inspect experiment-table.csv
  simwarden inspect output/ --param density --ignore elapsed --json")]
    Inspect(Inspect),
    /// Approve runs as the baseline
    #[command(after_help = "Examples:
  simwarden record runs.csv --baseline approved.json --fact '0 <= share <= 1'
  simwarden record --baseline approved.json --runs 30 --set size=50,100 -- ./model {seed} {size} {out}")]
    Record(Record),
    /// Say whether runs behave as the baseline's do
    #[command(
        after_help = "The baseline, command, roles and facts given to `record` are remembered.

Examples:
  simwarden check
  simwarden check runs.csv --baseline approved.json
  simwarden check --baseline approved.json -- ./model {seed} {size} {out}"
    )]
    Check(Check),
    /// List the oddest runs of a sweep that has no baseline
    #[command(after_help = "Examples:
  simwarden rank sweep.csv
  simwarden rank sweep.csv --param density --param vision --top 20")]
    Rank(Rank),
    /// Show how the behaviour differs between two baselines
    #[command(after_help = "Examples:
  simwarden diff old.json new.json
  git show main:approved.json | simwarden diff /dev/stdin approved.json")]
    Diff(Diff),
    /// Join the shards of a test, and judge their runs together
    #[command(
        after_help = "Without a baseline, facts and crashes are judged and the runs are ranked.

Examples:
  simwarden check --baseline approved.json --shard 1/2 -- ./model {seed} {out}
  simwarden check --baseline approved.json --shard 2/2 -- ./model {seed} {out}
  simwarden merge shards/ --baseline approved.json"
    )]
    Merge(Merge),
    /// Sum up the tests of a `cargo test` or nextest run as one Markdown comment
    #[command(after_help = "It exits with 1 if a test did not pass.

Examples:
  SIMWARDEN_REPORT=1 cargo test
  simwarden summary --junit junit.xml > comment.md")]
    Summary(SummaryArgs),
}

#[derive(clap::Args)]
pub(super) struct Inspect {
    /// Files, or folders of them; - is standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(clap::Args)]
pub(super) struct Record {
    #[command(flatten)]
    pub test: Test,
    /// Replace the baseline if there is one
    #[arg(long, visible_alias = "force", help_heading = None)]
    pub overwrite: bool,
    /// Replace it only if nothing has changed but these metrics and settings
    #[arg(long, value_name = "A,B", allow_hyphen_values = true, help_heading = None)]
    accept: Option<String>,
    /// Why the change is approved, to be kept in the baseline
    #[arg(long, value_name = "TEXT", help_heading = None)]
    reason: Option<String>,
    /// A parameter's values for the simulator. Every combination is run
    #[arg(
        long,
        value_name = "NAME=A,B",
        conflicts_with = "paths",
        help_heading = "Running a simulator"
    )]
    pub set: Vec<String>,
}

impl Record {
    pub fn may_replace(&self) -> bool {
        self.overwrite || self.accept.is_some()
    }

    pub fn approval(&self) -> Approval {
        let scope = self.accept.clone().map_or(Scope::Everything, Scope::Only);
        Approval { scope, reason: self.reason.clone() }
    }
}

#[derive(clap::Args)]
pub(super) struct Check {
    #[command(flatten)]
    pub test: Test,
    #[command(flatten)]
    pub passing: Passing,
    /// Make all the runs, and list every metric as changed, unchanged or identical
    #[arg(long, conflicts_with_all = ["shard", "quick"], help_heading = None)]
    pub review: bool,
    /// Stop after five runs if they are identical to the approved ones
    #[arg(long, conflicts_with = "paths", help_heading = "Running a simulator")]
    pub quick: bool,
    /// Make only the Kth of N parts of the runs, and write them for `merge`
    #[arg(long, value_name = "K/N", value_parser = shard, conflicts_with = "paths", help_heading = "Running a simulator")]
    pub shard: Option<(usize, usize)>,
    /// The folder for the shard
    #[arg(
        long,
        value_name = "FOLDER",
        default_value = "shards",
        requires = "shard",
        help_heading = "Running a simulator"
    )]
    pub shard_folder: PathBuf,
    #[command(flatten)]
    pub reports: Reports,
}

#[derive(clap::Args)]
pub(super) struct Merge {
    /// Shards, or folders of them
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The file of approved runs
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub passing: Passing,
    #[command(flatten)]
    pub reports: Reports,
}

#[derive(clap::Args)]
pub(super) struct SummaryArgs {
    /// The folder of JSON reports [default: simwarden/reports in cargo's target folder]
    pub folder: Option<PathBuf>,
    /// Also write JUnit XML, with a case for each test
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub(super) struct Reports {
    /// Write a web page with the plots and the suspicious runs
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write a review comment in Markdown
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Write a table with a row for each run
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
}

/// What `record` and `check` share.
#[derive(clap::Args)]
pub(super) struct Test {
    /// Files, or folders of them; - is standard input
    #[arg(value_name = "PATH", conflicts_with = "program")]
    pub paths: Vec<PathBuf>,
    /// The file of approved runs [default: the one in simwarden.json]
    #[arg(long = "baseline", value_name = "FILE")]
    pub named_baseline: Option<PathBuf>,
    /// That file, or the remembered one.
    #[arg(skip)]
    pub baseline: PathBuf,
    /// What every value of a metric must meet, such as 'wealth >= 0'
    #[arg(long, allow_hyphen_values = true)]
    pub fact: Vec<String>,
    #[command(flatten)]
    pub judging: Judging,
    /// Runs at each parameter point [default: 60 in all, or as in the baseline]
    #[arg(long, value_name = "N", conflicts_with = "paths", help_heading = "Running a simulator")]
    pub runs: Option<usize>,
    /// Seconds after which a run is ended, with every process that it started [default: 600]
    #[arg(
        long,
        value_name = "SECONDS",
        conflicts_with = "paths",
        help_heading = "Running a simulator"
    )]
    pub timeout: Option<f64>,
    /// The simulator, started with no shell. {seed}, {NAME}, {out} and {dir} stand for the seed, a
    /// parameter, and a file or folder to write to. Without the last two, standard output is read
    #[arg(last = true, value_name = "PROGRAM")]
    pub program: Vec<String>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(clap::Args)]
pub(super) struct Rank {
    #[command(flatten)]
    pub files: Inspect,
    /// What every value of a metric must meet, such as 'wealth >= 0'
    #[arg(long, allow_hyphen_values = true, help_heading = None)]
    pub fact: Vec<String>,
    /// How many runs to list
    #[arg(long, value_name = "N", default_value_t = 10, help_heading = None)]
    pub top: usize,
    #[command(flatten)]
    pub reports: Reports,
}

#[derive(clap::Args)]
pub(super) struct Diff {
    /// The earlier baseline
    pub old: PathBuf,
    /// The later baseline
    pub new: PathBuf,
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub passing: Passing,
    #[command(flatten)]
    pub reports: Reports,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading files")]
pub(super) struct Reading {
    /// A column that tells runs apart
    #[arg(long, value_name = "COLUMN")]
    run: Vec<String>,
    /// The column of seeds
    #[arg(long, value_name = "COLUMN")]
    seed: Option<String>,
    /// The column of steps or times
    #[arg(long, value_name = "COLUMN")]
    step: Option<String>,
    /// The column of agents' ids
    #[arg(long, value_name = "COLUMN")]
    agent: Option<String>,
    /// A column that is a parameter
    #[arg(long, value_name = "COLUMN", alias = "parameter")]
    param: Vec<String>,
    /// A column that is measured
    #[arg(long, value_name = "COLUMN")]
    metric: Vec<String>,
    /// A measured column whose numbers stand for categories
    #[arg(long, value_name = "COLUMN")]
    category: Vec<String>,
    /// A column that names what each row measures, as in a long table
    #[arg(long, value_name = "COLUMN")]
    variable: Vec<String>,
    /// The column of values in a long table
    #[arg(long, value_name = "COLUMN")]
    value: Option<String>,
    /// A column or metric to leave out
    #[arg(long, value_name = "COLUMN")]
    pub ignore: Vec<String>,
    /// What the rows are, where no column says
    #[arg(long)]
    rows: Option<Rows>,
    /// The decimal mark, where a file leaves it open
    #[arg(long)]
    decimal: Option<Decimal>,
    /// Accept runs that look copied, cut off or mistyped
    #[arg(long)]
    trust_runs: bool,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers
        .filter(|&(index, count)| (1..=count).contains(&index))
        .ok_or("write it as 1/4, up to 4/4")
}

impl Reading {
    pub fn import(&self, facts: &[String], args: &Args) -> Result<Import, Error> {
        let roles = [
            (&self.run[..], Role::Run),
            (self.seed.as_slice(), Role::Seed),
            (self.step.as_slice(), Role::Step),
            (self.agent.as_slice(), Role::Agent),
            (&self.param, Role::Parameter),
            (&self.metric, Role::Metric),
            (&self.category, Role::Category),
            (&self.variable, Role::Variable),
            (self.value.as_slice(), Role::Value),
            (&self.ignore, Role::Ignore),
        ];
        let columns =
            roles.iter().flat_map(|(names, role)| names.iter().map(move |name| (name, *role)));
        let mut seen = std::collections::HashMap::new();
        let mut import = Import::new();
        for (name, role) in columns {
            if let Some(other) = seen.insert(name, role).filter(|other| *other != role) {
                return Err(Error::Setup(format!(
                    "`{name}` is given two roles: {other} and {role}"
                )));
            }
            import = import.column(name, role);
        }
        import = self.rows.into_iter().fold(import, Import::rows);
        import = self.decimal.into_iter().fold(import, Import::decimal);
        import = args.threads.map(usize::from).into_iter().fold(import, Import::threads);
        facts
            .iter()
            .try_fold(if self.trust_runs { import.trust_runs() } else { import }, |import, fact| {
                import.fact(fact)
            })
    }
}
