//! When a secret may be sent. Whoever has seen it must not be able to choose again after a reorganisation.

use std::{
    collections::HashSet,
    fmt, thread,
    time::{Duration, Instant},
};

use turngrid_bindings::{
    Clocks,
    IDealer::Phase,
    ITurnGame::{Outcome, Seat},
};
use turngrid_domain::{Match, dealing::reveals_link, other_seat};
use turngrid_rules::{Line, Mover, Position, Result, RulesRunner, Step};

use crate::{
    chain::{self, Chain},
    history::{PastMatch, TurnKind},
};

/// The gas for which the rules are run to learn whether a player's own move matters: about a tenth of a second.
const LOOKAHEAD_GAS: u64 = 400_000_000;
/// A wait ends after this many blocks, since the opponent may have resigned or the chain been reorganised meanwhile.
const BLOCKS_PER_WAIT: u32 = 60;

/// A chain's present time, and the time up to which its blocks are safe.
#[derive(Clone, Copy, Debug)]
pub struct ChainTimes {
    /// [`Chain::safe_time`], read before the match whose steps are compared with it.
    pub safe: u64,
    /// The timestamp that a call sent now would see.
    pub now: u64,
}

/// The step that is not in a safe block yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnsafeStep {
    /// The opponent's last one.
    Opponents,
    /// The player's own last move, or its resignation or acceptance of a draw.
    OwnMove,
}

/// Why a secret is held back, and for about how long. Its `Display` says both to a person.
#[derive(Clone, Copy, Debug)]
pub struct SafeWait {
    /// What is waited for.
    pub step: UnsafeStep,
    /// How long that should take, if the safe block keeps its distance from the latest.
    pub estimate: Duration,
    step_time: u64,
    last_stretch_begins: Instant,
}

/// With less than this on its clock, a player waits for no block to be safe. To wait any longer is to lose on time,
/// which is all that a step taken back could cost.
pub fn last_stretch(clocks: Clocks) -> u64 {
    clocks.turn / 4
}

/// Whether the step of a phase must wait until the step before it is safe.
///
/// Under an audit, any move may depend on the hand, as the answer to a shot does. Every move waits, since waiting only
/// where the hand does narrow the moves would give the hand away.
fn is_secret_step(phase: Phase, rules: &RulesRunner) -> bool {
    reveals_link(phase) || (rules.is_audited() && matches!(phase, Phase::Move | Phase::Hide | Phase::Seal))
}

/// The seconds until the last stretch of a turn, or zero within it.
pub(super) fn until_last_stretch(state: &Match, clocks: Clocks, now: u64) -> u64 {
    let time_left = state.seconds_left(now);
    time_left.saturating_add(1).saturating_sub(last_stretch(clocks))
}

impl SafeWait {
    /// What the player who is due in a match must wait for before it takes the step of `phase`, if anything. `replay`
    /// gives the match's line, and is called only if the player's own last step is not safe yet.
    ///
    /// # Errors
    ///
    /// If the rules cannot replay the match.
    pub fn before(
        phase: Phase,
        played: &PastMatch,
        replay: impl FnOnce(&mut RulesRunner) -> Result<Line>,
        state: &Match,
        rules: &mut RulesRunner,
        clocks: Clocks,
        times: ChainTimes,
    ) -> Result<Option<Self>> {
        let patience = until_last_stretch(state, clocks, times.now).min(u32::MAX.into());
        if !is_secret_step(phase, rules) || patience == 0 {
            return Ok(None);
        }
        let wait_for = |step, step_time: u64| Self {
            step,
            estimate: Duration::from_secs(patience.min(step_time - times.safe)),
            step_time,
            last_stretch_begins: Instant::now() + Duration::from_secs(patience),
        };
        let Some(seat) = state.due_seat() else { return Ok(None) };
        let opponents_step = played.last_step_of(other_seat(seat));
        if opponents_step > times.safe {
            return Ok(Some(wait_for(UnsafeStep::Opponents, opponents_step)));
        }
        let own_step = played.last_step_of(seat);
        // If the end of a match were undone, play would go on with the player's hand known.
        let is_closing = played.ending().is_some();
        let must_wait = own_step > times.safe
            && reveals_link(phase)
            && (is_closing || own_moves_matter(phase, played, &replay(rules)?, state, rules, times.safe)?);
        Ok(must_wait.then(|| wait_for(UnsafeStep::OwnMove, own_step)))
    }

