//! Small models, each with a fault that leaves the mean, spread and extremes of every metric alone.

use std::f64::consts::TAU;

use simwarden::prelude::*;

#[derive(Clone, Copy, Default)]
pub struct Agent {
    x: f64,
    y: f64,
}

pub struct World {
    agents: Vec<Agent>,
    /// The agents as the trackers see them.
    stored: Vec<Agent>,
    totals: [f64; 3],
    /// Where the run starts in its cycles, from 0 to 1.
    phase: f64,
    step: u64,
    stream: Stream,
    rule: fn(&mut World),
    edit: Edit,
}

/// How a model differs from the approved one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Edit {
    pub is_faulty: bool,
    pub is_stream_moved: bool,
    pub is_reversed: bool,
    pub is_single: bool,
}

impl Simulation for World {
    fn step(&mut self) -> Outcome {
        self.step += 1;
        (self.rule)(self);
        self.stored = self.agents.clone();
        if self.edit.is_reversed {
            self.stored.reverse();
        }
        Ok(())
    }
}

impl World {
    /// Applies a rule to each agent, which is told whether the model has the fault.
    fn each(&mut self, rule: impl Fn(&mut Agent, &mut Stream, bool)) {
        self.agents.iter_mut().for_each(|agent| rule(agent, &mut self.stream, self.edit.is_faulty));
    }

    /// How far the run is through a cycle of so many steps, from 0 to 1.
    fn cycle(&self, period: f64) -> f64 {
        (self.step as f64 / period + self.phase).fract()
    }

    fn sign(&self) -> f64 {
        if self.edit.is_faulty { -1.0 } else { 1.0 }
    }
}

#[derive(Clone, Copy)]
enum Tracked {
    /// `x` of each agent, or `x` and `y`, under these names.
    Agents(&'static [&'static str]),
    /// `x` of each agent, as a category.
    Hands,
    Totals(&'static [&'static str]),
    List,
}

pub struct Case {
    pub fault: &'static str,
    /// A derived metric that the fault changes.
    pub shown_by: &'static str,
    tracked: Tracked,
    steps: u64,
    rule: fn(&mut World),
}

impl Case {
    pub fn tester(&self, name: &str, edit: Edit, family: u64) -> Tester<World> {
        let (rule, count) = (self.rule, if self.has_agents() { 100 } else { 0 });
        let world = move |seed: u64| {
            let name = if edit.is_stream_moved { "moved" } else { "kept" };
            let mut stream = Stream::new(seed ^ family << 32, name);
            let (agents, stored, phase) =
                (vec![Agent::default(); count], Vec::new(), stream.uniform());
            let mut world =
                World { agents, stored, totals: [0.0; 3], phase, step: 0, stream, rule, edit };
            world.step().map(|()| world).expect("a step never fails")
        };
        let round = move |value: f64| if edit.is_single { f64::from(value as f32) } else { value };
        let population = || agents(|world: &World| &world.stored);
        let tester = Tester::new(name, world).steps(self.steps);
        match self.tracked {
            Tracked::Agents(names) => {
                names.iter().enumerate().fold(tester, |tester, (place, name)| {
                    tester.track(population().each(name, move |own| round([own.x, own.y][place])))
                })
            }
            Tracked::Hands => tester.track(
                population().each("hand", |own| ["rock", "paper", "scissors"][own.x as usize]),
            ),
            Tracked::Totals(names) => {
                names.iter().enumerate().fold(tester, |tester, (place, name)| {
                    tester.track(value(name, move |world: &World| round(world.totals[place])))
                })
            }
            Tracked::List => {
                tester.track(value("sir", move |world: &World| world.totals.map(round).to_vec()))
            }
        }
    }

    fn has_agents(&self) -> bool {
        matches!(self.tracked, Tracked::Agents(_) | Tracked::Hands)
    }
}

const fn case(
    fault: &'static str,
    shown_by: &'static str,
    tracked: Tracked,
    rule: fn(&mut World),
) -> Case {
    Case { fault, shown_by, tracked, steps: 40, rule }
}

const X: Tracked = Tracked::Agents(&["x"]);
const XY: Tracked = Tracked::Agents(&["x", "y"]);

