//! The trait a model implements.

/// The result of a step, or of any other code of yours that a test calls. `?` works on any error.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A model that advances in steps.
///
/// Each run is built on the thread that steps it, so the model need not be `Send`, `Sync`,
/// `Clone` or `Serialize`.
pub trait Simulation {
    /// Advances the model by one step. An error ends the run and turns the test red.
    fn step(&mut self) -> Outcome;

    /// Whether the run has ended by itself. A model that is over is never stepped again.
    fn is_over(&self) -> bool {
        false
    }

    /// The model's own clock, if it is not the step count. Violations carry it.
    fn time(&self) -> Option<f64> {
        None
    }

    /// Called before trackers and facts look at the model, for engines that need `&mut` to
    /// prepare a query.
    fn prepare(&mut self) {}
}
