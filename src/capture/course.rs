//! A metric from step to step, thinned so that a long run takes little room.

/// So many of the first steps are all kept. After that, half as many each time the run doubles.
const UNTHINNED: u64 = 256;
/// Later steps are kept in blocks of this many in a row.
const BLOCK: u64 = 16;

/// The mean of a metric, or the count of a category, at some of the steps at which it was captured.
#[derive(Clone, Debug, Default)]
pub(super) struct StepCourse {
    pub kept: Vec<f64>,
    /// How many steps there were, and the last. Two courses that agree in both run side by side.
    pub span: (u64, u64),
    /// The largest change from one step to the next, over all steps.
    pub jump: f64,
}

impl StepCourse {
    /// Takes the values of the next steps, of which `last_step` is the last.
    pub fn extend(&mut self, mut values: &[f64], last_step: u64) {
        while !values.is_empty() {
            let (place, alike) = place(self.span.0);
            let (now, later) = values.split_at(alike.min(values.len() as u64) as usize);
            if place.is_some() {
                self.kept.extend_from_slice(now);
            }
            (values, self.span) = (later, (self.span.0 + now.len() as u64, last_step));
        }
    }

    /// Takes the value of the step that has `earlier` ones before it. Those not given had 0.
    pub fn set(&mut self, earlier: u64, value: f64) {
        if let (Some(place), _) = place(earlier) {
            self.kept.resize(place, 0.0);
            self.kept.push(value);
        }
    }

    /// For each kept value, its change since the step before, or 0 if that one was not kept.
    pub fn changes(&self) -> Vec<f64> {
        let mut changes = vec![0.0; self.kept.len()];
        for (place, change) in changes.iter_mut().enumerate().skip(1) {
            if place as u64 <= UNTHINNED || !(place as u64).is_multiple_of(BLOCK) {
                *change = self.kept[place] - self.kept[place - 1];
            }
        }
        changes
    }

    /// Ends a course made by [`set`](Self::set).
    pub fn close(&mut self, span: (u64, u64)) {
        let kept = (0..span.0).rev().find_map(|earlier| place(earlier).0);
        self.kept.resize(kept.map_or(0, |last| last + 1), 0.0);
        self.span = span;
    }
}

/// Where the step with so many before it is kept, if it is, and for how many steps that goes on.
fn place(earlier: u64) -> (Option<usize>, u64) {
    if earlier < UNTHINNED {
        return (Some(earlier as usize), UNTHINNED - earlier);
    }
    let doublings = u64::from((earlier / UNTHINNED).ilog2());
    let (since, stride) = (earlier - (UNTHINNED << doublings), (2 * BLOCK) << doublings);
    let block = UNTHINNED + doublings * UNTHINNED / 2 + since / stride * BLOCK;
    match since % stride {
        inside @ ..BLOCK => (Some((block + inside) as usize), BLOCK - inside),
        outside => (None, stride - outside),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_course_is_the_same_however_it_is_made_and_its_changes_span_one_step() {
        let values = Vec::from_iter((0..100_000).map(f64::from));
        let (mut whole, mut single) = (StepCourse::default(), StepCourse::default());
        values.chunks(77).for_each(|chunk| whole.extend(chunk, 0));
        values.iter().for_each(|&value| single.set(value as u64, value));
        single.close(whole.span);
        assert_eq!(whole.kept, single.kept);
        assert!(whole.kept.len() < 1400 && whole.kept.last() > Some(&90_000.0));
        assert!(whole.changes().iter().all(|&change| change == 0.0 || change == 1.0));
    }
}
