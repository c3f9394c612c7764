//! The `diff` command: what a new baseline approves that the old one did not.

use super::args::Diff;
use super::files::{require_shared_point, test_name};
use super::spelling::respell;
use crate::record::Baseline;
use crate::{Error, Verdict};

pub(super) fn run(diff: &Diff) -> Result<Verdict, Error> {
    let (old, mut new) = (Baseline::load(&diff.old)?, Baseline::load(&diff.new)?);
    respell(&mut new, &old);
    require_shared_point(&old.runs, &new.runs)?;
    let verdict =
        diff.judging.against(Some(&old))?.difference(&test_name(&diff.new), &old, &new)?;
    Ok(Verdict { bands: new.bands, ..verdict })
}
