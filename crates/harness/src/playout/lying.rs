//! Playouts in which one seat ignores its hand.
//!
//! The referee takes any legal move on trust, so a liar can reach positions that honest play never does. The honest
//! player wins at the audit, but only if it can still read the match in time.

use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Line, Step};

use crate::{
    checks::{Check, Checker, Finding, Flaw},
    hands::random_hands,
    secrets::{Secrets, is_choice},
};

/// The playouts stop at this number, or once they have used this much gas.
const MOST_PLAYOUTS: usize = 100;
const LYING_GAS: u64 = 100_000_000;

/// Checks that a match can be read in the positions that follow a lie.
pub(crate) fn check_after_lies(checker: &mut Checker, seed: u64) -> Result<(), Box<Finding>> {
    if !checker.rules.is_audited() {
        return Ok(());
    }
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let gas_limit = checker.rules.work() + LYING_GAS;
    for liar in [Seat::A, Seat::B].into_iter().cycle().take(MOST_PLAYOUTS) {
        if checker.rules.work() > gas_limit {
            break;
        }
        let mut playout = LyingPlayout {
            line: Line::start(&checker.rules),
            secrets: Secrets::new(random_hands(&mut rng)),
            liar,
            first_lie: None,
        };
        while playout.advance(checker, &mut rng).is_some() {
            if let Some(turn) = playout.first_lie
                && let Err(flaw) = checker.check(Check::Readable, playout.line.end())
            {
                return Err(Finding::at_the_end(playout.line, after_a_lie(flaw, liar, turn)).into());
            }
        }
    }
    Ok(())
}

struct LyingPlayout {
    line: Line,
    secrets: Secrets,
    liar: Seat,
    /// The turn of the first move that the liar's hand did not allow.
    first_lie: Option<usize>,
}

impl LyingPlayout {
    /// Takes one step, or returns `None` if the match ends, reaches the audit of a lie, or cannot go on. After a lie a
    /// match may be stuck, since the honest player can then resign and still win.
    fn advance(&mut self, checker: &mut Checker, rng: &mut ChaCha8Rng) -> Option<()> {
        let rules = &mut checker.rules;
        let position = &self.line.end().clone();
        let turn = self.line.moves().len();
        let step = rules.step(position).ok()?;
        let outcome = if step == Step::Show {
            if self.first_lie.is_some() || self.line.shows().last().is_some_and(|show| show.turn == turn) {
                return None;
            }
            let hands = self.secrets.hands.clone();
            self.secrets = Secrets::new(random_hands(rng));
            self.line.show(rules, hands)
        } else {
            let (seat, legal) = rules.turn(position).ok()?;
            let honest = self.secrets.options(rules, position).unwrap_or_default();
            let may_lie = seat == self.liar && is_choice(step) && step != Step::Hide;
            let chosen = *if may_lie { &legal } else { &honest }.choose(rng)?;
            if !honest.contains(&chosen) {
                self.first_lie.get_or_insert(turn);
            }
            self.secrets.follow(rules, position, chosen).ok()?;
            self.line.play_openly(rules, chosen)
        };
        (outcome == Ok(Outcome::Ongoing) && self.line.moves().len() < rules.turn_limit()).then_some(())
    }
}

fn after_a_lie(flaw: Flaw, liar: Seat, turn: usize) -> Flaw {
    let problem = format!(
        "{}, after seat {liar:?} lied in move {}. The referee takes any legal move on trust until the audit, and a \
         player who cannot read the match loses on time. Make the function work after any legal moves, or list fewer \
         moves in legalMovesOf",
        flaw.problem,
        turn + 1
    );
    Flaw { problem: problem.into(), ..flaw }
}
