//! Noticing two tests that claim one baseline name.
//!
//! They may run in different processes, so each leaves a claim under `target`. A claim lapses when
//! its test has been rebuilt or its source edited, since the test may have been renamed or moved.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::panic::Location;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::invocation::Invocation;
use crate::Error;
use crate::error::require;
use crate::sim::stable_hash;

#[derive(Serialize, Deserialize)]
struct Claim {
    test: String,
    /// The test's program, and the source file that made the tester, with their times of change.
    files: [(PathBuf, Option<SystemTime>); 2],
}

pub(crate) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

impl Claim {
    fn conflicts_with(&self, other: &Self) -> bool {
        let is_current = self.files.iter().all(|(path, time)| modified(path) == *time);
        let (own, theirs) = (&self.files[0].0, &other.files[0].0);
        // Another profile or set of features builds the same tests into another file.
        let target =
            |program: &Path| Some(program.file_name()?.to_str()?.rsplit_once('-')?.0.to_owned());
        let is_other_target = own.parent() == theirs.parent() && target(own) != target(theirs);
        is_current
            && if own == theirs {
                self.test != other.test
            } else {
                is_other_target && self.files[1].1.is_some()
            }
    }
}

/// Claims the baseline called `name` for the running test.
pub(crate) fn claim(name: &str, invocation: &Invocation, caller: &Location) -> Result<(), Error> {
    let Some(test) = &invocation.test else { return Ok(()) };
    let mut sources = invocation.package.ancestors().map(|folder| folder.join(caller.file()));
    let source = sources.find(|path| path.exists()).unwrap_or_default();
    let own = Claim {
        test: format!("`{test}` in {}", caller.file()),
        files: [invocation.program.clone(), source].map(|path| (path.clone(), modified(&path))),
    };
    let package = stable_hash(invocation.package.as_os_str().as_encoded_bytes()) as u32;
    // A read-only checkout keeps no claims, and can overwrite no baseline either.
    let path = invocation.scratch_file(name, &format!("{package:08x}.claim"));
    let holder = exchange(&path, &own, |held| held.conflicts_with(&own))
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

/// Stores a claim, unless another `holds`. Returns the file, still locked, and that other claim.
pub(crate) fn exchange<C: Serialize + DeserializeOwned>(
    path: &Path,
    own: &C,
    holds: impl Fn(&C) -> bool,
) -> std::io::Result<(File, Option<C>)> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mut file =
        File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    file.lock()?;
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    let held = serde_json::from_str(&text).ok().filter(holds);
    if held.is_none() {
        store(&mut file, own)?;
    }
    Ok((file, held))
}

/// Replaces the claim in a locked file.
pub(crate) fn store(file: &mut File, claim: &impl Serialize) -> std::io::Result<()> {
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(&serde_json::to_vec(claim)?)
}
