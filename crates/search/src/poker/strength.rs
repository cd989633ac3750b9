//! How strong a hand is, measured by checking it down against random hands.

use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_rules::{Move, Position, RulesRunner, Step};

use super::betting::{Options, lead_of};
use crate::{
    budget::SearchBudget,
    hidden::{Knowledge, World},
    outcome::sign,
    random::random_hand,
};

const MIN_DEALS: usize = 8;
const MAX_DEALS: usize = 2000;
/// Dealing the table costs more than a show, so each deal meets several of the opponent's hands.
const SHOWS_FOR_A_DEAL: usize = 3;
/// A hand that has not reached its show after this many steps is not poker.
const MAX_STEPS: usize = 100;
/// Before any card is face up, equities lie this many times closer together than they do at the showdown.
const EARLY_CROWDING: f64 = 2.5;
/// How far two players' ranks of one hand may lie apart, at the showdown and with every card yet to come.
const DOUBT_AT_SHOWDOWN: f64 = 0.12;
const DOUBT_AT_START: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Strength {
    /// The chance of beating a random hand at the showdown. A tie counts as half.
    pub equity: f64,
    /// The share of the face-up cards that have yet to come.
    pub uncertainty: f64,
}

impl Strength {
    pub fn estimate(
        rules: &mut RulesRunner,
        known: &Knowledge,
        budget: SearchBudget,
        rng: &mut ChaCha8Rng,
    ) -> Option<Self> {
        let lead = lead_of(rules, &known.position)?;
        let mut check_down = CheckDown::default();
        let mut wins = 0.0;
        let mut shows = 0.0;
        for deal in 0..MAX_DEALS {
            if deal >= MIN_DEALS && budget.is_spent(rules) {
                break;
            }
            let mut world = known.world_with(known.deal_to_rival(rng), rng);
            let showdown = check_down.run(rules, &known.position, &mut world, rng)?;
            for _ in 0..SHOWS_FOR_A_DEAL {
                let (next, _) = rules.apply_show(&showdown, &world.hands).ok()?;
                let won = sign(known.seat) * (lead_of(rules, &next)? - lead);
                wins += if won == 0.0 { 0.5 } else { f64::from(won > 0.0) };
                shows += 1.0;

                let rival = &mut world.hands[known.rival() as usize];
                let Some(rest) = world.deck.len().checked_sub(rival.cards.len()) else { break };
                rival.cards = world.deck.split_off(rest);
                rival.random = random_hand(rng);
            }
        }
        let uncertainty = check_down.flips as f64 / (check_down.flips + known.flipped).max(1) as f64;
        Some(Self { equity: wins / shows, uncertainty })
    }

    /// Roughly the share of hands that are weaker.
    pub fn rank(self) -> f64 {
        let stretch = 1.0 + (EARLY_CROWDING - 1.0) * self.uncertainty;
        (0.5 + (self.equity - 0.5) * stretch).clamp(0.0, 1.0)
    }

    /// The ranks that another player might give the hand, since both its estimate and this one are rough.
    pub fn plausible_ranks(self) -> [f64; 3] {
        let doubt = DOUBT_AT_SHOWDOWN + (DOUBT_AT_START - DOUBT_AT_SHOWDOWN) * self.uncertainty;
        [-doubt, 0.0, doubt].map(|error| (self.rank() + error).clamp(0.0, 1.0))
    }
}

/// Plays a hand to its show with nothing but checks and calls.
#[derive(Default)]
struct CheckDown {
    /// The moves of the first run. They do not depend on the cards, and finding them by name is expensive.
    calls: Vec<Move>,
    /// How many cards the last run turned face up.
    flips: usize,
}

impl CheckDown {
    fn run(
        &mut self,
        rules: &mut RulesRunner,
        start: &Position,
        world: &mut World,
        rng: &mut ChaCha8Rng,
    ) -> Option<Position> {
        let mut position = start.clone();
        let mut calls_made = 0;
        self.flips = 0;
        for _ in 0..MAX_STEPS {
            let reached = match rules.step(&position).ok()? {
                Step::Show => return Some(position),
                Step::Hide | Step::Both => return None,
                Step::Move => {
                    if calls_made == self.calls.len() {
                        self.calls.push(Options::at(rules, &position)?.call);
                    }
                    calls_made += 1;
                    rules.apply(&position, self.calls[calls_made - 1]).ok()?
                }
                step => {
                    self.flips += usize::from(step == Step::Flip);
                    world.deal(rules, &position, step, rng).ok()?
                }
            };
            let (next, Outcome::Ongoing) = reached else { return None };
            position = next;
        }
        None
    }
}