pub const CASES: [Case; 16] = [
    case(
        "Two groups swap their infection rates",
        "infected, among vaccinated",
        Tracked::Agents(&["vaccinated", "infected"]),
        |world| {
            world.each(|own, stream, is_faulty| {
                let is_vaccinated = stream.chance(0.5);
                own.x = f64::from(is_vaccinated);
                own.y =
                    f64::from(stream.chance(if is_vaccinated == is_faulty { 0.5 } else { 0.05 }));
            })
        },
    ),
    case(
        "Tax is taken from a neighbour's income",
        "correlation of income and tax",
        Tracked::Agents(&["income", "tax"]),
        |world| {
            world.each(|own, stream, _| own.x = stream.normal().exp());
            for own in 0..100 {
                world.agents[own].y =
                    0.3 * world.agents[(own + usize::from(world.edit.is_faulty)) % 100].x;
            }
        },
    ),
    case("A correlation of 0.9 becomes -0.9", "correlation of x and y", XY, |world| {
        let slope = 0.9 * world.sign();
        world.each(|own, stream, _| {
            own.x = stream.normal();
            own.y = slope * own.x + 0.436 * stream.normal();
        })
    }),
    case("Walkers reuse dx as dy", "correlation of x and y", XY, |world| {
        world.each(|own, stream, is_faulty| {
            let (dx, dy) = (stream.uniform() - 0.5, stream.uniform() - 0.5);
            (own.x, own.y) = (own.x + dx, own.y + if is_faulty { dx } else { dy });
        })
    }),
    case(
        "Positions collapse into 5 cells of 25, uncorrelated",
        "dependence of x and y",
        XY,
        |world| {
            world.each(|own, stream, is_faulty| {
                let (column, row) = (stream.below(5), stream.below(5));
                own.x = column as f64 + stream.uniform();
                own.y =
                    if is_faulty { [1, 4, 2, 0, 3][column] } else { row } as f64 + stream.uniform();
            })
        },
    ),
    case("Opinions go from the centre to two camps", "kurtosis of x", X, |world| {
        world.each(|own, stream, is_faulty| {
            let (draw, side) = (stream.uniform(), if stream.chance(0.5) { 1.0 } else { -1.0 });
            let (centre, inner) = if is_faulty { (0.1, 0.9) } else { (0.7, 0.7) };
            own.x = 3.0 + side * (f64::from(draw >= centre) + f64::from(draw >= inner));
        })
    }),
    case("A skew is mirrored", "skew of x", X, |world| {
        let sign = world.sign();
        world.each(|own, stream, _| {
            // Both ends are reached either way, and the mean is in the middle.
            let ends = [(0.03, -3.0), (0.06, 3.0), (0.66, -1.0), (0.96, 2.0)];
            let draw = stream.uniform();
            own.x = 5.0 + sign * ends.iter().find(|end| draw < end.0).map_or(0.0, |end| end.1);
        })
    }),
    case("Values are rotated among the agents", "each agent's change in x", X, |world| {
        if world.step == 1 {
            world.each(|own, stream, _| own.x = stream.normal());
        }
        world.agents.rotate_left(usize::from(world.edit.is_faulty));
    }),
    case("10 agents of 100 are frozen", "share of agents with unchanged x", X, |world| {
        let frozen = if world.edit.is_faulty && world.step > 1 { 10 } else { 0 };
        for (place, own) in world.agents.iter_mut().enumerate() {
            let by = world.stream.uniform() * if world.step == 1 { 100.0 } else { 2.0 } - 1.0;
            own.x = (own.x + if place < frozen { 0.0 } else { by }).rem_euclid(100.0);
        }
    }),
    case(
        "Agents play rock, paper, scissors backwards",
        "moves from hand=rock to hand=paper",
        Tracked::Hands,
        |world| {
            let is_start = world.step == 1;
            world.each(|own, stream, is_faulty| {
                let by = if is_start {
                    stream.below(3)
                } else {
                    usize::from(stream.chance(0.3)) << u8::from(is_faulty)
                };
                own.x = (own.x + by as f64) % 3.0;
            })
        },
    ),
    case(
        "Each agent's sawtooth is reversed",
        "each agent's rises against falls in x",
        X,
        |world| {
            let (is_start, by) = (world.step == 1, world.sign());
            world.each(|own, stream, _| {
                own.x =
                    (own.x + if is_start { 10.0 * stream.uniform() } else { by }).rem_euclid(10.0)
            })
        },
    ),
    case(
        "A cycle that lagged another leads it",
        "lead of predators over prey",
        Tracked::Totals(&["prey", "predators"]),
        |world| {
            for (place, lag) in [0.0, 0.25 * world.sign()].into_iter().enumerate() {
                world.totals[place] =
                    50.0 + 10.0 * (TAU * (world.cycle(10.0) - lag)).sin() + world.stream.normal();
            }
        },
    ),
    case(
        "Three shares cycle backwards",
        "lead of paper over rock",
        Tracked::Totals(&["rock", "paper", "scissors"]),
        |world| {
            for place in 0..3 {
                let angle = TAU * (world.cycle(10.0) - world.sign() * place as f64 / 3.0);
                world.totals[place] = 0.33 + 0.2 * angle.sin() + 0.02 * world.stream.normal();
            }
        },
    ),
    case(
        "A sawtooth is reversed",
        "rises against falls in stock",
        Tracked::Totals(&["stock"]),
        |world| {
            world.totals[0] =
                10.0 + world.sign() * (5.0 * world.cycle(4.0) - 2.5) + 0.3 * world.stream.normal();
        },
    ),
    case("`vec![s, i, r]` is reversed", "mean of sir[0]", Tracked::List, |world| {
        let (ill, recovered) = (50.0 + world.stream.normal(), 5.0 * world.step as f64);
        world.totals = [1000.0 - ill - recovered, ill, recovered];
        if world.edit.is_faulty {
            world.totals.reverse();
        }
    }),
    Case {
        steps: 3650,
        ..case(
            "A three-day outage in ten seasonal years",
            "largest jump in output",
            Tracked::Totals(&["output"]),
            |world| {
                let season = 50.0 + 50.0 * (TAU * world.step as f64 / 365.0).sin();
                let is_out = world.edit.is_faulty && (2000..2003).contains(&world.step);
                world.totals[0] =
                    (season + 5.0 * world.stream.normal()).max(0.0) * f64::from(!is_out);
            },
        )
    },
];
