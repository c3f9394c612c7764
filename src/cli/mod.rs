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
    let (verdict, strictness) = match &args.command {
        Command::Inspect(inspect) => return inspect::run(inspect, args).map(|()| 0),
        Command::Record(record) if record.test.program.is_empty() => {
            (files::record(record, args)?, Strictness::Usual)
        }
        Command::Record(record) => (drive::record(record, args)?, Strictness::Usual),
        Command::Check(check) if check.test.program.is_empty() => {
            (files::check(check, args)?, check.passing.strictness())
        }
        Command::Check(check) => (drive::check(check, args)?, check.passing.strictness()),
        Command::Merge(merge) => (merge::run(merge)?, merge.passing.strictness()),
        // A ranking checks nothing, so it is amber whatever it finds.
        Command::Rank(rank) => (files::rank(rank, args)?, Strictness::Lenient),
        Command::Summary(summary) => return reports::summary(summary, args),
        Command::Diff(diff) => (diff::run(diff)?, diff.passing.strictness()),
    };
    reports::conclude(Verdict { strictness, ..verdict }, args)
}
