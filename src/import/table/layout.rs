//! The role of each column of a table, as far as its header tells.

use std::collections::HashSet;
use std::sync::Arc;

use crate::Error;
use crate::import::batch::FieldKind;
use crate::import::cell::FileCell;
use crate::import::options::Import;
use crate::import::roles::{Format, Role, Rows};
use crate::import::source::FilePlace;
use crate::import::{limits, names};

#[derive(Clone, Debug)]
pub(in crate::import) struct HeaderColumn {
    pub name: Arc<str>,
    /// Without a role it is a parameter or a metric, as all runs will show.
    pub role: Option<Role>,
    /// Whether it is about the model, and only repeated on each agent's row.
    pub is_repeated: bool,
    pub is_text: bool,
    /// Whether it has one value in the first two rows, and whether it is empty there.
    is_steady: bool,
    is_empty: bool,
}

#[derive(Clone, Debug)]
pub(in crate::import) struct TableLayout {
    pub format: Format,
    pub columns: Vec<HeaderColumn>,
    /// What the rows are, where no column says.
    pub rows: Option<Rows>,
    pub doubt: Option<String>,
}

impl TableLayout {
    /// `format` is the format as far as the file's name and kind tell it. `is_alone` says that no
    /// other file holds runs.
    pub fn of(
        names: &[String],
        sample: &[Vec<String>],
        format: Format,
        is_alone: bool,
        import: &Import,
        place: &FilePlace,
    ) -> Result<Self, Error> {
        if names.len() > limits::COLUMNS {
            return Err(place.too_wide(limits::COLUMNS));
        }
        let mut seen = HashSet::new();
        if let Some(twice) = names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
            return Err(place.error(format!("two columns are called `{twice}`")));
        }
        let cells = |index: usize| sample.iter().filter_map(move |row| row.get(index));
        let is_word = |text: &String| {
            text.starts_with(char::is_alphabetic) && FileCell::spelled(text).is_none()
        };
        let column = |(index, name): (usize, &String)| HeaderColumn {
            name: name.as_str().into(),
            role: import.role_of(name),
            is_repeated: false,
            is_steady: cells(index).nth(1) == cells(index).next(),
            is_empty: cells(index).take(2).all(String::is_empty),
            is_text: cells(index).next().is_some() && cells(index).all(is_word),
        };
        let columns = names.iter().enumerate().map(column).collect();
        let mut layout = Self { format, columns, rows: import.rows, doubt: None };
        layout.recognise_toolkit();
        layout.assign_usual_roles();
        layout.assign_index(sample);
        layout.finish(is_alone, sample.len(), place)?;
        Ok(layout)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = usize> + '_ {
        (0..self.columns.len()).filter(move |&index| self.columns[index].role == Some(role))
    }

    pub fn find(&self, role: Role) -> Option<usize> {
        self.with_role(role).next()
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| names::is_one_of(&column.name, &[name]))
    }

    /// The columns that tell runs apart.
    pub fn keys(&self) -> Vec<usize> {
        [Role::Run, Role::Seed, Role::Parameter]
            .iter()
            .flat_map(|&role| self.with_role(role))
            .collect()
    }

    /// The columns whose values are summarised.
    pub fn measured(&self) -> Vec<usize> {
        let is_measured =
            |role| matches!(role, None | Some(Role::Metric | Role::Category | Role::Value));
        (0..self.columns.len()).filter(|&index| is_measured(self.columns[index].role)).collect()
    }

    /// The step column, if it may hold the times of events, or is all that the table measures.
    pub fn times(&self) -> Option<usize> {
        let is_time = |&step: &usize| {
            names::is_one_of(&self.columns[step].name, names::TIMES) || self.measured().is_empty()
        };
        self.find(Role::Step).filter(is_time)
    }

    pub fn readings(&self) -> Vec<FieldKind> {
        let reading = |column: &HeaderColumn| match column.role {
            Some(Role::Ignore) => FieldKind::Skip,
            Some(Role::Run | Role::Seed | Role::Agent) => FieldKind::Label,
            _ => FieldKind::Value,
        };
        self.columns.iter().map(reading).collect()
    }

    /// Takes the text columns for what tells the rows of one step apart, if there are any.
    pub fn split_by_text(&mut self) -> bool {
        let measured = self.measured();
        let is_label =
            |&index: &usize| self.columns[index].is_text && self.columns[index].role.is_none();
        let labels: Vec<usize> = measured.iter().copied().filter(is_label).collect();
        // In an event log, rows share a time only now and then.
        let are_events = self.times().is_some_and(|times| !self.columns[times].is_steady);
        let splits = !are_events && !labels.is_empty() && labels.len() < measured.len();
        for index in labels.into_iter().filter(|_| splits) {
            self.columns[index].role = Some(Role::Variable);
        }
        splits
    }

    fn give(&mut self, index: usize, role: Role) {
        self.columns[index].role.get_or_insert(role);
    }

    /// Gives a role to the first free column with one of these names, unless a column has it.
    fn give_first(&mut self, list: &[&str], role: Role) {
        let simple: Vec<String> =
            self.columns.iter().map(|column| names::simple(&column.name)).collect();
        let free = |name: &&str| {
            (0..simple.len())
                .find(|&index| self.columns[index].role.is_none() && simple[index] == *name)
        };
        if let (None, Some(index)) = (self.find(role), list.iter().find_map(free)) {
            self.give(index, role);
        }
    }

    fn recognise_toolkit(&mut self) {
        let exactly = |name: &str| {
            self.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name))
        };
        let has = |names: &[&str]| names.iter().all(|name| self.named(name).is_some());
        if let (Some(run), Some(step)) = (exactly(names::NETLOGO_RUN), exactly("[step]")) {
            self.format = Format::NetLogoTable;
            self.give(run, Role::Run);
            self.give(step, Role::Step);
            for index in 0..self.columns.len() {
                let name = &self.columns[index].name;
                match (index < step) == (run < step) {
                    _ if name.is_empty() || names::is_one_of(name, names::TIMINGS) => {
                        self.give(index, Role::Ignore)
                    }
                    _ if names::is_one_of(name, names::SEEDS)
                        && self.find(Role::Seed).is_none() =>
                    {
                        self.give(index, Role::Seed)
                    }
                    true => self.give(index, Role::Parameter),
                    false => self.give(index, Role::Metric),
                }
            }
        } else if has(&["runid", "iteration", "step"]) {
            self.format = Format::MesaBatch;
        } else if has(&["simulation", "run"]) && (has(&["runduration"]) || has(&["steppersec"])) {
            self.format = Format::Krabmaga;
        } else if self.format == Format::Table
            && has(&["step", "agentid"])
            && !has(&["run"])
            && !has(&["seed"])
        {
            self.format = Format::MesaDataCollector;
        } else if self.format == Format::Table
            && has(&["personid"])
            && (has(&["time"]) || has(&["t"]))
        {
            self.format = Format::Ixa;
        }
    }

    fn assign_usual_roles(&mut self) {
        match self.format {
            Format::NetLogoTable => return,
            // These are the toolkits' own columns. All others are the model's, whatever their names.
            Format::MesaBatch | Format::Krabmaga => {
                let own = if self.format == Format::MesaBatch {
                    ["runid", "iteration"]
                } else {
                    ["simulation", "run"]
                };
                for index in own.map(|name| self.named(name)).into_iter().flatten() {
                    self.give(index, Role::Run);
                }
                if self.format == Format::MesaBatch {
                    self.give_first(&["step"], Role::Step);
                    self.give_first(&["agentid"], Role::Agent);
                }
            }
            _ => {
                if self.rows.is_none_or(|rows| rows == Rows::Agents) {
                    self.give_first(names::STEPS, Role::Step);
                }
                let has_run = self.find(Role::Run).is_some();
                for index in (0..self.columns.len()).filter(|_| !has_run) {
                    let HeaderColumn { name, is_steady, .. } = &self.columns[index];
                    let is_replicate = *is_steady
                        && self.named("step").is_some()
                        && names::is_one_of(name, &["iteration"]);
                    if is_replicate || names::is_one_of(name, names::RUNS) {
                        self.give(index, Role::Run);
                    }
                }
                self.give_first(names::AGENTS, Role::Agent);
                let is_long = self.find(Role::Variable).is_some()
                    || self.columns.iter().any(|column| {
                        column.role.is_none() && names::is_one_of(&column.name, names::VARIABLES)
                    });
                if is_long {
                    self.give_first(names::VALUES, Role::Value);
                }
                if self.find(Role::Value).is_some() {
                    self.give_first(names::VARIABLES, Role::Variable);
                }
            }
        }
        // Of `seed` and `rng`, Mesa fills the one that the model takes.
        let is_seed = |column: &HeaderColumn| {
            column.role.is_none() && names::is_one_of(&column.name, names::SEEDS)
        };
        if self.columns.iter().any(|column| is_seed(column) && !column.is_empty) {
            for column in
                self.columns.iter_mut().filter(|column| is_seed(column) && column.is_empty)
            {
                column.role = Some(Role::Ignore);
            }
        }
        self.give_first(names::SEEDS, Role::Seed);
        for index in 0..self.columns.len() {
            if names::is_one_of(&self.columns[index].name, names::TIMINGS) {
                self.give(index, Role::Ignore);
            }
        }
    }

    /// A data frame's unnamed index is the step where nothing else is.
    fn assign_index(&mut self, sample: &[Vec<String>]) {
        let rows_are_runs = self.keys().into_iter().any(|index| !self.columns[index].is_steady);
        for index in 0..self.columns.len() {
            let name = &self.columns[index].name;
            if !name.is_empty() && !names::is_one_of(name, &["unnamed0", "index"]) {
                continue;
            }
            let first = sample
                .first()
                .and_then(|row| row.get(index))
                .and_then(|text| text.parse::<f64>().ok());
            let is_free =
                self.rows.is_none() && self.find(Role::Step).or(self.find(Role::Agent)).is_none();
            let counts_steps = is_free && !rows_are_runs && first.is_some_and(|first| first <= 1.0);
            if counts_steps && self.format == Format::Table && self.keys().is_empty() {
                self.format = Format::MesaDataCollector;
            }
            self.give(index, if counts_steps { Role::Step } else { Role::Ignore });
        }
    }

    fn finish(
        &mut self,
        is_alone: bool,
        sampled_rows: usize,
        place: &FilePlace,
    ) -> Result<(), Error> {
        for role in [Role::Step, Role::Seed, Role::Agent] {
            if let [first, second, ..] = self.with_role(role).collect::<Vec<_>>()[..] {
                let (first, second) = (&self.columns[first].name, &self.columns[second].name);
                return Err(
                    place.error(format!("`{first}` and `{second}` cannot both be the {role}"))
                );
            }
        }
        let (step, agent) = (self.find(Role::Step), self.find(Role::Agent));
        if let (Format::MesaBatch, Some(step), Some(agent)) = (self.format, step, agent) {
            for (index, column) in self.columns.iter_mut().enumerate() {
                column.is_repeated = (index < agent) == (step < agent);
                if !column.is_repeated && column.role.is_none() {
                    column.role = Some(Role::Metric);
                }
            }
        }
        if self.format == Format::Repast {
            self.measured().into_iter().for_each(|index| self.give(index, Role::Metric));
            self.rows = self.rows.or(Some(Rows::Agents));
        }
        let is_paramscan =
            step == Some(0) && self.columns.iter().any(|column| column.name.contains('#'));
        if self.format == Format::Table && (is_paramscan || self.named("ensemble").is_some()) {
            self.format = Format::AgentsJl;
        }
        let is_bare =
            self.keys().is_empty() && step.or(agent).or(self.find(Role::Variable)).is_none();
        if is_bare && self.rows.is_none() {
            self.rows = Some(if is_alone { Rows::Runs } else { Rows::Steps });
            self.doubt = (is_alone && sampled_rows > 1).then(|| {
                format!("{place}: no column is called run, seed or step; name one with --run, --seed or --step, or say --rows runs or --rows steps")
            });
        }
        Ok(())
    }
}
