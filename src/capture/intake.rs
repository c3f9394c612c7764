//! Taking an infolet of any type into a capture.

use super::infolet::Infolet;
use super::sink::Capture;
use super::walk::flatten;

impl Capture {
    /// Captures an infolet about the model as a whole, or about an event.
    #[inline]
    pub fn model(&mut self, infolet: impl Infolet) {
        self.take(None, &infolet);
    }

    /// Captures an infolet about one agent.
    #[inline]
    pub fn agent(&mut self, id: u64, infolet: impl Infolet) {
        self.take(Some(id), &infolet);
    }

    /// Captures an infolet about each of several agents, whose ids count up from `first_id`.
    /// Plain numbers go much faster this way than one by one.
    #[inline]
    pub fn agents<I: Infolet>(&mut self, first_id: u64, infolets: impl IntoIterator<Item = I>) {
        if I::IS_NUMBER && !self.wants_ids() {
            self.note_type::<I>();
            self.extend_numbers(infolets.into_iter().map(|each| each.number()));
        } else {
            for (index, infolet) in infolets.into_iter().enumerate() {
                self.agent(first_id.wrapping_add(index as u64), infolet);
            }
        }
    }

    #[inline]
    fn take<I: Infolet>(&mut self, owner: Option<u64>, infolet: &I) {
        self.owner = owner;
        if self.log.is_some() {
            self.write_log(serde_json::to_value(infolet));
        }
        if I::IS_NUMBER {
            self.note_type::<I>();
            self.number(infolet.number())
        } else {
            flatten(infolet, self)
        }
    }
}
