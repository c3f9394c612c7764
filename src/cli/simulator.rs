//! Making a run by starting a program and reading what it wrote.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::child;
use crate::error::require;
use crate::import::{Dataset, Import};
use crate::record::{Blame, End, RunRecord};
use crate::run::{RunOptions, Runner, StepCounter};
use crate::shell::quoted;
use crate::{Error, Params, RunId};

const OWN_NAMES: [&str; 3] = ["seed", "out", "dir"];
const OUT: &str = "out.csv";

/// A command line with names in braces.
#[derive(Clone)]
pub(super) struct Template(pub Vec<String>);

impl Template {
    /// The words with each `{name}` replaced. `{{name}}` stands for `{name}` itself, and braces
    /// around anything but a name are left alone.
    fn fill(&self, mut value: impl FnMut(&str) -> String) -> Vec<String> {
        let is_name = |name: &str| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_alphanumeric() || "_-?.".contains(c))
        };
        let mut fill_word = |word: &String| {
            let (mut filled, mut rest) = (String::new(), word.as_str());
            while let Some((before, after)) = rest.split_once('}') {
                rest = after;
                match before.rsplit_once('{').filter(|(_, name)| is_name(name)) {
                    Some((text, name)) if text.ends_with('{') && after.starts_with('}') => {
                        filled.extend([text, name])
                    }
                    Some((text, name)) => filled.extend([text, &value(name)]),
                    None => filled.extend([before, "}"]),
                }
            }
            filled + rest
        };
        self.0.iter().map(&mut fill_word).collect()
    }

    fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.fill(|name| {
            names.push(name.to_owned());
            String::new()
        });
        names
    }

    /// Refuses a command that would not be told what tells its runs apart.
    pub fn validate(&self, points: &[Params], is_deterministic: bool) -> Result<(), Error> {
        let names = self.names();
        require!(
            is_deterministic || names.iter().any(|name| name == "seed"),
            "the command has no {{seed}}; pass it on, so that runs can be paired and replayed"
        );
        for name in names.iter().filter(|name| !OWN_NAMES.contains(&name.as_str())) {
            require!(
                points.iter().all(|point| point.get(name).is_some()),
                "the command has {{{name}}}, which is no parameter; give it values with `record --set {name}=...`, or write {{{{{name}}}}} for the text itself"
            );
        }
        for (name, first) in points[0].iter() {
            let varies = points.iter().any(|point| point.get(name).as_ref() != Some(&first));
            require!(
                !varies || names.iter().any(|own| own == name),
                "`{name}` varies between runs, and the command has no {{{name}}}"
            );
        }
        Ok(())
    }

    fn words(&self, run: &RunId, folder: &Path) -> Vec<String> {
        self.fill(|name| match (name, run.params.get(name)) {
            ("seed", _) => run.seed.unwrap_or(0).to_string(),
            ("out", _) => folder.join(OUT).display().to_string(),
            ("dir", _) => folder.display().to_string(),
            (_, Some(serde_json::Value::String(text))) => text.clone(),
            (_, value) => value.map(|value| value.to_string()).unwrap_or_default(),
        })
    }

    /// The command that makes one run again, in the current folder.
    pub fn replay(&self, run: &RunId) -> String {
        self.words(run, Path::new("."))
            .iter()
            .map(|word| quoted(word))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

pub(super) struct Simulator {
    template: Template,
    import: Import,
    timeout: Duration,
    scratch: PathBuf,
    has_hung: AtomicBool,
    /// A fault of the test and not of the model: the program cannot be started or understood.
    pub trouble: OnceLock<String>,
}

impl Simulator {
    pub fn new(template: Template, import: Import, timeout: Duration, scratch: &Path) -> Self {
        let mut import = import.threads(1);
        import.is_one_run = true;
        Self {
            template,
            import,
            timeout,
            scratch: scratch.to_owned(),
            has_hung: AtomicBool::new(false),
            trouble: OnceLock::new(),
        }
    }

    /// The one run that the program wrote, or else how the program failed.
    pub fn make(&self, run: &RunId) -> Result<Result<Dataset, RunRecord>, Error> {
        let unusable =
            |error: io::Error| Error::file(&self.scratch, format!("cannot be used: {error}"));
        let home = tempfile::tempdir_in(&self.scratch).map_err(unusable)?;
        let folder = home.path();
        let words = self.template.words(run, folder);
        let writes_files = self.template.names().iter().any(|name| name == "out" || name == "dir");
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::null());
        command.stdout(if writes_files {
            Stdio::null()
        } else {
            File::create(folder.join(OUT)).map_err(unusable)?.into()
        });
        let (status, errors) = child::run(&mut command, self.timeout)
            .map_err(|error| Error::Setup(format!("`{}` cannot be started: {error}", words[0])))?;

        // Messages must not differ by the name of a folder that is gone when they are read.
        let tidy = |text: &str| {
            text.replace(&*folder.join("").to_string_lossy(), "")
                .replace(&*folder.to_string_lossy(), "the output")
        };
        let explained = |cause: &str| match &*errors {
            "" => tidy(&format!("{cause}; its stderr is empty")),
            _ => tidy(&format!("{cause}; its stderr: {errors}")),
        };
        let has_output = fs::read_dir(folder)
            .map_err(unusable)?
            .flatten()
            .any(|entry| entry.metadata().is_ok_and(|file| file.len() > 0));
        let cause = match status {
            None => format!("hung: the program was ended after {:?}", self.timeout),
            Some(status) if !status.success() => format!("the program failed with {status}"),
            Some(_) if !has_output => "the program wrote no output".to_owned(),
            Some(_) => {
                let unreadable = |cause: &str| {
                    Error::Setup(explained(&format!("the output of {run} cannot be used: {cause}")))
                };
                let mut dataset =
                    self.import.read([folder]).map_err(|error| unreadable(&error.to_string()))?;
                if let Some(doubt) = dataset.doubts.first() {
                    return Err(unreadable(doubt));
                }
                let [record] = &mut dataset.runs[..] else {
                    return Err(unreadable(&format!(
                        "it holds {} runs, and should hold one",
                        dataset.run_count()
                    )));
                };
                record.id = run.clone();
                for first in record.checks.iter_mut().filter_map(|tally| tally.first.as_mut()) {
                    (first.run, first.observed) = (run.clone(), tidy(&first.observed));
                }
                if let End::Failed(cause) = &record.end {
                    record.end = End::Failed(explained(cause).into());
                }
                return Ok(Ok(dataset));
            }
        };
        self.has_hung.fetch_or(status.is_none(), Relaxed);
        Ok(Err(RunRecord {
            id: run.clone(),
            end: End::Failed(explained(&cause).into()),
            blame: if status.is_none() { Blame::Hang } else { Blame::Model },
            ..RunRecord::default()
        }))
    }
}

impl Runner for Simulator {
    fn run(&self, run: &RunId, options: &RunOptions, _: &Arc<StepCounter>) -> RunRecord {
        let stopped = RunRecord { id: run.clone(), end: End::Stopped, ..RunRecord::default() };
        // The outcome is settled, and each further run could take the whole timeout.
        if self.has_hung.load(Relaxed) || self.trouble.get().is_some() {
            return stopped;
        }
        match self.make(run) {
            Ok(Ok(mut dataset)) => {
                let mut record = dataset.runs.swap_remove(0);
                record
                    .metrics
                    .iter_mut()
                    .filter(|_| !options.keeps_trace)
                    .for_each(|metric| metric.trace = None);
                record
            }
            Ok(Err(failure)) => failure,
            Err(error) => {
                _ = self.trouble.set(error.to_string());
                stopped
            }
        }
    }
}
