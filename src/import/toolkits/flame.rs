//! The XML states of FLAME, FLAME GPU 1 and FLAME GPU 2: a folder is a run, and a file a step.

use std::collections::{HashMap, HashSet};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use quick_xml::Reader;
use quick_xml::events::Event;
use serde_json::Value;

use crate::Error;
use crate::import::cell::{FileCell, Word, WordTable};
use crate::import::draft::{FileRuns, MetricOrigin};
use crate::import::feed::{CellSource, RunFeeds};
use crate::import::options::ReadTask;
use crate::import::roles::{Format, Role};
use crate::import::source::{Capped, FilePlace, InputFile, natural_order, plain_name};
use crate::import::{limits, names};

/// Files that FLAME writes beside the states.
pub(in crate::import) const ASIDE: [&str; 2] = ["log.xml", "space_partitions.xml"];
const UNCLOSED: &str = "the file is cut off inside <states>, and no later fragment closes it";
/// Longer arrays are summarised only as a whole.
const MOST_COMPONENTS: usize = 8;

/// The step in a name such as `12.xml` or `node3-12.xml`.
pub(in crate::import) fn step_in(path: &Path) -> Option<u32> {
    let name = plain_name(path);
    let stem = name.strip_suffix(".xml")?;
    stem.strip_prefix("node")
        .and_then(|rest| rest.split_once('-'))
        .map_or(stem, |(_, step)| step)
        .parse()
        .ok()
}

/// Whether an XML file in a folder is a state, and not a model or other settings.
pub(in crate::import) fn is_state(path: &Path) -> bool {
    let head = InputFile::new(path, &Arc::default()).and_then(|source| source.head(1024));
    head.map_or(true, |head| memchr::memmem::find(&head, b"<states").is_some())
}

pub(in crate::import) fn read(paths: &[PathBuf], task: ReadTask) -> Result<FileRuns, Error> {
    let mut paths = paths.to_vec();
    paths.sort_by_cached_key(|path| (step_in(path), natural_order(&plain_name(path))));
    // Beside the fragments of an MPI run lies the whole state that it started from.
    let is_fragment = |path: &PathBuf| plain_name(path).starts_with("node");
    let fragmented: HashSet<_> =
        paths.iter().filter(|path| is_fragment(path)).map(|path| step_in(path)).collect();
    paths.retain(|path| is_fragment(path) || !fragmented.contains(&step_in(path)));
    let folder = paths[0]
        .parent()
        .filter(|folder| step_in(&paths[0]).is_some() && folder.file_name().is_some());
    let sources = paths.iter().map(|path| InputFile::new(path, &task.import.bytes_read));
    read_sources(sources, folder.unwrap_or(&paths[0]), task)
}

pub(in crate::import) fn read_sources(
    sources: impl Iterator<Item = Result<InputFile, Error>>,
    run: &Path,
    task: ReadTask,
) -> Result<FileRuns, Error> {
    let place = FilePlace { file: run.into(), line: 0 };
    let part = FileRuns::new(place.clone(), Format::Flame, task.keeps_traces);
    let mut run = FlameRun {
        part,
        sheet: RunFeeds::new(place),
        task,
        time: None,
        environment: Vec::new(),
        lengths: HashMap::new(),
        unclosed: None,
    };
    for source in sources {
        run.read_state(&source?)?;
    }
    if let Some(place) = &run.unclosed {
        return Err(place.error(UNCLOSED));
    }
    let FlameRun { mut part, mut sheet, environment, lengths, .. } = run;
    if part.infos.is_empty() {
        return Err(part.place.error("holds no agent and no environment"));
    }
    for info in part.infos.iter_mut().filter(|info| info.origin == MetricOrigin::Component) {
        info.is_patchy = lengths[&*info.column].is_none();
    }
    sheet.draft.constants = environment;
    sheet.close(&mut part)?;
    Ok(part)
}

struct FlameRun<'a> {
    part: FileRuns,
    sheet: RunFeeds,
    task: ReadTask<'a>,
    time: Option<f64>,
    /// The first value of each variable of the environment.
    environment: Vec<(Arc<str>, Value)>,
    /// The last fragment, if it left `<states>` open: MPI nodes write one document between them.
    unclosed: Option<FilePlace>,
    /// The length of each array, unless it varies.
    lengths: HashMap<Box<str>, Option<usize>>,
}

/// Counts the lines that have been read.
struct LineCounter<R>(BufReader<R>, u64);

impl<R: Read> Read for LineCounter<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}

impl<R: Read> BufRead for LineCounter<R> {
    fn fill_buf(&mut self) -> std::io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.1 += self.0.buffer()[..amount].iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.0.consume(amount);
    }
}

/// One file, as far as it has been read.
struct StateFile<'a> {
    place: &'a FilePlace,
    /// From the file's name, or else its `itno`.
    time: Option<f64>,
    has_begun: bool,
    /// The variables of the agent being read, with their lines.
    agent: Vec<(String, String, u64)>,
}

