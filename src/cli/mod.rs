//! The `simwarden` binary. Nothing here is for use from Rust.

mod args;
mod child;
mod diff;
mod drive;
mod files;
mod inspect;
mod judging;
mod memory;
mod merge;
mod output;
mod reports;
mod simulator;
mod spelling;

use std::process::ExitCode;

use clap::Parser;

use self::args::{Args, Check, Command, Record};
use crate::verdict::Strictness;
use crate::{Error, Reason, Verdict};

/// Runs the command line.
pub fn main() -> ExitCode {
    let mut args = Args::parse();
    let recalled = match &mut args.command {
        Command::Record(Record { test, .. }) | Command::Check(Check { test, .. }) => {
            memory::recall(test)
        }
        _ => Ok(()),
    };
    let reported = reports::guard(&args, || recalled.and_then(|()| run(&args)));
    ExitCode::from(reported.unwrap_or_else(|error| {
        output::error(&error, args.json);
        reports::ERROR
    }))
}

fn run(args: &Args) -> Result<u8, Error> {
    let (verdict, strictness) = match &args.command {
        Command::Inspect(inspect) => return inspect::run(inspect, args).map(|()| 0),
        Command::Record(record) => {
            let perform =
                if record.test.program.is_empty() { files::record } else { drive::record };
            let mut verdict = perform(record, args)?;
            if verdict.reason == Reason::Recorded {
                memory::remember(&record.test).into_iter().for_each(|note| verdict.note(note));
            }
            (verdict, Strictness::Usual)
        }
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
