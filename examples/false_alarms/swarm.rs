//! Six rewrites that change a chaotic model's numbers and not its behaviour.

use simwarden::prelude::*;
use simwarden::{Error, Verdict};

use crate::families::Family;
use crate::study::Case;

pub const ALL: [Family; 6] = [
    ("rewrite: order of a float sum", |case| swarm(case, Rewrite::SumOrder)),
    ("rewrite: swapped draws", |case| swarm(case, Rewrite::SwappedDraws)),
    ("rewrite: `1 - u`", |case| swarm(case, Rewrite::Complement)),
    ("rewrite: an extra draw", |case| swarm(case, Rewrite::ExtraDraw)),
    ("rewrite: another shuffle", |case| swarm(case, Rewrite::OtherShuffle)),
    ("rewrite: a shifted stream", |case| swarm(case, Rewrite::ShiftedStream)),
];

#[derive(Clone, Copy, PartialEq)]
enum Rewrite {
    None,
    SumOrder,
    SwappedDraws,
    Complement,
    ExtraDraw,
    OtherShuffle,
    ShiftedStream,
}

/// Particles that attract from afar and repel up close, moved one at a time in a random order.
struct Swarm {
    points: Vec<[f64; 2]>,
    order: Vec<usize>,
    stream: Stream,
    rewrite: Rewrite,
}

impl Swarm {
    fn new(seed: u64, rewrite: Rewrite) -> Self {
        let mut stream = Stream::new(seed, "swarm");
        let points = (0..8).map(|_| [stream.normal(), stream.normal()]).collect();
        if rewrite == Rewrite::ShiftedStream {
            stream.bits();
        }
        Self { points, order: (0..8).collect(), stream, rewrite }
    }

    fn force_on(&self, me: [f64; 2]) -> [f64; 2] {
        let add = |sum: [f64; 2], other: &[f64; 2]| {
            let (dx, dy) = (me[0] - other[0], me[1] - other[1]);
            let push = 1.0 / (dx * dx + dy * dy + 0.05) - 0.2;
            [sum[0] + push * dx, sum[1] + push * dy]
        };
        match self.rewrite {
            Rewrite::SumOrder => self.points.iter().rfold([0.0; 2], add),
            _ => self.points.iter().fold([0.0; 2], add),
        }
    }

    fn nudge(&mut self) -> [f64; 2] {
        let (u, v) = (self.stream.uniform(), self.stream.uniform());
        match self.rewrite {
            Rewrite::SwappedDraws => [v, u],
            Rewrite::Complement => [1.0 - u, 1.0 - v],
            Rewrite::ExtraDraw => [u, self.stream.uniform()],
            _ => [u, v],
        }
    }
}

impl Simulation for Swarm {
    fn step(&mut self) -> Outcome {
        match self.rewrite {
            Rewrite::OtherShuffle => self.order.sort_by_cached_key(|_| self.stream.bits()),
            _ => self.stream.shuffle(&mut self.order),
        }
        for turn in 0..self.order.len() {
            let me = self.points[self.order[turn]];
            let (force, nudge) = (self.force_on(me), self.nudge());
            self.points[self.order[turn]] =
                [0, 1].map(|axis| me[axis] + force[axis] + 0.2 * (nudge[axis] - 0.5));
        }
        Ok(())
    }
}

fn swarm(case: &Case, rewrite: Rewrite) -> Result<Verdict, Error> {
    let rewrite = if case.version == 0 { Rewrite::None } else { rewrite };
    let points = agents(|swarm: &Swarm| &swarm.points);
    let tester = Tester::new("false alarms", move |seed| Swarm::new(seed, rewrite))
        .steps(100)
        .track(points.each("x", |point| point[0]))
        .track(points.each("y", |point| point[1]))
        .track(points.change(
            "speed",
            |point| *point,
            |from, to| ((to[0] - from[0]).powi(2) + (to[1] - from[1]).powi(2)).sqrt(),
        ));
    case.run(tester)
}
