//! Telling what each file is, and reading many at once.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::assemble::assemble;
use super::batch::BatchSink;
use super::dataset::Dataset;
use super::delimited::header::TextHeader;
use super::delimited::stream::DelimitedFile;
use super::draft::{FileRuns, TRACED_RUNS};
use super::identify::binary_kind;
use super::options::{Import, ReadTask};
use super::roles::Format;
use super::source::{InputFile, files_at, plain_name};
use super::table::json_lines;
use super::table::layout::TableHead;
use super::table::read::read_table;
use super::toolkits::{flame, flame_log, mason, netlogo, repast};
use crate::Error;
use crate::error::require;

enum FileJob {
    File(InputFile),
    /// The XML states of one run.
    States(Vec<PathBuf>),
}

impl Import {
    /// Reads files, and the data files in folders. `-` is standard input.
    pub fn read(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Dataset, Error> {
        let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let (jobs, mut import) = (jobs(&paths, self)?, self.clone());
        loop {
            let parts = read_all(&jobs, &import)?;
            if !import.revise(&parts) {
                return assemble(parts, &import);
            }
        }
    }
}

fn read_all(jobs: &[FileJob], import: &Import) -> Result<Vec<FileRuns>, Error> {
    let threads = import
        .threads
        .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let workers = if jobs.len() >= 4 * threads { threads } else { 1 };
    let (next, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
    let work = || {
        let mut parts = Vec::new();
        while !has_failed.load(Relaxed) {
            let index = next.fetch_add(1, Relaxed);
            let Some(job) = jobs.get(index) else { break };
            let is_alone = jobs.len() == 1 && !import.is_one_run;
            let task = ReadTask {
                import,
                threads: threads / workers,
                keeps_traces: index < TRACED_RUNS,
                is_alone,
            };
            let part = match job {
                FileJob::File(source) => read_file(source, task),
                FileJob::States(paths) => flame::read(paths, task),
            };
            has_failed.fetch_or(part.is_err(), Relaxed);
            parts.push((index, part));
        }
        parts
    };
    let mut parts = std::thread::scope(|scope| {
        let others: Vec<_> = (1..workers)
            .filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, work).ok())
            .collect();
        let mut parts = work();
        for other in others {
            parts.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        parts
    });
    parts.sort_by_key(|(index, _)| *index);
    let mut parts = parts.into_iter().map(|(_, part)| part).collect::<Result<_, _>>()?;
    flame_log::drop_repeated_exits(&mut parts);
    Ok(parts)
}

fn jobs(paths: &[PathBuf], import: &Import) -> Result<Vec<FileJob>, Error> {
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        files_at(path, 0, &mut files)?;
        if files.len() == before {
            return Err(Error::file(path, "holds no CSV, TSV, text, JSON, Parquet or XML file"));
        }
    }
    let (mut jobs, mut seen, mut folders) = (Vec::new(), HashSet::new(), BTreeMap::new());
    let named: HashSet<&PathBuf> = paths.iter().collect();
    let has_maps = files.iter().any(|file| repast::is_map(&plain_name(file)));
    for file in files {
        if !seen.insert(file.canonicalize().unwrap_or(file.clone())) {
            return Err(Error::file(&file, "is given twice, so its runs are doubled"));
        }
        let name = plain_name(&file);
        if name.ends_with(".xml") && flame::step_in(&file).is_some() {
            let job = *folders.entry(file.parent().map(Path::to_owned)).or_insert(jobs.len());
            match jobs.get_mut(job) {
                Some(FileJob::States(states)) => states.push(file),
                _ => jobs.push(FileJob::States(vec![file])),
            }
        } else if name.ends_with(".xml") {
            let is_state = !flame::ASIDE.contains(&&*name)
                && (named.contains(&file) || flame::is_state(&file));
            jobs.extend(is_state.then(|| FileJob::States(vec![file])));
        } else if !repast::is_map(&name)
            && (named.contains(&file) || !is_aside(&file, &name, has_maps))
        {
            jobs.push(FileJob::File(InputFile::new(&file, &import.bytes_read)?));
        }
    }
    require!(
        !jobs.is_empty(),
        "there is no file of runs among the paths; of XML files, only the states of FLAME are read, and a parameter map or a log only with the data beside it"
    );
    Ok(jobs)
}

/// Whether a file in a folder of runs is a baseline, or one of Repast's working files.
fn is_aside(file: &Path, name: &str, has_maps: bool) -> bool {
    let head = || InputFile::new(file, &Default::default())?.head(64);
    let is_own = |head: Vec<u8>| head.starts_with(br#"{"format":"simwarden-"#);
    (name.ends_with(".json") && head().is_ok_and(is_own))
        || (has_maps && ["param_input.txt", "unrolledparamfile.txt"].contains(&name))
}

fn read_file(source: &InputFile, task: ReadTask) -> Result<FileRuns, Error> {
    let (path, head) = (source.path(), source.head(1024)?);
    #[cfg(feature = "parquet")]
    if head.starts_with(b"PAR1") {
        return super::table::parquet::read(source, task);
    }
    if let Some(kind) = binary_kind(&head) {
        return Err(source.place.error(kind));
    }
    let head = String::from_utf8_lossy(&head);
    let mut lines = head
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with(['`', '#', '/']));
    let first = lines.next().unwrap_or("");
    let after_bracket = first
        .strip_prefix('[')
        .map(|rest| if rest.is_empty() { lines.next().unwrap_or("") } else { rest.trim() });
    if first.starts_with('<') && first.contains('>') && !first.contains([',', '\t'])
        || first.starts_with("<states")
    {
        return flame::read_sources([Ok(source.clone())].into_iter(), path, task);
    }
    if after_bracket.unwrap_or(first).starts_with('{') {
        return match flame_log::holds_logs(source)? {
            true => flame_log::read(source, task),
            false => json_lines::read(source, task),
        };
    }
    let header = TextHeader::find(source)?;
    let mut text = DelimitedFile {
        source,
        header: &header,
        import: task.import,
        threads: task.threads,
        is_ragged: false,
    };
    if netlogo::is_spreadsheet(&header) {
        text.is_ragged = true;
        return netlogo::read(&text, task);
    }
    if mason::is_sweep(&header) {
        return mason::read(&text, task);
    }
    let map = repast::map_of(path);
    let format = if map.is_some() { Format::Repast } else { Format::Table };
    let place = source.place.at(header.line);
    let head =
        TableHead { names: &header.names, sample: &header.sample, parameters: &[], format, place };
    let rows = |readings, sink: &mut BatchSink| text.stream(readings, sink);
    let mut part = read_table(&rows, &head, task)?;
    map.into_iter().try_for_each(|map| repast::join(&mut part, &map, task))?;
    Ok(part)
}
