//! The JSON logs of FLAME GPU 2: a document is a run, with a frame for each logged step and its exit.

use std::collections::HashSet;

use serde_json::Value;

use crate::Error;
use crate::import::cell::{FileCell, WordTable};
use crate::import::draft::{FileRuns, MetricOrigin, STEP_RANGE};
use crate::import::feed::{CellSource, RunFeeds};
use crate::import::json::{cell_of, documents};
use crate::import::options::ReadTask;
use crate::import::roles::Format;
use crate::import::source::{FilePlace, InputFile};

const STEPS: &str = "step logs";
const EXITS: &str = "exit logs";

pub(in crate::import) fn holds_logs(source: &InputFile) -> Result<bool, Error> {
    let mut holds_logs = false;
    documents(source, &mut |first, _| {
        holds_logs = is_log(&first);
        Ok(false)
    })?;
    Ok(holds_logs)
}

fn is_log(document: &Value) -> bool {
    [&document["steps"][0], &document["exit"]].iter().any(|frame| frame["step_index"].is_number())
}

pub(in crate::import) fn read(source: &InputFile, task: ReadTask) -> Result<FileRuns, Error> {
    let mut part = FileRuns::new(source.place.clone(), Format::FlameGpuLog, task.keeps_traces);
    documents(source, &mut |document, line| {
        let place = source.place.at(line);
        if !is_log(&document) {
            return Err(place.error("the log has neither steps nor an exit"));
        }
        let mut log =
            GpuLog { part: &mut part, sheet: RunFeeds::new(place.clone()), task, place: &place };
        let config = &document["config"];
        let settings = config.get("random_seed").map(|seed| ("random_seed", seed)).into_iter();
        for (name, value) in settings.chain(environment(config)) {
            let mut words = WordTable::default();
            let cell = cell_of(value, &mut words);
            log.part.set(
                task.import,
                &mut log.sheet.draft,
                name,
                if value.is_u64() { value.clone() } else { words.value(cell) },
            );
        }
        let steps = document["steps"].as_array().map_or(&[][..], Vec::as_slice);
        steps.iter().try_for_each(|frame| log.take(frame, MetricOrigin::Listed))?;
        if document["exit"].is_object() {
            log.take(
                &document["exit"],
                if steps.is_empty() { MetricOrigin::Listed } else { MetricOrigin::Derived },
            )?;
        }
        log.sheet.close(&mut part)?;
        part.signature = if steps.is_empty() { EXITS } else { STEPS }.to_owned();
        Ok(true)
    })?;
    Ok(part)
}

/// An ensemble writes each run's exit twice: with its steps, and in the file that all runs share.
pub(in crate::import) fn drop_repeated_exits(parts: &mut Vec<FileRuns>) {
    let has_exit = |part: &&FileRuns| {
        part.signature == STEPS
            && part.infos.iter().any(|info| info.origin == MetricOrigin::Derived)
    };
    let folders =
        parts.iter().filter(has_exit).flat_map(|part| part.place.file.ancestors().skip(1).take(2));
    let folders: HashSet<_> = folders.map(|folder| folder.to_owned()).collect();
    parts.retain(|part| {
        part.signature != EXITS
            || !part.place.file.parent().is_some_and(|own| folders.contains(own))
    });
    // The first report keeps the plain names, and a later one's get its file's name before them.
    parts.sort_by_key(|part| part.signature == EXITS);
}

/// From 2.0.0-rc.3 an object may be wrapped in an array of one.
fn fields(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let objects = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    objects.iter().filter_map(Value::as_object).flatten().map(|(name, value)| (&**name, value))
}

fn environment(holder: &Value) -> impl Iterator<Item = (&str, &Value)> {
    fields(&holder["environment"]).chain(fields(&holder["env"]))
}

struct GpuLog<'a> {
    part: &'a mut FileRuns,
    sheet: RunFeeds,
    task: ReadTask<'a>,
    place: &'a FilePlace,
}

impl GpuLog<'_> {
    fn take(&mut self, frame: &Value, origin: MetricOrigin) -> Result<(), Error> {
        let draft = &self.sheet.draft;
        let is_later = |time: &f64| {
            draft.recorded_steps == 0
                || *time > draft.last_time
                || (origin == MetricOrigin::Derived && *time == draft.last_time)
        };
        let Some(time) =
            frame["step_index"].as_f64().filter(|time| STEP_RANGE.contains(time)).filter(is_later)
        else {
            return Err(self.place.error(format!(
                "the frame after step {} has a step_index that is doubled, out of order or missing",
                draft.last_time
            )));
        };
        let (mut words, mut values) = (WordTable::default(), Vec::new());
        for (name, value) in environment(frame) {
            values.push((name.to_owned(), cell_of(value, &mut words)));
        }
        for (agent, states) in fields(&frame["agents"]) {
            for (state, (key, value)) in
                fields(states).flat_map(|(state, log)| fields(log).map(move |field| (state, field)))
            {
                match (key, value.as_array()) {
                    // From rc.3 a count is written as an array of nulls, one longer than the count.
                    ("count", Some(nulls)) if nulls.iter().all(Value::is_null) => {
                        values.push((
                            format!("{agent}.{state}.count"),
                            FileCell::of(nulls.len().saturating_sub(1) as f64),
                        ));
                    }
                    ("count", _) => {
                        values.push((format!("{agent}.{state}.count"), cell_of(value, &mut words)))
                    }
                    _ => {
                        for (variable, reductions) in fields(value) {
                            for (reduction, value) in fields(reductions) {
                                values.push((
                                    format!("{agent}.{state}.{variable}.{reduction}"),
                                    cell_of(value, &mut words),
                                ));
                            }
                        }
                    }
                }
            }
        }
        self.sheet.draft.reach(time);
        let from = CellSource { import: self.task.import, words: &words, file: self.place };
        for (name, cell) in values {
            let name = if origin == MetricOrigin::Derived { format!("exit.{name}") } else { name };
            self.sheet.put(self.part, from, (&name, origin), (time, self.place.line), cell)?;
        }
        Ok(())
    }
}
