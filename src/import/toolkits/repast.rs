//! Repast Simphony keeps the parameters of a batch in a second file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::import::batch::FieldKind;
use crate::import::delimited::header::TextHeader;
use crate::import::delimited::stream::DelimitedFile;
use crate::import::draft::FileRuns;
use crate::import::options::ReadTask;
use crate::import::source::InputFile;
use crate::import::{limits, names};

const MAP: &str = "batch_param_map";

pub(in crate::import) fn is_map(name: &str) -> bool {
    name.contains(MAP)
}

/// The parameter map beside a data file, if it has one.
pub(in crate::import) fn map_of(data: &Path) -> Option<PathBuf> {
    let name = data.file_name()?.to_str()?;
    let (stem, kind) = name.trim_end_matches(".gz").rsplit_once('.')?;
    let kinds = [kind, &format!("{kind}.gz"), "txt", "csv"].map(str::to_owned);
    kinds
        .iter()
        .map(|kind| data.with_file_name(format!("{stem}.{MAP}.{kind}")))
        .find(|map| map.is_file())
}

pub(in crate::import) fn join(
    part: &mut FileRuns,
    map: &Path,
    task: ReadTask,
) -> Result<(), Error> {
    let source = InputFile::new(map, &task.import.bytes_read)?;
    let header = TextHeader::find(&source)?;
    if header.names.len() > limits::COLUMNS {
        return Err(source.place.at(header.line).too_wide(limits::COLUMNS));
    }
    let Some(run) = header.names.iter().position(|name| names::is_one_of(name, &["run"])) else {
        return Err(source.place.at(header.line).error("the parameter map has no column `run`"));
    };
    let mut drafts = std::mem::take(&mut part.drafts);
    let mut waiting: HashMap<_, _> =
        drafts.iter().enumerate().map(|(index, draft)| (draft.key.clone(), index)).collect();
    let text = DelimitedFile {
        source: &source,
        header: &header,
        import: task.import,
        threads: 1,
        is_ragged: false,
    };
    text.stream(vec![FieldKind::Label; header.names.len()], &mut |batch| {
        for (row, &line) in batch.lines.iter().enumerate() {
            let key = format!("run {}", batch.words.show(batch.columns[run][row]));
            let Some(index) = waiting.remove(&Some(key.as_str().into())) else {
                let data = part.place.file.display();
                return Err(source.place.at(line).error(format!(
                    "{key} is doubled here, or {data} lacks it and may be cut off"
                )));
            };
            for (column, name) in header.names.iter().enumerate() {
                if column != run && !name.is_empty() && !name.to_lowercase().ends_with("batch.name")
                {
                    part.set(
                        task.import,
                        &mut drafts[index],
                        name,
                        batch.words.value(batch.columns[column][row]),
                    );
                }
            }
        }
        Ok(true)
    })?;
    if let Some(draft) = waiting.into_values().min().map(|index| &drafts[index]) {
        return Err(draft.place.error(format!("{} is not in {}", draft.name(), map.display())));
    }
    part.drafts = drafts;
    Ok(())
}
