//! The transactions that the person at the terminal sends.

use std::thread;

use alloy_primitives::Address;
use anyhow::{Context, Result, ensure};
use turngrid_bindings::ITurnGame::ITurnGameErrors;
use turngrid_client::{
    DealOutcome, Error, Game, GuardedWrite, Key, Note, SeatView, Write, WriteReceipt, dealing::is_resignation,
};
use turngrid_domain::{Match, Phase, Status};
use turngrid_rules::RulesRunner;

use crate::{commands::write::RESIGNED_AFTER_CHEAT, output::Output};

pub struct HumanPlayer<'a> {
    pub game: &'a Game,
    pub key: Key,
    /// The person's address as the game sees it.
    pub me: Address,
    pub out: &'a Output,
}

impl HumanPlayer<'_> {
    pub fn sleep_for_a_block(&self) -> Result<()> {
        thread::sleep(self.game.chain.block_interval()?);
        Ok(())
    }

    pub fn offer(&self, opponent: Address) -> Result<u64> {
        let written = self.game.write(&self.key, &Write::Offer { opponent, opening: Note::Silent })?;
        written.match_id.context("the contract took the offer, but logged no match")
    }

    /// Accepts an offer, or checks that the person already plays in the match.
    pub fn enter(&self, state: &Match) -> Result<u64> {
        let id = state.id;
        if state.status == Status::Open && state.creator != self.me {
            self.game.write(&self.key, Write::Accept { id, opening: Note::Silent }.on(state))?;
        } else {
            ensure!(state.has_player(self.me), "{} does not play in match {id}", self.me);
        }
        Ok(id)
    }

    pub fn attempt(&self, write: GuardedWrite) -> Result<()> {
        self.show_refusal(self.game.write(&self.key, write))
    }

    /// Prints a refusal instead of failing, since the match may have moved on while the person was thinking.
    fn show_refusal(&self, sent: turngrid_client::Result<WriteReceipt>) -> Result<()> {
        let failure = match sent {
            Ok(mut receipt) => {
                let Some(failure) = receipt.unfinished.take() else { return Ok(()) };
                self.out.say(format!("Your turn was played up to its move {}, and no further:", receipt.moves_made()));
                failure
            }
            Err(failure) => failure,
        };
        let must_decide_again = matches!(failure, Error::NotYetSafe(_) | Error::OtherMoveSent(_));
        if !failure.is_from_contract() && !failure.is_outdated() && !must_decide_again {
            return Err(failure.into());
        }
        self.out.say(failure);
        Ok(())
    }

    /// Either player may claim a timeout, so the other may have been first.
    pub fn claim(&self, id: u64) -> Result<()> {
        match self.game.write(&self.key, &Write::Claim { id }) {
            Err(error) if lost_race(&error) => self.sleep_for_a_block(),
            claimed => Ok(claimed.map(drop)?),
        }
    }

    /// Sends the steps that need no decision, waiting for a safe block if it must. Returns the choice that follows, if any.
    pub fn send_due_steps(&self, state: &Match, rules: &mut RulesRunner) -> Result<Option<Box<SeatView>>> {
        let mut phases = Vec::new();
        let due = self.game.deal(&self.key, state, &mut |phase, mined| match is_resignation(&mined) {
            true => self.out.say(RESIGNED_AFTER_CHEAT),
            false => phases.push(phase),
        });
        if phases.contains(&Phase::Commit) {
            for warning in self.game.dealing_warnings(&self.key)? {
                self.out.notice(format!("warning: {warning}"));
            }
        }
        let has_moved = matches!(phases.first(), Some(Phase::Move | Phase::Seal | Phase::Answer | Phase::Hide));
        if has_moved && !rules.is_forced(&state.position) {
            self.out.say("The move that you gave earlier had not been mined, so it was sent again.");
        }
        match due {
            Ok(DealOutcome::Choice(turn)) => return Ok(Some(turn)),
            Ok(DealOutcome::NotYetSafe(wait)) => {
                self.out.say(format!("Match {}: {wait}.", state.id));
                wait.sleep(&*self.game.chain)?;
            }
            Ok(DealOutcome::Nothing) => {}
            Err(error) if lost_race(&error) => self.sleep_for_a_block()?,
            Err(error) => return Err(error.into()),
        }
        Ok(None)
    }
}

/// Whether a call was refused because somebody else ended the match, or took the offer, first.
pub fn lost_race(error: &Error) -> bool {
    matches!(error.game_error(), Some(ITurnGameErrors::WrongStatus(_)))
}
