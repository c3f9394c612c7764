//! A community of bots on a changing friendship graph, in the manner of the WW paper's `CommunityBuilder`.

use std::collections::BTreeSet;

use simwarden::prelude::*;

/// What a bot does of its own accord, and how often.
pub const HABITS: [(&str, f64); 13] = [
    ("react", 300.0),
    ("visit profile", 160.0),
    ("comment", 120.0),
    ("post", 100.0),
    ("message", 80.0),
    ("share link", 60.0),
    ("befriend", 50.0),
    ("upload photo", 40.0),
    ("like page", 35.0),
    ("join group", 25.0),
    ("report", 20.0),
    ("unfriend", 9.0),
    ("create event", 0.5),
];
/// What a bot may do after sending a message.
const FOLLOW_UPS: [&str; 2] = ["send sticker", "start call"];
const BOTS: usize = 30;

/// A way to break the platform.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    None,
    /// These actions are never offered.
    Lost(&'static str),
    NoMessageFollowUp,
    /// Calls that carry media fail, as when two services disagree on a protocol.
    MediaCallsFail,
    /// Moderation skips the posts of the first bot.
    ModerationGap,
}

pub struct Entry {
    pub action: &'static str,
    pub actor: usize,
    /// A bot or, for a report, a post.
    pub target: Option<usize>,
    pub seen_age: Option<u32>,
    pub error: Option<&'static str>,
}

pub struct Post {
    author: usize,
    pub is_visible: bool,
    /// Steps until moderation gets to it.
    review_in: Option<usize>,
}

pub struct Community {
    pub ages: Vec<u32>,
    pub friendships: BTreeSet<(usize, usize)>,
    pub posts: Vec<Post>,
    /// The last step's actions.
    pub log: Vec<Entry>,
    has_messaged: Vec<bool>,
    fault: Fault,
    stream: Stream,
}

impl Community {
    /// A ring of friends, of whom the share `older` are in their fifties and the rest in their twenties.
    pub fn new(seed: u64, older: f64, fault: Fault) -> Self {
        let mut stream = Stream::new(seed, "community");
        let mut age = |_| (if stream.chance(older) { 50 } else { 20 }) + stream.below(10) as u32;
        Self {
            ages: (0..BOTS).map(&mut age).collect(),
            friendships: (0..BOTS).map(|bot| edge(bot, (bot + 1) % BOTS)).collect(),
            posts: (0..BOTS)
                .map(|author| Post { author, is_visible: true, review_in: None })
                .collect(),
            log: Vec::new(),
            has_messaged: vec![false; BOTS],
            fault,
            stream,
        }
    }

    fn choose(&mut self, bot: usize) -> &'static str {
        let may_follow_up =
            std::mem::take(&mut self.has_messaged[bot]) && self.fault != Fault::NoMessageFollowUp;
        if may_follow_up && self.stream.chance(0.5) {
            return FOLLOW_UPS[self.stream.below(FOLLOW_UPS.len())];
        }
        let offered = || HABITS.iter().filter(|(action, _)| self.fault != Fault::Lost(action));
        let mut left = self.stream.uniform() * offered().map(|habit| habit.1).sum::<f64>();
        let chosen = offered().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        chosen.map_or(HABITS[0].0, |habit| habit.0)
    }

    fn act(&mut self, actor: usize) -> Entry {
        let action = self.choose(actor);
        let other = (actor + 1 + self.stream.below(BOTS - 1)) % BOTS;
        let mut entry = Entry { action, actor, target: Some(other), seen_age: None, error: None };
        match action {
            "upload photo" | "share link" | "comment" if self.fault == Fault::MediaCallsFail => {
                entry.error = Some("bad request")
            }
            "visit profile" => entry.seen_age = Some(self.ages[other]),
            "message" => self.has_messaged[actor] = true,
            "post" => self.posts.push(Post { author: actor, is_visible: true, review_in: None }),
            "befriend" => _ = self.friendships.insert(edge(actor, other)),
            "unfriend" => _ = self.friendships.remove(&edge(actor, other)),
            "report" => {
                let (post, delay) = (self.stream.below(self.posts.len()), self.stream.below(5));
                self.posts[post].review_in.get_or_insert(delay);
                entry.target = Some(post);
            }
            _ => {}
        }
        entry
    }

    fn moderate(&mut self) {
        for post in self
            .posts
            .iter_mut()
            .filter(|post| self.fault != Fault::ModerationGap || post.author != 0)
        {
            match &mut post.review_in {
                Some(0) => post.is_visible = false,
                Some(steps) => *steps -= 1,
                None => {}
            }
        }
    }
}

fn edge(a: usize, b: usize) -> (usize, usize) {
    (a.min(b), a.max(b))
}

impl Simulation for Community {
    fn step(&mut self) -> Outcome {
        self.log = (0..BOTS).map(|bot| self.act(bot)).collect();
        self.moderate();
        Ok(())
    }
}
