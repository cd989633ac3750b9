//! The expected effect of each commit-reveal step.

use std::rc::Rc;

use alloy_primitives::U256;
use turngrid_bindings::{
    DealtRules::Step,
    IDealer::*,
    ITurnGame::{InvalidMove, MovePlayed, Seat},
    dealing::{self, Link, Purpose},
};

use super::{
    deal::{ModelDeal, ModelRound, RoundStep},
    execution::{CallError, Execution, require},
};
use crate::{Hand, ModelPosition};

impl Execution<'_> {
    pub(super) fn dispatch_dealer(&mut self, call: &IDealerCalls) -> Result<(), CallError> {
        let player = self.sender;
        match *call {
            IDealerCalls::commit(commitCall { id, rollHead: rolls, handHead: hands }) => {
                let ModelDeal { due, is_second, .. } = self.take_turn(id, Phase::Commit)?;
                let links = &mut self.deal(id).links;
                links[0][due] = rolls;
                links[1][due] = hands;
                self.emit(Committed { id, player, rollHead: rolls, handHead: hands });
                if is_second { self.enter(id, Phase::Reveal, due) } else { self.await_other_player(id) }
            }
            IDealerCalls::reveal(revealCall { id, link }) => {
                let is_second = self.take_turn(id, Phase::Reveal)?.is_second;
                self.take_link(id, Purpose::Rolls, link)?;
                if !is_second {
                    self.await_other_player(id);
                    return Ok(());
                }
                let deal = self.deal(id);
                if deal.word.is_zero() {
                    deal.word = dealing::word(deal.links[0]);
                }
                self.begin_step(id, true)?;
            }
            IDealerCalls::seal(sealCall { id, turn, board, sealedMove: sealed }) => {
                self.require_position(id, turn, board)?;
                let due = self.take_turn(id, Phase::Seal)?.due;
                self.emit(Sealed { id, player, sealedMove: sealed });
                self.deal(id).seal = sealed;
                self.enter(id, Phase::Answer, 1 - due);
            }
            IDealerCalls::answerSeal(answerSealCall { id, r#move, turn, board, link }) => {
                self.require_position(id, turn, board)?;
                let due = self.take_turn(id, Phase::Answer)?.due;
                self.take_link(id, Purpose::Rolls, link)?;
                if self.make_move(id, r#move)? {
                    self.enter(id, Phase::Open, 1 - due);
                }
            }
            IDealerCalls::open(openCall { id, r#move, link }) => {
                let sealed = self.take_turn(id, Phase::Open)?.seal;
                self.take_link(id, Purpose::Rolls, link)?;
                require(dealing::unseal(link, sealed) == Some(r#move), WrongSeal { id, r#move })?;
                if self.make_move(id, r#move)? {
                    self.begin_step(id, true)?;
                }
            }
            IDealerCalls::showHand(showHandCall { id, link }) => {
                let is_second = self.take_turn(id, Phase::Show)?.is_second;
                self.take_link(id, Purpose::Hands, link)?;
                if !is_second {
                    self.await_other_player(id);
                } else if self.model.is_audited {
                    self.audit(id)?;
                } else {
                    let deal = self.deal(id);
                    let hands = deal.links[1].map(|link| dealing::hand(link, deal.word).into());
                    self.show(id, &hands)?;
                }
            }
            IDealerCalls::dealOf(_) => unreachable!("dealOf is not a write"),
        }
        Ok(())
    }

    /// An ordinary move in a dealt match.
    pub(super) fn play_dealt(&mut self, id: U256, chosen: u8) -> Result<(), CallError> {
        self.take_turn(id, Phase::Move)?;
        let sender = self.sender;
        self.at(id).draw_offered_by.take_if(|player| *player != sender);
        if self.make_move(id, chosen)? { self.begin_step(id, false) } else { Ok(()) }
    }

    /// Checks that the sender is due for `phase`, and restarts the clock.
    pub(super) fn take_turn(&mut self, id: U256, phase: Phase) -> Result<ModelDeal, CallError> {
        let deal = self.require_due(id)?.deal.expect("the game is dealt");
        require(deal.phase == phase, WrongPhase { id, phase: deal.phase })?;
        self.restart_clock(id);
        Ok(deal)
    }

    fn take_link(&mut self, id: U256, purpose: Purpose, link: Link) -> Result<(), CallError> {
        let player = self.sender;
        let deal = self.deal(id);
        let held = &mut deal.links[purpose as usize][deal.due];
        require(dealing::previous(link, id, [Seat::A, Seat::B][deal.due]) == *held, WrongLink { id, link })?;
        *held = link;
        match purpose {
            Purpose::Rolls => self.emit(Revealed { id, player, link }),
            Purpose::Hands => self.emit(HandRevealed { id, player, link }),
        }
        Ok(())
    }

    /// Makes a move, and returns whether play goes on.
    fn make_move(&mut self, id: U256, chosen: u8) -> Result<bool, CallError> {
        let position = self.at(id).position.clone();
        require(position.moves.contains(&chosen), InvalidMove)?;
        self.emit(MovePlayed { gameId: id, player: self.sender, cell: chosen });
        let next = self.rules.after(&position, chosen)?;
        self.record(id, RoundStep::Move(Rc::new(position), chosen));
        Ok(self.reach(id, next, 1))
    }

    fn record(&mut self, id: U256, step: RoundStep) {
        if self.model.is_audited {
            self.round(id).steps.push(step);
        }
    }

    pub(super) fn show(&mut self, id: U256, hands: &[Hand; 2]) -> Result<(), CallError> {
        let position = self.at(id).position.clone();
        let deal = self.deal(id);
        deal.word = dealing::word(deal.links[1]);
        deal.round = ModelRound::default();
        self.emit(HandsShown { id, handA: hands[0].random, handB: hands[1].random });
        let next = self.rules.after_whole_hands(&position, hands)?;
        if self.reach(id, next, 0) { self.begin_step(id, false) } else { Ok(()) }
    }

    /// Moves the match to `position`, and returns whether play goes on.
    pub(super) fn reach(&mut self, id: U256, position: ModelPosition, turns: u16) -> bool {
        let state = self.at(id);
        state.position = position;
        state.turns += turns;
        let is_at_limit = state.turns == dealing::TURN_LIMIT;
        !self.end_if_over(id, is_at_limit)
    }

    /// Begins the next step. If that step is a roll and both players have just revealed links (`has_links`), the roll
    /// is made at once.
    pub(super) fn begin_step(&mut self, id: U256, has_links: bool) -> Result<(), CallError> {
        let position = self.at(id).position.clone();
        let actor = self.deal(id).due;
        match self.rules.step(&position)? {
            Step::Roll if has_links => {
                let r#move = dealing::roll(self.deal(id).links[0], &position.moves).expect("there is a roll to make");
                self.emit(Rolled { id, r#move });
                self.record(id, RoundStep::Roll);
                let next = self.rules.after(&position, r#move)?;
                return if self.reach(id, next, 1) { self.begin_step(id, false) } else { Ok(()) };
            }
            Step::Roll => self.enter(id, Phase::Reveal, actor),
            Step::Show => self.enter(id, Phase::Show, actor),
            Step::Hide => self.enter(id, Phase::Hide, position.to_move as usize),
            Step::Deal | Step::Flip => self.enter(id, Phase::Deal, 1),
            Step::Both => {
                self.enter(id, Phase::Seal, 1 - position.to_move as usize);
                self.deal(id).choices = self.rules.after(&position, position.moves[0])?.moves;
            }
            _ => self.enter(id, Phase::Move, position.to_move as usize),
        }
        Ok(())
    }

    pub(super) fn enter(&mut self, id: U256, phase: Phase, due: usize) {
        let mut choices = self.at(id).position.moves.clone();
        choices.retain(|_| matches!(phase, Phase::Move | Phase::Answer | Phase::Hide));
        let deal = self.deal(id);
        deal.phase = phase;
        deal.is_second = false;
        deal.due = due;
        deal.choices = choices;
        if !deal.allows_draws() {
            self.at(id).draw_offered_by = None;
        }
    }

    /// Leaves the second half of a phase to the other player.
    pub(super) fn await_other_player(&mut self, id: U256) {
        let deal = self.deal(id);
        deal.is_second = true;
        deal.due = 1 - deal.due;
    }

    pub(super) fn deal(&mut self, id: U256) -> &mut ModelDeal {
        self.at(id).deal.as_mut().expect("the match has started, and is dealt")
    }
}
