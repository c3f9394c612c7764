//! Ten models of a few linked quantities. Each has four parameters, and says which quantities' own
//! rules each of them appears in.

use simwarden::prelude::*;

pub struct Model {
    pub name: &'static str,
    pub metrics: &'static [&'static str],
    start: [f64; 6],
    pub parameters: [(f64, &'static [&'static str]); 4],
    rule: fn([f64; 6], [f64; 4], &mut Stream) -> [f64; 6],
}

pub struct World {
    pub values: [f64; 6],
    parameters: [f64; 4],
    model: &'static Model,
    stream: Stream,
}

impl Model {
    pub fn build(&'static self, factors: [f64; 4], stream: Stream) -> World {
        let parameters = std::array::from_fn(|own| factors[own] * self.parameters[own].0);
        World { values: self.start, parameters, model: self, stream }
    }
}

impl Simulation for World {
    fn step(&mut self) -> Outcome {
        self.values = (self.model.rule)(self.values, self.parameters, &mut self.stream);
        Ok(())
    }
}

/// How many of so many agents something happens to. Each makes a draw of its own.
fn some(agents: f64, chance: f64, stream: &mut Stream) -> f64 {
    (0..agents as usize).filter(|_| stream.chance(chance)).count() as f64
}

pub static MODELS: [Model; 10] = [
    Model {
        name: "Epidemic",
        metrics: &["susceptible", "exposed", "infected", "recovered", "in hospital"],
        start: [190.0, 0.0, 10.0, 0.0, 0.0, 0.0],
        parameters: [
            (0.4, &["susceptible", "exposed"]),
            (0.3, &["exposed", "infected"]),
            (0.15, &["infected", "recovered"]),
            (0.1, &["in hospital"]),
        ],
        rule: |[s, e, i, r, h, _], [contact, onset, recovery, admission], stream| {
            let (caught, ill) = (some(s, contact * i / 200.0, stream), some(e, onset, stream));
            let (well, waned) = (some(i, recovery, stream), some(r, 0.03, stream));
            let beds = h + some(i, admission, stream) - some(h, 0.2, stream);
            [s - caught + waned, e + caught - ill, i + ill - well, r + well - waned, beds, 0.0]
        },
    },
    Model {
        name: "Food chain",
        metrics: &["grass", "sheep", "wolves", "carcasses"],
        start: [100.0, 60.0, 20.0, 0.0, 0.0, 0.0],
        parameters: [
            (0.2, &["grass"]),
            (0.002, &["sheep"]),
            (0.1, &["wolves"]),
            (0.3, &["carcasses"]),
        ],
        rule: |[grass, sheep, wolves, dead, ..], [regrowth, breeding, death, decay], stream| {
            let (eaten, killed) =
                (some(grass, 0.003 * sheep, stream), some(sheep, 0.008 * wolves, stream));
            let grass_now = grass - eaten + some(200.0 - grass, regrowth, stream);
            let sheep_now = sheep - killed + some(sheep, breeding * grass, stream) + 1.0;
            let wolves_now =
                wolves + some(killed, 0.15, stream) - some(wolves, death, stream) + 1.0;
            [grass_now, sheep_now, wolves_now, dead + killed - some(dead, decay, stream), 0.0, 0.0]
        },
    },
    Model {
        name: "Tandem queues",
        metrics: &["at the desk", "at the lab", "at the exit", "waiting cost"],
        start: [0.0; 6],
        parameters: [
            (0.4, &["at the desk"]),
            (0.45, &["at the desk", "at the lab"]),
            (0.5, &["at the lab", "at the exit"]),
            (0.55, &["at the exit"]),
        ],
        rule: |[a, b, c, cost, ..], [arrival, first, second, third], stream| {
            let [new, x, y, z] =
                [arrival, first, second, third].map(|rate| some(10.0, rate, stream));
            let (x, y, z) = (x.min(a), y.min(b), z.min(c));
            [a + new - x, b + x - y, c + y - z, 0.8 * cost + (a + b + c).powi(2) / 50.0, 0.0, 0.0]
        },
    },
    Model {
        name: "Economy",
        metrics: &["output", "prices", "interest", "jobless", "debt"],
        start: [10.0, 2.0, 3.0, 5.0, 0.0, 0.0],
        parameters: [
            (0.3, &["output"]),
            (0.1, &["prices"]),
            (1.5, &["interest"]),
            (0.2, &["jobless"]),
        ],
        rule: |[y, p, r, u, debt, _], [squeeze, pressure, reaction, hiring], stream| {
            let output = 0.7 * y + 4.0 - squeeze * r + 0.5 * stream.normal();
            let prices = 0.5 * p + pressure * y + 0.2 * stream.normal();
            let interest = 0.5 * r + 0.5 * reaction * p + 0.1 * stream.normal();
            let jobless = 0.6 * u + 4.0 - hiring * y + 0.2 * stream.normal();
            [output, prices, interest, jobless, debt * (0.9 + r / 100.0) + u, 0.0]
        },
    },
    Model {
        name: "Supply chain",
        metrics: &["demand", "shop stock", "orders", "depot stock", "lost sales"],
        start: [10.0, 30.0, 10.0, 50.0, 0.0, 0.0],
        parameters: [
            (10.0, &["demand"]),
            (30.0, &["orders"]),
            (11.0, &["depot stock"]),
            (0.1, &["shop stock"]),
        ],
        rule: |[demand, shop, orders, depot, ..], [usual, target, making, spoilage], stream| {
            let (sold, sent) = (demand.min(shop), orders.min(depot));
            let demand_now = 0.5 * demand + usual * stream.uniform();
            let shop_now = (shop - sold) * (1.0 - spoilage) + sent;
            let depot_now = 0.97 * (depot - sent) + making * (0.6 + stream.uniform());
            [
                demand_now,
                shop_now,
                (demand + 0.3 * (target - shop)).max(0.0),
                depot_now,
                demand - sold,
                0.0,
            ]
        },
    },
    Model {
        name: "Lake",
        metrics: &["rain", "nutrients", "algae", "oxygen", "fish"],
        start: [1.0, 5.0, 3.0, 8.0, 50.0, 0.0],
        parameters: [
            (1.0, &["nutrients"]),
            (0.5, &["algae"]),
            (0.2, &["oxygen"]),
            (0.1, &["fish"]),
        ],
        rule: |[rain, food, algae, air, fish, _], [runoff, growth, usage, catch], stream| {
            let rain_now = 0.3 * rain - 0.7 * (1.0 - stream.uniform()).ln();
            let food_now = 0.9 * food / (1.0 + 0.03 * algae) + runoff * rain;
            let algae_now = algae
                * (0.8 + growth * food / (5.0 + food) - 0.015 * algae)
                * (0.9 + 0.2 * stream.uniform());
            let air_now = (0.7 * air + 3.0 - usage * algae + 0.2 * stream.normal()).max(0.0);
            let fish_now =
                fish + some(100.0 - fish, 0.012 * air, stream) - some(fish, catch, stream);
            [rain_now, food_now, algae_now, air_now, fish_now, 0.0]
        },
    },
    Model {
        name: "Life stages",
        metrics: &["eggs", "larvae", "adults", "all", "share adult"],
        start: [60.0, 30.0, 20.0, 110.0, 0.2, 0.0],
        parameters: [(0.6, &["eggs"]), (0.6, &["larvae"]), (0.6, &["adults"]), (0.7, &["adults"])],
        rule: |[eggs, larvae, adults, ..], [laying, hatching, maturing, survival], stream| {
            let eggs_now = some(4.0 * adults, laying / (1.0 + adults / 40.0), stream);
            let larvae_now = some(eggs, hatching, stream);
            let adults_now = some(larvae, maturing, stream) + some(adults, survival, stream);
            let all = eggs_now + larvae_now + adults_now;
            [eggs_now, larvae_now, adults_now, all, adults_now / all.max(1.0), 0.0]
        },
    },
    Model {
        name: "Gene circuit",
        metrics: &["messenger", "protein", "repressor", "signal"],
        start: [5.0, 20.0, 10.0, 0.0, 0.0, 0.0],
        parameters: [
            (0.5, &["messenger"]),
            (0.4, &["protein"]),
            (0.1, &["repressor"]),
            (0.2, &["repressor"]),
        ],
        rule: |[rna, protein, repressor, ..], [copying, making, binding, decay], stream| {
            let rna_now = rna + some(20.0, copying / (1.0 + (repressor / 20.0).powi(2)), stream)
                - some(rna, 0.3, stream);
            let protein_now = protein + some(rna, making, stream) - some(protein, 0.15, stream);
            let repressor_now =
                repressor + some(protein, binding, stream) - some(repressor, decay, stream);
            [rna_now, protein_now, repressor_now, (protein / 40.0).powi(4), 0.0, 0.0]
        },
    },
    Model {
        name: "Market",
        metrics: &["worth", "price", "chartists", "volume", "gap"],
        start: [10.0, 10.0, 20.0, 0.0, 0.0, 0.0],
        parameters: [
            (0.3, &["worth"]),
            (0.3, &["price"]),
            (0.15, &["chartists"]),
            (0.4, &["volume"]),
        ],
        rule: |[worth, price, chartists, ..], [news, correction, leaving, trading], stream| {
            let worth_now = 1.0 + 0.9 * worth + news * stream.normal();
            let price_now =
                price + correction * (worth - price) + 0.004 * chartists * stream.normal();
            let joined = some(60.0 - chartists, 0.05 + 0.2 * (worth - price).abs(), stream);
            let volume = some(20.0 + chartists, trading, stream);
            [
                worth_now,
                price_now,
                chartists + joined - some(chartists, leaving, stream),
                volume,
                (worth - price).abs(),
                0.0,
            ]
        },
    },
    Model {
        name: "Platform",
        metrics: &["users", "posts", "reports", "moderators", "backlog"],
        start: [60.0, 0.0, 0.0, 3.0, 0.0, 0.0],
        parameters: [
            (0.1, &["users"]),
            (0.6, &["posts"]),
            (0.2, &["reports"]),
            (2.0, &["backlog"]),
        ],
        rule: |[users, posts, reports, staff, backlog, _],
               [joining, posting, reporting, pace],
               stream| {
            let users_now = users + some(150.0 - users, joining, stream)
                - some(users, 0.08 + 0.002 * backlog, stream);
            let (posts_now, reports_now) =
                (some(users, posting, stream), some(posts, reporting, stream));
            let staff_now = 0.9 * staff + 0.2 + 0.02 * backlog;
            [
                users_now,
                posts_now,
                reports_now,
                staff_now,
                (backlog + reports - pace * staff).max(0.0),
                0.0,
            ]
        },
    },
];
