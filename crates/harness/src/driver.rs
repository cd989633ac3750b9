//! Turns actions into calls, and makes each call on both the contract and the model.

use alloy_primitives::{Address, B256, LogData, U256, aliases::U192, keccak256};
use alloy_sol_types::{SolCall, SolInterface};
use turngrid_bindings::{
    Clocks,
    IAuditedDealer::{AuditPaused, DeckMessage},
    IDealer::Phase,
    ITurnGame::{ITurnGameCalls as Call, *},
    interface_ids::TURN_WRITES,
};
use turngrid_evm::{Error, Receipt};
use turngrid_rules::Step;

use crate::{
    Action, Fault, RulesModel, Table, Who,
    call_log::explain,
    fault::{agree, ensure},
    ledger,
    model::{CallError, ModelMatch, Observed, RefereeModel},
    views::ViewChecker,
};

/// From this value upwards, an action's `on` selects among all match ids.
const ANY_MATCH: u8 = 200;
/// No sound match has this many steps without a choice: each turn takes at most two, or a share of an audit.
const MOST_STEPS_IN_A_ROW: usize = 10_000;

pub(crate) struct Driver<'a> {
    table: &'a mut Table,
    rules: &'a mut dyn RulesModel,
    accounts: [Address; 4],
    forced_ether: U256,
    pub model: RefereeModel,
}

impl<'a> Driver<'a> {
    pub fn new(table: &'a mut Table, rules: &'a mut dyn RulesModel, accounts: [Address; 4]) -> Self {
        let model = RefereeModel::new(Clocks::default(), table.is_dealt, table.is_audited, table.evm.time());
        Self { table, rules, accounts, forced_ether: U256::ZERO, model }
    }

    pub fn run(&mut self, sequence: &[Action]) -> Result<(), Fault> {
        for action in sequence {
            self.perform(*action)?;
            ViewChecker { table: self.table, model: &self.model }.check_all(&self.accounts)?;
        }
        let closing = self.model.matches.iter().filter(|state| state.ending().is_some());
        for id in closing.map(|state| state.id).collect::<Vec<_>>() {
            self.deal(id)?;
            ViewChecker { table: self.table, model: &self.model }
                .check_match(self.model.get(id).expect("it exists"))?;
        }
        ViewChecker { table: self.table, model: &self.model }.check_bare(&self.accounts)?;
        agree("the game's balance", &self.table.evm.account(self.table.address).balance, &self.forced_ether)?;
        ledger::check_replay(self.table)
    }

