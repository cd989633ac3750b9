//! Playouts in which one seat ignores its hand.
//!
//! The referee takes any legal move on trust, so a liar can reach positions that honest play never does. The honest
//! player wins at the audit, but only if it can still read the match in time.

use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{RulesRunner, Step, steps::is_choice};

use super::Walk;
use crate::{
    checks::{Check, Checker, Finding, Flaw},
    hands::random_hands,
    secrets::Secrets,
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
        let walk = Walk::start(&checker.rules, Secrets::new(random_hands(&mut rng)));
        let mut playout = LyingPlayout { walk, liar, first_lie: None };
        while playout.advance(&mut checker.rules, &mut rng).is_some() && playout.walk.goes_on(&checker.rules) {
            if let Some(turn) = playout.first_lie
                && let Err(flaw) = checker.check(Check::Readable, playout.walk.line.end())
            {
                return Err(playout.walk.finding(after_a_lie(flaw, liar, turn)));
            }
        }
    }
    Ok(())
}

struct LyingPlayout {
    walk: Walk,
    liar: Seat,
    /// The turn of the first move that the liar's hand did not allow.
    first_lie: Option<usize>,
}

impl LyingPlayout {
    /// Takes one step, or returns `None` if the match reaches the audit of a lie, or cannot go on. After a lie a match
    /// may be stuck, since the honest player can then resign and still win.
    fn advance(&mut self, rules: &mut RulesRunner, rng: &mut ChaCha8Rng) -> Option<()> {
        let walk = &mut self.walk;
        let position = &walk.position();
        let step = rules.step(position).ok()?;
        if step == Step::Show {
            if self.first_lie.is_some() || walk.has_just_shown() {
                return None;
            }
            return walk.show(rules, Secrets::new(random_hands(rng))).ok();
        }
        let (seat, legal) = rules.turn(position).ok()?;
        let honest = walk.secrets.options(rules, position).unwrap_or_default();
        let may_lie = seat == self.liar && is_choice(step) && step != Step::Hide;
        let chosen = *if may_lie { &legal } else { &honest }.choose(rng)?;
        if !honest.contains(&chosen) {
            self.first_lie.get_or_insert(walk.line.moves().len());
        }
        walk.play(rules, chosen).ok()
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
