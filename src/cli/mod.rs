//! The `simwarden` binary. Nothing here is for use from Rust.

mod args;
mod child;
mod diff;
mod drive;
mod files;
mod inspect;
mod judging;
mod merge;
mod output;
mod reports;
mod simulator;
mod spelling;

use std::process::ExitCode;

use clap::Parser;

use self::args::{Args, Command};
use crate::verdict::Strictness;
use crate::{Error, Verdict};

/// Runs the command line.
pub fn main() -> ExitCode {
    let args = Args::parse();
    let reported = || reports::guard(&args, || run(&args));
    ExitCode::from(reported().unwrap_or_else(|error| {
        output::error(&error, args.json);
        reports::ERROR
    }))
}

fn run(args: &Args) -> Result<u8, Error> {
    let (verdict, is_strict): (Verdict, bool) = match &args.command {
        Command::Inspect(inspect) => return inspect::run(inspect, args).map(|()| 0),
        Command::Record(record) if record.test.program.is_empty() => {
            (files::record(record, args)?, false)
        }
        Command::Record(record) => (drive::record(record, args)?, false),
        Command::Check(check) if check.test.program.is_empty() => {
            (files::check(check, args)?, check.strict)
        }
        Command::Check(check) => {
            (drive::check(check, args)?, check.strict && check.shard.is_none())
        }
        Command::Merge(merge) => (merge::run(merge)?, merge.strict),
        Command::Rank(rank) => (files::rank(rank, args)?, false),
        Command::Summary(summary) => return reports::summary(summary, args),
        Command::Diff(diff) => (diff::run(diff)?, false),
    };
    let strictness = if is_strict { Strictness::Strict } else { Strictness::Usual };
    reports::conclude(Verdict { strictness, ..verdict }, args)
}