    fn perform(&mut self, action: Action) -> Result<(), Fault> {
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
            Action::PlayOut { on, seed } => return self.play_out(on, seed),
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

    /// Returns a legal move that the mover's hand allows, and the match's turn.
    fn honest_move(&mut self, id: U256, choice: u8) -> Result<(u8, u16), Fault> {
        let Some(state) = self.model.get(id) else { return Ok((0, 0)) };
        let has_a_hand = self.model.is_audited && self.model.can_move(state) && !state.choices().is_empty();
        let moves = if has_a_hand { self.table.try_allowed_moves(id)? } else { state.choices().to_vec() };
        ensure!(!has_a_hand || !moves.is_empty(), "a move is due, and the mover's hand allows none");
        Ok((nth(&moves, choice), state.turns))
    }

    /// Returns a match's turn and board for a guarded call. Bit 0 of `stale` makes the turn wrong, and bit 1 the board.
    fn guards(&mut self, id: U256, stale: u8) -> (u16, U192) {
        let turn = self.model.get(id).map_or(0, |state| state.turns);
        self.model.packed_board = self.table.try_read(getBareMatchCall { id }).map_or(U192::ZERO, |it| it.board);
        (turn ^ u16::from(stale & 1), self.model.packed_board ^ U192::from(stale & 2))
    }

    /// Returns `length` moves that the rules allow one after another. Where they allow none, the move is zero.
    fn moves_in_a_row(&mut self, id: U256, choice: u8, length: u8) -> Result<Vec<u8>, Fault> {
        let mut moves = vec![0; length.into()];
        let Some(mut position) = self.model.get(id).map(|state| state.position.clone()) else { return Ok(moves) };
        for chosen in &mut moves {
            if position.outcome != Outcome::Ongoing || position.moves.is_empty() {
                break;
            }
            let mut allowed = position.moves.clone();
            if self.model.is_audited {
                let hand = self.table.try_hand_of(id, position.to_move).ok().flatten();
                let Some(hand) = hand.filter(|_| self.is_in(id, Phase::Move)) else { break };
                if self.rules.step(&position)? != Step::Move {
                    break;
                }
                allowed = self.rules.moves_for(&position, &hand)?;
            }
            *chosen = nth(&allowed, choice);
            position = self.rules.after(&position, *chosen)?;
        }
        Ok(moves)
    }

    fn play_out(&mut self, on: u8, seed: u16) -> Result<(), Fault> {
        let (id, _) = self.pick(on, Who::Fitting, Status::Active, ModelMatch::mover);
        self.deal(id)?;
        while let Some(state) = self.model.get(id).filter(|state| self.model.can_move(state)) {
            ViewChecker { table: self.table, model: &self.model }.check_match(state)?;
            let mover = state.mover();
            let choice = keccak256([seed.to_be_bytes(), state.turns.to_be_bytes()].concat())[0];
            let (r#move, _) = self.honest_move(id, choice)?;
            let (from, calldata) = match self.is_at_a_seal(id) {
                true => self.table.choice(id, r#move),
                false => (mover, playMoveCall { id, r#move }.abi_encode()),
            };
            self.call_as_honest_player(from, calldata)?;
            self.deal(id)?;
        }
        Ok(())
    }

    fn running(&self, id: U256) -> Option<&ModelMatch> {
        self.model.get(id).filter(|state| self.model.can_move(state))
    }

    /// Whether the move that is due is sealed, hidden, or the answer to a seal.
    fn is_at_a_seal(&self, id: U256) -> bool {
        [Phase::Seal, Phase::Answer, Phase::Hide].into_iter().any(|phase| self.is_in(id, phase))
    }

    fn is_in(&self, id: U256, phase: Phase) -> bool {
        self.running(id).and_then(|state| state.deal.as_ref()).is_some_and(|deal| deal.phase == phase)
    }

    /// Makes or hides a move in an audited game, whether or not the mover's hand allows it. After a lie the opponent
    /// resigns, because rules need not make sense of what would follow.
    fn move_on_trust(&mut self, id: U256, number: u8) -> Result<(), Fault> {
        self.deal(id)?;
        let Some(state) = self.running(id) else { return Ok(()) };
        let liar = state.mover();
        let victim = state.other_than(liar);
        let turns = state.turns;
        let is_allowed = self.table.try_allowed_moves(id)?.contains(&number);
        let calldata = match self.is_in(id, Phase::Hide) {
            true => self.table.choice(id, number).1,
            false => playMoveCall { id, r#move: number }.abi_encode(),
        };
        self.call(liar, calldata)?;
        if !is_allowed && self.running(id).is_some_and(|state| state.turns != turns) {
            self.call(victim, resignCall { id }.abi_encode())?;
        }
        Ok(())
    }

    /// Sends the commit-reveal steps of a dealt match until a player has a choice to make.
    fn deal(&mut self, id: U256) -> Result<(), Fault> {
        for _ in 0..MOST_STEPS_IN_A_ROW {
            let Some(due) = self.running(id).map(ModelMatch::mover) else { return Ok(()) };
            let Some(calldata) = self.due_step(id)? else { return Ok(()) };
            self.call_as_honest_player(due, calldata)?;
        }
        Err(Fault(format!("match {id} has taken {MOST_STEPS_IN_A_ROW} steps, and no player has had a choice")))
    }

    fn call_as_honest_player(&mut self, from: Address, calldata: Vec<u8>) -> Result<(), Fault> {
        let block = self.table.evm.block();
        self.call(from, calldata)?;
        ensure!(self.table.evm.block() > block, "an honest player's step was refused");
        Ok(())
    }

    /// Sends the commit-reveal step that is due from the account `from`, and returns whether there was one.
    fn deal_step(&mut self, id: U256, from: Address) -> Result<bool, Fault> {
        let Some(calldata) = self.due_step(id)? else { return Ok(false) };
        self.call(from, calldata).map(|()| true)
    }

    fn due_step(&mut self, id: U256) -> Result<Option<Vec<u8>>, Fault> {
        if self.model.get(id).is_none_or(|state| state.deal.is_none()) {
            return Ok(None);
        }
        Ok(self.table.try_due_step(id)?.map(|(_, calldata)| calldata))
    }

    fn wait_until(&mut self, time: u64) -> Result<(), Fault> {
        self.table.wait_until(U256::from(time));
        self.model.now = self.table.evm.time();
        Ok(())
    }

    fn call(&mut self, from: Address, calldata: Vec<u8>) -> Result<(), Fault> {
        let found = self.table.send_data(from, calldata.clone().into());
        self.model.observed = found.as_ref().map(observe).unwrap_or_default();
        let found = found.map(|receipt| (receipt.output.to_vec(), receipt.logs.into_iter().map(|l| l.data).collect()));
        let expected = match self.model.apply(self.rules, from, &calldata) {
            Ok(effects) => Ok(effects),
            Err(CallError::Revert(data)) => Err(Error::Reverted(data.into())),
            Err(CallError::Fault(fault)) => return Err(fault),
        };
        if found == expected {
            return Ok(());
        }
        let decoder = self.table.decoder();
        let describe = |result: Result<(Vec<u8>, Vec<LogData>), Error>| match result {
            Err(error) => explain(&error, &decoder),
            Ok((output, events)) => {
                let name = |event| decoder.event(event).map_or_else(|| format!("{event:?}"), |event| event.to_string());
                let events = events.iter().map(name).collect::<Vec<_>>().join(", ");
                format!("returned {} and emitted [{events}]", U256::try_from_be_slice(&output).unwrap_or_default())
            }
        };
        Err(Fault(format!("the last call {},\n  but should have {}", describe(found), describe(expected))))
    }
}

/// Selects one of the moves, or zero if there are none.
fn nth(moves: &[u8], choice: u8) -> u8 {
    moves.get(usize::from(choice) % moves.len().max(1)).copied().unwrap_or(0)
}

fn observe(receipt: &Receipt) -> Observed {
    Observed {
        has_paused: !receipt.events::<AuditPaused>().is_empty(),
        run_length: receipt.events::<DeckMessage>().first().map(|event| event.places.len()),
    }
}