impl FlameRun<'_> {
    fn read_state(&mut self, source: &InputFile) -> Result<(), Error> {
        let place = &source.place;
        let text = Capped::new(source.open()?, limits::LINE as u64, "holds a text or tag of");
        let mut reader = Reader::from_reader(LineCounter(BufReader::new(text), 1));
        let mut state = StateFile {
            place,
            time: step_in(source.path()).map(f64::from),
            has_begun: false,
            agent: Vec::new(),
        };
        let (mut open, mut text, mut buffer) = (Vec::<String>::new(), String::new(), Vec::new());
        let (mut is_leaf, mut has_root) = (false, false);
        if let Some(before) = self.unclosed.take() {
            if state.time != self.time {
                return Err(before.error(UNCLOSED));
            }
            (open, has_root, reader.config_mut().allow_unmatched_ends) =
                (vec!["states".to_owned()], true, true);
        }
        loop {
            buffer.clear();
            let event = reader.read_event_into(&mut buffer);
            let line = reader.get_ref().1;
            let fault = |cause: &dyn std::fmt::Display| place.at(line).error(cause);
            let unreadable = |error| match error {
                quick_xml::Error::Io(error) => fault(&format!("cannot be read: {error}")),
                other => fault(&format!("the XML is damaged or cut off: {other}")),
            };
            match event.map_err(unreadable)? {
                Event::Start(tag) | Event::Empty(tag)
                    if open.is_empty() && (has_root || tag.name().0 != "states") =>
                {
                    let tag = tag.name().0;
                    return Err(fault(&format!(
                        "this is XML or HTML with <{tag}> at the top, and of XML only FLAME's states are read, each one element <states>; save its data as CSV"
                    )));
                }
                Event::Start(_) if open.len() == limits::NESTING => {
                    return Err(fault(&format!(
                        "elements are nested deeper than the limit of {}",
                        limits::NESTING
                    )));
                }
                Event::Start(tag) => {
                    open.push(tag.name().0.to_owned());
                    text.clear();
                    (is_leaf, has_root) = (true, true);
                    reader.get_mut().0.get_mut().used = 0;
                }
                Event::Empty(tag) => {
                    self.take_leaf(&mut state, &open, tag.name().0.to_owned(), "", line)?
                }
                Event::Text(piece) => text += &piece,
                Event::CData(piece) => text += &piece,
                Event::GeneralRef(name) => text += &format!("&{};", &*name),
                Event::End(_) => {
                    let name = open.pop().unwrap_or_default();
                    if name == "xagent" {
                        self.take_agent(&mut state, line)?;
                    } else if is_leaf {
                        self.take_leaf(&mut state, &open, name, text.trim(), line)?;
                    }
                    is_leaf = false;
                }
                Event::Eof if !has_root => return Err(place.error("is empty")),
                Event::Eof => match open.last() {
                    Some(_) if open.len() == 1 && plain_name(&place.file).starts_with("node") => {
                        self.unclosed = Some(place.at(line));
                        return self.begin(&mut state);
                    }
                    Some(name) => {
                        return Err(fault(&format!("the file is cut off inside <{name}>")));
                    }
                    None => return self.begin(&mut state),
                },
                _ => {}
            }
        }
    }

    fn begin(&mut self, state: &mut StateFile) -> Result<(), Error> {
        let time = *state.time.get_or_insert(0.0);
        if !std::mem::replace(&mut state.has_begun, true) {
            match self.time.replace(time) {
                Some(before) if before < time => self.sheet.frame(time),
                None => self.sheet.frame(time),
                Some(_) if plain_name(&state.place.file).starts_with("node") => {}
                Some(_) => {
                    return Err(state.place.error(format!(
                        "step {time} is doubled: another file in the folder holds it"
                    )));
                }
            }
        }
        Ok(())
    }

    fn take_leaf(
        &mut self,
        state: &mut StateFile,
        open: &[String],
        name: String,
        text: &str,
        line: u64,
    ) -> Result<(), Error> {
        let open: Vec<&str> = open.iter().map(String::as_str).collect();
        match open[..] {
            [.., "xagent"] if state.agent.len() == limits::COLUMNS => {
                return Err(state.place.at(line).error(format!(
                    "an agent has more variables than the limit of {}",
                    limits::COLUMNS
                )));
            }
            [.., "xagent"] => state.agent.push((name, text.to_owned(), line)),
            [_, "environment"] => return self.take_setting(state, &name, text, line),
            [_, "config", "simulation"] if name == "random_seed" => {
                return self.take_setting(state, &name, text, line);
            }
            [_] if name == "itno" && state.time.is_none() => {
                state.time = text.parse::<u32>().ok().map(f64::from)
            }
            [_, "imports", ..] => {
                return Err(state
                    .place
                    .at(line)
                    .error("the state imports other files; read the states that the run wrote"));
            }
            _ => {}
        }
        Ok(())
    }

    /// A variable of the environment is a parameter, unless it turns out to change.
    fn take_setting(
        &mut self,
        state: &mut StateFile,
        name: &str,
        text: &str,
        line: u64,
    ) -> Result<(), Error> {
        self.begin(state)?;
        let (import, mut words) = (self.task.import, WordTable::default());
        let is_long = text.len() > 15 && text.bytes().all(|byte| byte.is_ascii_digit());
        let cell = if is_long { words.text(text) } else { parse(&mut words, text) };
        let (value, role) = (words.value(cell), import.role_of(name));
        let is_new = !self.part.columns.iter().any(|(own, _)| **own == *name);
        if role.map_or(names::is_one_of(name, names::SEEDS), |role| {
            matches!(role, Role::Seed | Role::Parameter | Role::Ignore)
        }) {
            if is_new {
                self.part.set(import, &mut self.sheet.draft, name, value.clone());
            }
            let first = self.sheet.draft.params.iter().find(|(own, _)| **own == *name);
            return match first.is_none_or(|(_, first)| is_unchanged(first, &value)) {
                true => Ok(()),
                false => Err(state.place.at(line).error(format!(
                    "the parameter `{name}` changes within the run; if it is measured, say --metric"
                ))),
            };
        }
        let column = self.part.column(name, role);
        let (series, info) =
            self.sheet.series(&mut self.part, import, (name, name), MetricOrigin::Listed)?;
        match self.environment.iter().find(|(own, _)| *own == column) {
            Some((_, first)) => info.is_patchy |= !is_unchanged(first, &value),
            None => self.environment.push((column, value)),
        }
        // Every fragment of a step repeats the environment.
        if !series.has_just_taken(state.time.unwrap_or(0.0), cell)
            || !plain_name(&state.place.file).starts_with("node")
        {
            series.take(
                info,
                CellSource { import, words: &words, file: state.place },
                cell,
                line,
                None,
            );
        }
        Ok(())
    }

    fn take_agent(&mut self, state: &mut StateFile, line: u64) -> Result<(), Error> {
        self.begin(state)?;
        let (import, mut variables) = (self.task.import, std::mem::take(&mut state.agent));
        let Some(position) = variables.iter().position(|(name, ..)| name == "name") else {
            return Err(state.place.at(line).error("the agent has no <name>"));
        };
        let mut name = variables.remove(position).1 + ".";
        let id = variables
            .iter()
            .find(|(name, ..)| name == "id" || name == "_id")
            .and_then(|(_, id, _)| id.parse().ok());
        let (prefix, mut words) = (name.len(), WordTable::default());
        for (variable, text, line) in variables {
            name.truncate(prefix);
            name += &variable;
            let cell = parse(&mut words, &text);
            let from = CellSource { import, words: &words, file: state.place };
            let (series, info) =
                self.sheet.series(&mut self.part, import, (&name, &name), MetricOrigin::Listed)?;
            series.take(info, from, cell, line, id);
            let Some(Word::List(items)) = cell.is_word().then(|| words.0.get(&cell)).flatten()
            else {
                continue;
            };
            let length = self.lengths.entry(name.as_str().into()).or_insert(Some(items.len()));
            *length = length.filter(|&length| length == items.len());
            for (index, &item) in
                items.iter().enumerate().filter(|_| items.len() <= MOST_COMPONENTS)
            {
                let component = format!("{name}[{index}]");
                let (series, info) = self.sheet.series(
                    &mut self.part,
                    import,
                    (&component, &name),
                    MetricOrigin::Component,
                )?;
                series.take(info, from, item, line, id);
            }
        }
        Ok(())
    }
}

/// Whether a variable of the environment still has its first value. After the state that it was
/// given, FLAME writes each with six decimals, and a `float` with its own rounding error.
fn is_unchanged(first: &Value, value: &Value) -> bool {
    match (first, value, first.as_f64().zip(value.as_f64())) {
        _ if first == value => true,
        (Value::Array(first), Value::Array(items), _) => {
            first.len() == items.len() && first.iter().zip(items).all(|(a, b)| is_unchanged(a, b))
        }
        (.., Some((long, short))) => [long, f64::from(long as f32)]
            .iter()
            .any(|long| format!("{long:.6}").parse() == Ok(short)),
        _ => false,
    }
}

/// FLAME writes arrays as `{a, b}`, and FLAME GPU as `a,b` or `a,b|c,d`. C writes `-nan`.
fn parse(words: &mut WordTable, text: &str) -> FileCell {
    match text.contains([',', '|']).then(|| words.items(text)).flatten() {
        Some(items) => words.list(items),
        None if text.to_lowercase().contains("nan(") => FileCell::of(f64::NAN),
        None => words.parse(text),
    }
}
