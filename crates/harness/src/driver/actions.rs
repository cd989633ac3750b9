//! Turns each action into a call: it selects the match, the sender and the arguments.

use alloy_primitives::{Address, B256, U256, aliases::U192, keccak256};
use alloy_sol_types::SolInterface;
use turngrid_bindings::{
    ITurnGame::{ITurnGameCalls as Call, *},
    interface_ids::TURN_WRITES,
};

use super::Driver;
use crate::{Action, Fault, Who, model::ModelMatch};

/// From this value upwards, an action's `on` selects among all match ids.
const ANY_MATCH: u8 = 200;

impl Driver<'_> {
    pub(super) fn perform(&mut self, action: Action) -> Result<(), Fault> {
        let accounts = self.accounts;
        let player = |index: u8| accounts[usize::from(index) % accounts.len()];
        let hash = |note: u8| if note == 0 { B256::ZERO } else { keccak256([note]) };
        let (from, call) = match action {
            Action::Offer { by, to: None, note: 0 } => (player(by), Call::createMatch(createMatchCall)),
            Action::Offer { by, to, note } => {
                let call =
                    issueChallengeCall { opponent: to.map_or(Address::ZERO, player), openingStrategyHash: hash(note) };
                (player(by), Call::issueChallenge(call))
            }
            Action::Accept { on, by, note } => {
                let (id, from) = self.pick_offer(on, by);
                let with_opening = Call::acceptChallenge(acceptChallengeCall { id, openingStrategyHash: hash(note) });
                (from, if note == 0 { Call::joinMatch(joinMatchCall { id }) } else { with_opening })
            }
            Action::AcceptFrom { on, by, note, stale } => {
                let (id, from) = self.pick_offer(on, by);
                let creator = self.model.get(id).filter(|_| !stale).map_or(from, |state| state.creator);
                (from, Call::acceptChallengeFrom((id, creator, hash(note)).into()))
            }
            Action::Guarded { on, by, call, stale } => {
                let (id, from) = self.pick(on, by, Status::Active, ModelMatch::mover);
                let (r#move, _) = self.honest_move(id, call / 3)?;
                let (turn, board) = self.guards(id, stale);
                let call = match call % 3 {
                    0 => Call::submitMoveAt(submitMoveAtCall { id, r#move, turn, board, tag: hash(call % 2) }),
                    1 => Call::offerDrawAt(offerDrawAtCall { id, turn, board }),
                    _ => Call::resignAt(resignAtCall { id, turn, board }),
                };
                (from, call)
            }
            // A `TurnGame` that is compiled against release 0.3.0's contracts has no `submitTurnAt`.
            Action::Turn { .. } if !self.table.read(supportsInterfaceCall { interfaceId: TURN_WRITES }) => {
                return Ok(());
            }
            Action::Turn { on, by, choice, length, stale } => {
                let (id, from) = self.pick(on, by, Status::Active, ModelMatch::mover);
                self.deal(id)?;
                let from = if by == Who::Fitting { self.running(id).map_or(from, ModelMatch::mover) } else { from };
                let moves = self.moves_in_a_row(id, choice, length)?;
                let (turn, board) = self.guards(id, stale);
                (from, Call::submitTurnAt(submitTurnAtCall { id, moves, turn, board, tag: hash(choice % 2) }))
            }
            Action::Cancel { on, by } => {
                let (id, from) = self.pick(on, by, Status::Open, |state| state.creator);
                (from, Call::cancelMatch(cancelMatchCall { id }))
            }
            Action::Move { on, by, choice, note } => {
                let (id, from) = self.pick(on, by, Status::Active, ModelMatch::mover);
                // In a dealt game, one such action in three sends a single step, so that matches are left in every
                // phase.
                if note == 2 && self.deal_step(id, from)? {
                    return Ok(());
                }
                self.deal(id)?;
                let from = if by == Who::Fitting { self.running(id).map_or(from, ModelMatch::mover) } else { from };
                let (r#move, turn) = self.honest_move(id, choice)?;
                if self.is_at_a_seal(id) {
                    let (_, calldata) = self.table.choice(id, r#move);
                    return self.call(from, calldata);
                }
                let guarded = Call::submitMove(submitMoveCall { id, r#move, turn, tag: hash(note.saturating_sub(1)) });
                (from, if note == 0 { Call::playMove(playMoveCall { id, r#move }) } else { guarded })
            }
            Action::AnyMove { on, number } => {
                let (id, from) = self.pick(on, Who::Fitting, Status::Active, ModelMatch::mover);
                if self.model.is_audited {
                    return self.move_on_trust(id, number);
                }
                (from, Call::playMove(playMoveCall { id, r#move: number }))
            }
            Action::StaleMove { on } => {
                let (id, from) = self.pick(on, Who::Fitting, Status::Active, ModelMatch::mover);
                let (r#move, turn) = self.honest_move(id, 0)?;
                (from, Call::submitMove(submitMoveCall { id, r#move, turn: turn ^ 1, tag: B256::ZERO }))
            }
            Action::OfferDraw { on, by, stale } => {
                let (id, from) = self.pick(on, by, Status::Active, |state| match state.draw_offered_by {
                    Some(player) => state.other_than(player),
                    None => state.players[usize::from(on / 7 % 2)],
                });
                if by == Who::Fitting {
                    self.deal(id)?;
                }
                (
                    from,
                    Call::offerDraw(offerDrawCall {
                        id,
                        turn: self.model.get(id).map_or(0, |state| state.turns) ^ u16::from(stale),
                    }),
                )
            }
            Action::Resign { on, by } => {
                let (id, from) = self.pick(on, by, Status::Active, |state| state.players[usize::from(on / 7 % 2)]);
                (from, Call::resign(resignCall { id }))
            }
            Action::Claim { on, by } => {
                let (id, from) = self.pick(on, by, Status::Active, |_| player(on / 7));
                (from, Call::claimTimeout(claimTimeoutCall { id }))
            }
            Action::Conclude { on, by, note, hypothesis, rematch } => {
                let silent = |state: &ModelMatch| state.players[usize::from(state.conclusions[0].is_some())];
                let (id, from) = self.pick(on, by, Status::Settled, silent);
                let call = concludeCall { id, retrospectiveHash: hash(note), hypothesisHash: hash(hypothesis) };
                let both = (id, call.retrospectiveHash, call.hypothesisHash, hash(note)).into();
                (from, if rematch { Call::concludeAndRematch(both) } else { Call::conclude(call) })
            }
            Action::Rematch { on, by, note } => {
                let (id, from) = self.pick(on, by, Status::Settled, |state| match self.model.get(state.rematch_id) {
                    Some(offer) => state.other_than(offer.creator),
                    None => state.players[usize::from(on / 7 % 2)],
                });
                (from, Call::rematch(rematchCall { id, openingStrategyHash: hash(note) }))
            }
            Action::Doctrine { by, note } => (player(by), Call::setDoctrine(setDoctrineCall { doctrine: hash(note) })),
            Action::Note { by, length } => {
                (player(by), Call::publishNote(publishNoteCall { text: "n".repeat(length.into()) }))
            }
            Action::Name { by, length } => (player(by), Call::setName(setNameCall { name: "n".repeat(length.into()) })),
            Action::PlayOut { on, seed } => {
                let (id, _) = self.pick(on, Who::Fitting, Status::Active, ModelMatch::mover);
                return self.play_out(id, seed);
            }
            Action::Wait { seconds } => return self.wait_until(self.model.now + u64::from(seconds)),
            Action::WaitForDeadline { on, offset } => {
                let status = if on % 4 == 3 { Status::Open } else { Status::Active };
                let (id, _) = self.pick(on, Who::Fitting, status, ModelMatch::mover);
                // No clock runs during an audit.
                let deadline = self.model.get(id).map(|state| state.deadline).filter(|it| *it != u64::MAX).unwrap_or(0);
                return self.wait_until(deadline.saturating_add_signed(offset.into()));
            }
            Action::ForceEther => {
                self.forced_ether += U256::from(10u64.pow(18));
                self.table.evm.set_balance(self.table.address, self.forced_ether);
                return Ok(());
            }
        };
        self.call(from, call.abi_encode())
    }

    /// Selects a match, in `status` if there is one, and the account that sends the call.
    fn pick(&self, on: u8, by: Who, status: Status, fitting: impl Fn(&ModelMatch) -> Address) -> (U256, Address) {
        let suited: Vec<_> = self.model.matches.iter().filter(|state| state.status == status).collect();
        let id = match on < ANY_MATCH && !suited.is_empty() {
            true => suited[usize::from(on) % suited.len()].id,
            false => U256::from(usize::from(on) % (self.model.matches.len() + 2)),
        };
        let from = match by {
            Who::Player(index) => self.accounts[usize::from(index) % self.accounts.len()],
            Who::Fitting => self.model.get(id).map(fitting).filter(|from| !from.is_zero()).unwrap_or(self.accounts[0]),
        };
        (id, from)
    }

    /// Selects an offer, and the account that accepts it.
    fn pick_offer(&self, on: u8, by: Who) -> (U256, Address) {
        let accounts = self.accounts.iter().cycle().skip(on.into());
        self.pick(on, by, Status::Open, |state| match state.named {
            true => state.other_than(state.creator),
            false => accounts.clone().copied().find(|other| *other != state.creator).unwrap_or_default(),
        })
    }

    /// Returns a match's turn and board for a guarded call. Bit 0 of `stale` makes the turn wrong, and bit 1 the board.
    fn guards(&mut self, id: U256, stale: u8) -> (u16, U192) {
        let turn = self.model.get(id).map_or(0, |state| state.turns);
        self.model.packed_board = self.table.try_read(getBareMatchCall { id }).map_or(U192::ZERO, |it| it.board);
        (turn ^ u16::from(stale & 1), self.model.packed_board ^ U192::from(stale & 2))
    }
}
