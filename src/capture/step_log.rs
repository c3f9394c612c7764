//! A metric at each step, from which the start and the cause of a change are found.

use serde::{Deserialize, Serialize};

use super::moments::dot;

/// Steps before this one have a mark.
const MARKED_STEPS: u64 = 4096;
/// Steps before this one keep their mean and count too.
const MEASURED_STEPS: u64 = 1024;
/// A mark leaves out so many of a number's last bits, which rounding may change.
const ROUNDED_BITS: u32 = 22;

/// Each list is by step, with 0 for a step that had no value, and ends at the last that had one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct StepLog {
    /// A hash of the step's values, in whatever order they came.
    pub marks: Vec<u16>,
    /// The mean of the step's values, or the count of a category.
    pub means: Vec<f32>,
    pub counts: Vec<u32>,
    /// Whether each value is an agent's.
    pub is_of_agents: bool,
}

impl StepLog {
    /// Takes finite values, cut into steps that each have an end and a mean.
    pub fn extend(&mut self, values: &[f64], steps: &[u64], ends: &[usize], means: &[f64]) {
        let mut start = 0;
        for ((&step, &end), &mean) in steps.iter().zip(ends).zip(means) {
            if step >= MARKED_STEPS {
                return;
            }
            let own = &values[start..end];
            let size =
                if own.len() == 1 { mean.abs() } else { (dot(own, own) / own.len() as f64).sqrt() };
            // The size is at least the mean's, so the sum cannot cancel and lose its digits.
            self.add(step, mean, own.len(), mean + std::f64::consts::E * size);
            start = end;
        }
    }

    /// Takes how often a category came up in a step.
    pub fn count(&mut self, step: u64, count: u64) {
        if count > 0 && step < MARKED_STEPS {
            self.add(step, count as f64, count as usize, 0.0);
        }
    }

    fn add(&mut self, step: u64, mean: f64, count: usize, blend: f64) {
        let key = (blend.to_bits() >> ROUNDED_BITS) ^ (count as u64).rotate_right(22);
        let key = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        set(
            &mut self.marks,
            step,
            ((key ^ key >> 29).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 48) as u16,
        );
        if step < MEASURED_STEPS {
            set(&mut self.means, step, (mean as f32).clamp(f32::MIN, f32::MAX));
            set(&mut self.counts, step, count as u32);
        }
    }
}

fn set<T: Copy + Default>(list: &mut Vec<T>, step: u64, value: T) {
    list.resize(step as usize, T::default());
    list.push(value);
}
