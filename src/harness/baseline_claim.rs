//! Noticing two tests that claim one baseline name.
//!
//! They may run in different processes, so each leaves a claim under `target`. A claim lapses when
//! its test has been rebuilt or its source edited, since the test may have been renamed or moved.

use std::panic::Location;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::built_program::BuiltProgram;
use super::claim_file::{modified, store_unless_held};
use super::invocation::Invocation;
use crate::Error;
use crate::error::require;
use crate::sim::stable_hash;

#[derive(Serialize, Deserialize)]
struct BaselineClaim {
    test: String,
    /// The test's program, and the source file that made the tester, with their times of change.
    files: [(PathBuf, Option<SystemTime>); 2],
}

impl BaselineClaim {
    fn conflicts_with(&self, other: &Self) -> bool {
        let is_current = self.files.iter().all(|(path, time)| modified(path) == *time);
        let [own, theirs] = [self, other].map(|claim| BuiltProgram(&claim.files[0].0));
        let is_other_test = self.test != other.test;
        if own.0 == theirs.0 {
            return is_current && is_other_test;
        }
        // Another profile or set of features builds the same tests into another file, and so does a
        // binary that shares a module with the library of its name.
        let [own_crate, their_crate] = [own, theirs].map(|each| Some(each.crate_and_hash()?.0));
        let is_other_kind = || Some(own.fingerprint()?.selector != theirs.fingerprint()?.selector);
        is_current
            && self.files[1].1.is_some()
            && own.profile_folder() == theirs.profile_folder()
            && (own_crate != their_crate || (is_other_test && is_other_kind() == Some(true)))
    }
}

/// Claims the baseline called `name` for the running test.
pub(crate) fn claim(name: &str, invocation: &Invocation, caller: &Location) -> Result<(), Error> {
    let Some(test) = &invocation.test else { return Ok(()) };
    let mut sources = invocation.package.ancestors().map(|folder| folder.join(caller.file()));
    let source = sources.find(|path| path.exists()).unwrap_or_default();
    let own = BaselineClaim {
        test: format!("`{test}` in {}", caller.file()),
        files: [invocation.program.clone(), source].map(|path| (path.clone(), modified(&path))),
    };
    let package = stable_hash(invocation.package.as_os_str().as_encoded_bytes()) as u32;
    // A read-only checkout keeps no claims, and can overwrite no baseline either.
    let path = invocation.scratch_file(name, &format!("{package:08x}.claim"));
    let holder = store_unless_held(&path, &own, |held| held.conflicts_with(&own))
        .ok()
        .and_then(|(_, held)| Some(held?.test));
    require!(
        holder.is_none(),
        "two tests claim the baseline `{name}`: {} and {}; give each tester a name of its own",
        holder.unwrap_or_default(),
        own.test
    );
    Ok(())
}
