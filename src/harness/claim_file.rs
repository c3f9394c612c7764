//! Claims that processes leave for one another, each in a locked file.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

/// Stores a claim, unless another `holds`. Returns the file, still locked, and that other claim.
pub(super) fn store_unless_held<C: Serialize + DeserializeOwned>(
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
pub(super) fn store(file: &mut File, claim: &impl Serialize) -> std::io::Result<()> {
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(&serde_json::to_vec(claim)?)
}