    /// Whether it is time to look at the match again. It usually takes one request, so ask once in every
    /// [`Chain::block_interval`].
    ///
    /// # Errors
    ///
    /// If the chain does not answer.
    pub fn is_over(&self, chain: &dyn Chain) -> chain::Result<bool> {
        Ok(Instant::now() >= self.last_stretch_begins || chain.is_safe(self.step_time)?)
    }

    /// Sleeps until it is time to look at the match again, which may then need another wait.
    ///
    /// # Errors
    ///
    /// If the chain does not answer.
    pub fn sleep(&self, chain: &dyn Chain) -> chain::Result<()> {
        self.sleep_with(chain, |time| {
            thread::sleep(time);
            Ok(())
        })
    }

    /// [`Self::sleep`] for a caller that can be interrupted. `pause` lets the time of one block pass.
    ///
    /// # Errors
    ///
    /// If the chain does not answer, or `pause` fails.
    pub fn sleep_with<E: From<chain::Error>>(
        &self,
        chain: &dyn Chain,
        mut pause: impl FnMut(Duration) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let interval = chain.block_interval()?;
        for _ in 0..BLOCKS_PER_WAIT {
            pause(interval)?;
            if self.is_over(chain)? {
                break;
            }
        }
        Ok(())
    }
}

impl fmt::Display for SafeWait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = match self.step {
            UnsafeStep::Opponents => "the opponent's last step",
            UnsafeStep::OwnMove => "the player's own last move",
        };
        let time = rounded(self.estimate.as_secs());
        write!(f, "a secret waits about {time}, until {step} is safely mined and can no longer be undone")
    }
}

/// A number of seconds as a person would give it: from two minutes on, in whole minutes.
pub fn rounded(seconds: u64) -> impl fmt::Display {
    let seconds = if seconds < 120 { seconds } else { seconds / 60 * 60 };
    humantime::format_duration(Duration::from_secs(seconds))
}

/// Whether the opponent could use the secret if the player's moves since `safe_time` were undone. It could accept a
/// draw that was on offer, and it could make a choice of its own if the player then moved otherwise.
fn own_moves_matter(
    phase: Phase,
    played: &PastMatch,
    line: &Line,
    state: &Match,
    rules: &mut RulesRunner,
    safe_time: u64,
) -> Result<bool> {
    let Some(seat) = state.due_seat() else { return Ok(false) };
    let positions = line.positions();
    for (turn, made) in played.moves.iter().enumerate() {
        if made.by != Mover::Seat(seat) || made.time <= safe_time {
            continue;
        }
        // The opening of a sealed move and a forced move are no choices, so they would be made again as they were.
        if (turn > 0 && rules.step(&positions[turn - 1])? == Step::Both) || rules.is_forced(&positions[turn]) {
            continue;
        }
        // After another move, the same card could go to another place.
        if phase == Phase::Deal || made.kind == TurnKind::Hidden {
            return Ok(true);
        }
        let secret_step = if phase == Phase::Show { Step::Show } else { Step::Roll };
        let has_offered_draw = played.draw_offered_by == state.due_player();
        // Rules that fail on a move which was not made must not hold up the match for ever.
        return Ok(has_offered_draw || !always_leads_to(secret_step, &positions[turn], seat, rules).unwrap_or(false));
    }
    Ok(false)
}

/// Whether every way in which a seat can play its turn ends the match or leads straight to `step`. A turn with too
/// many ways to try is taken not to.
fn always_leads_to(step: Step, start: &Position, seat: Seat, rules: &mut RulesRunner) -> Result<bool> {
    let most_work = rules.work().saturating_add(LOOKAHEAD_GAS);
    let mut seen = HashSet::from([start.clone()]);
    let mut unexplored = vec![start.clone()];
    while let Some(position) = unexplored.pop() {
        for chosen in rules.turn(&position)?.1 {
            if rules.work() > most_work {
                return Ok(false);
            }
            let (next, outcome) = rules.apply(&position, chosen)?;
            if outcome != Outcome::Ongoing || !seen.insert(next.clone()) {
                continue;
            }
            match rules.step(&next)? {
                Step::Move if rules.seat(&next)? == seat => unexplored.push(next),
                following if following == step => {}
                _ => return Ok(false),
            }
        }
    }
    Ok(true)
}
