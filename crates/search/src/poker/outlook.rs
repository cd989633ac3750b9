//! What chips are worth. A match goes to whoever leads at its end, by any margin.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_domain::other_seat;
use turngrid_rules::{Move, Position, RulesRunner, Step};

use super::betting::{Betting, Options, lead_of, pot_of};
use crate::{
    hidden::Knowledge,
    outcome::{sign, winner},
};

/// A match with more steps left than this is played as if it had no end.
const MAX_STEPS: usize = 400;
/// Against a weak player, a hand's result varies by about this share of the largest stake.
const WEAK_SPREAD: f64 = 0.5;
/// Against a weak player, a hand wins about this share of that variation on average.
const WEAK_EDGE: f64 = 0.45;

/// What the score means for a seat that is to bet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The seat wins the match even if it gives up this hand and every later one.
    Safe,
    /// The match is open, and a fold would make the other seat safe.
    Desperate,
    Ordinary,
}

/// The score before a hand, and the rest of the match after it.
#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    /// A's lead.
    lead: f64,
    hands_left: f64,
    /// What each seat would lose by giving up all those hands.
    blinds_left: [f64; 2],
    /// The most that a seat can lose in a hand.
    largest_stake: f64,
}

impl Outlook {
    pub fn of(rules: &mut RulesRunner, known: &Knowledge) -> Option<Self> {
        let lead = lead_of(rules, &known.position)?;
        let mut outlook = Self { lead, hands_left: 0.0, blinds_left: [f64::INFINITY; 2], largest_stake: 0.0 };
        for seat in [Seat::A, Seat::B] {
            let give_up = |it: &Options| match it.seat == seat {
                true => it.fold.unwrap_or(it.call),
                false => *it.raises.first().unwrap_or(&it.call),
            };
            let line = Trial::play(rules, known, usize::MAX, give_up)?;
            let after_this_hand = lead_of(rules, &line.shows.first()?.1)?;
            let at_the_end = lead_of(rules, &line.shows.last()?.1)?;
            outlook.hands_left = outlook.hands_left.max(line.shows.len() as f64 - 1.0);
            // A lead is only safe in a game whose result follows the score.
            let leader = [Seat::A, Seat::B].into_iter().find(|it| sign(*it) * at_the_end > 0.0);
            if line.outcome != Outcome::Ongoing && winner(line.outcome) == leader {
                outlook.blinds_left[seat as usize] = sign(seat) * (after_this_hand - at_the_end);
            }
        }
        // This hand may be too far along for the largest stake, so the next one is played as well.
        let line = Trial::play(rules, known, 2, |it| *it.raises.last().unwrap_or(&it.call))?;
        outlook.largest_stake = pot_of(rules, &line.shows.last()?.0)? / 2.0;
        Some(outlook)
    }

    pub fn standing(&self, betting: &Betting) -> Standing {
        let lead = sign(betting.seat) * self.lead;
        let rivals_blinds = self.blinds_left[other_seat(betting.seat) as usize];
        let is_lost_after = |won: f64| lead + won < -rivals_blinds;
        if lead - betting.stake() > self.blinds_left[betting.seat as usize] {
            Standing::Safe
        } else if is_lost_after(-betting.stake()) && (self.hands_left == 0.0 || !is_lost_after(betting.called_stake()))
        {
            Standing::Desperate
        } else {
            Standing::Ordinary
        }
    }

    /// A seat's chance of winning the match after it wins this many chips in the hand, or loses them. `weakness` is
    /// how easily the opponent is beaten in later hands, and `minds_score` how surely it protects a safe lead.
    pub fn chance_after(&self, seat: Seat, won: f64, weakness: f64, minds_score: f64) -> f64 {
        let lead = sign(seat) * self.lead + won;
        if lead > self.blinds_left[seat as usize] {
            return 1.0;
        }
        if self.hands_left == 0.0 {
            return if lead == 0.0 { 0.5 } else { f64::from(lead > 0.0) };
        }
        let spread = (WEAK_SPREAD * self.largest_stake).max(1.0) * self.hands_left.sqrt();
        let edge = WEAK_EDGE * spread * self.hands_left.sqrt();
        let against_weak = normal_share((lead + edge) / spread);

        // Between sound players, the race is to the first safe lead.
        let rivals_blinds = self.blinds_left[other_seat(seat) as usize];
        let race = normal_share(lead / rivals_blinds.clamp(1.0, spread));
        let against_sound = match lead < -rivals_blinds {
            true => (1.0 - minds_score) * normal_share(lead / spread),
            false => minds_score * race + (1.0 - minds_score) * normal_share(lead / spread).max(race),
        };
        weakness * against_weak + (1.0 - weakness) * against_sound
    }
}

/// The logistic approximation of the normal distribution function.
fn normal_share(deviations: f64) -> f64 {
    1.0 / (1.0 + (-1.7 * deviations).exp())
}

/// The rest of a match, played by a fixed rule.
struct Trial {
    /// The position before each show, and the position after it.
    shows: Vec<(Position, Position)>,
    outcome: Outcome,
}

impl Trial {
    fn play(
        rules: &mut RulesRunner,
        known: &Knowledge,
        most_hands: usize,
        choose: impl Fn(&Options) -> Move,
    ) -> Option<Self> {
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let mut world = known.world_with(known.deal_to_rival(rng), rng);
        let mut position = known.position.clone();
        let mut trial = Self { shows: Vec::new(), outcome: Outcome::Ongoing };
        for _ in 0..MAX_STEPS {
            let step = rules.step(&position).ok()?;
            let (next, outcome) = match step {
                Step::Hide | Step::Both => return None,
                Step::Move => {
                    let chosen = choose(&Options::at(rules, &position)?);
                    rules.apply(&position, chosen).ok()?
                }
                _ => world.deal(rules, &position, step, rng).ok()?,
            };
            if step == Step::Show {
                trial.shows.push((position, next.clone()));
            }
            position = next;
            trial.outcome = outcome;
            if outcome != Outcome::Ongoing || trial.shows.len() == most_hands {
                break;
            }
        }
        Some(trial)
    }
}
