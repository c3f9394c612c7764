//! The `simwarden` binary. Nothing here is for use from Rust.

mod args;
mod child;
mod diff;
mod drive;
mod files;
mod inspect;
mod merge;
mod output;
mod simulator;

use std::process::ExitCode;

use clap::Parser;

use self::args::{Args, Command};
use crate::{Error, Signal, Verdict};

const RED: u8 = 1;
const ERROR: u8 = 2;

/// Runs the command line.
pub fn main() -> ExitCode {
    let args = Args::parse();
    ExitCode::from(run(&args).unwrap_or_else(|error| {
        output::error(&error, args.json);
        ERROR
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
        Command::Rank(rank) => return files::rank(rank, args),
        Command::Diff(diff) => (diff::run(diff)?, false),
    };
    output::verdict(&verdict, args.json)?;
    Ok(exit_code(&verdict, is_strict))
}

fn exit_code(verdict: &Verdict, is_strict: bool) -> u8 {
    match verdict.signal {
        Signal::Green => 0,
        Signal::Amber if !is_strict => 0,
        _ => RED,
    }
}
