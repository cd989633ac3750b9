//! The expected effect of each of the referee's writes: its events and its return value, or its error.

use alloy_primitives::{Address, B256, LogData, U256, keccak256};
use alloy_sol_types::{SolError, SolInterface, SolValue};
use turngrid_bindings::{
    IAuditedDealer::IAuditedDealerCalls,
    IDealer::{IDealerCalls, WrongPhase},
    ITurnGame::*,
    limits::{LIVE_LIMIT, NAME_LIMIT, NOTE_LIMIT, TURN_LIMIT},
};

use super::{
    deal::ModelDeal,
    execution::{CallError, Execution, require},
    state::{ModelConclusion, ModelMatch, RefereeModel},
};
use crate::RulesModel;

impl RefereeModel {
    /// Applies a write, and returns its return data and events.
    pub fn apply(
        &mut self,
        rules: &mut dyn RulesModel,
        sender: Address,
        calldata: &[u8],
    ) -> Result<(Vec<u8>, Vec<LogData>), CallError> {
        let before = self.matches.clone();
        let mut run = Execution { model: self, rules, sender, events: Vec::new() };
        let output = if let Ok(call) = IDealerCalls::abi_decode(calldata) {
            run.dispatch_dealer(&call).map(|()| Vec::new())
        } else if let Ok(call) = IAuditedDealerCalls::abi_decode(calldata) {
            run.dispatch_audited(&call).map(|()| Vec::new())
        } else {
            run.dispatch(&ITurnGameCalls::abi_decode(calldata).expect("it is a game's call"))
        };
        let result = output.map(|output| (output, run.events));
        if result.is_err() {
            self.matches = before;
        }
        result
    }
}

impl Execution<'_> {
    fn dispatch(&mut self, call: &ITurnGameCalls) -> Result<Vec<u8>, CallError> {
        use ITurnGameCalls as Call;
        match call {
            Call::createMatch(_) => return self.challenge(Address::ZERO, B256::ZERO).map(|id| id.abi_encode()),
            Call::issueChallenge(c) => {
                return self.challenge(c.opponent, c.openingStrategyHash).map(|id| id.abi_encode());
            }
            Call::rematch(c) => return self.rematch(c.id, c.openingStrategyHash).map(|id| id.abi_encode()),
            Call::concludeAndRematch(c) => {
                self.conclude(c.id, c.retrospectiveHash, c.hypothesisHash)?;
                return self.rematch(c.id, c.openingStrategyHash).map(|id| id.abi_encode());
            }
            Call::publishNote(c) => return self.publish(&c.text).map(|hash| hash.abi_encode()),
            Call::joinMatch(c) => self.accept(c.id, B256::ZERO)?,
            Call::acceptChallenge(c) => self.accept(c.id, c.openingStrategyHash)?,
            Call::acceptChallengeFrom(c) => {
                let creator = self.find(c.id)?.creator;
                require(c.creator == creator, WrongCreator { id: c.id, creator })?;
                self.accept(c.id, c.openingStrategyHash)?;
            }
            Call::submitMoveAt(c) => {
                self.require_position(c.id, c.turn, c.board)?;
                self.submit(&submitMoveCall { id: c.id, r#move: c.r#move, turn: c.turn, tag: c.tag })?;
            }
            Call::submitTurnAt(c) => {
                let (first, rest) = c.moves.split_first().ok_or_else(|| CallError::Revert(EmptyTurn.abi_encode()))?;
                self.require_position(c.id, c.turn, c.board)?;
                self.submit(&submitMoveCall { id: c.id, r#move: *first, turn: c.turn, tag: c.tag })?;
                for chosen in rest {
                    self.play(c.id, *chosen)?;
                }
            }
            Call::offerDrawAt(c) => {
                self.require_position(c.id, c.turn, c.board)?;
                self.offer_draw(c.id, c.turn)?;
            }
            Call::resignAt(c) => {
                self.require_position(c.id, c.turn, c.board)?;
                self.resign(c.id)?;
            }
            Call::cancelMatch(c) => self.cancel(c.id)?,
            Call::playMove(c) => self.play(c.id, c.r#move)?,
            Call::submitMove(c) => self.submit(c)?,
            Call::offerDraw(c) => self.offer_draw(c.id, c.turn)?,
            Call::setName(c) => self.set_name(&c.name)?,
            Call::resign(c) => self.resign(c.id)?,
            Call::claimTimeout(c) => self.claim(c.id)?,
            Call::conclude(c) => self.conclude(c.id, c.retrospectiveHash, c.hypothesisHash)?,
            Call::setDoctrine(c) => {
                self.model.doctrines.insert(self.sender, c.doctrine);
                self.emit(DoctrineSet { player: self.sender, doctrine: c.doctrine });
            }
            view => unreachable!("{view:?} is not a write"),
        }
        Ok(Vec::new())
    }

    fn challenge(&mut self, opponent: Address, opening: B256) -> Result<U256, CallError> {
        require(opponent != self.sender, SelfPlay { account: opponent })?;
        let pending = self.model.pending_challenge(self.sender, opponent);
        require(pending == 0, ChallengePending { id: pending })?;
        let id = self.offer([self.sender, opponent])?;
        self.commit_opening(id, opening);
        Ok(id)
    }

    fn offer(&mut self, players: [Address; 2]) -> Result<U256, CallError> {
        self.require_room()?;
        let id = U256::from(self.model.matches.len() + 1);
        let named = !players[1].is_zero();
        let position = self.rules.initial()?;
        self.model.matches.push(ModelMatch {
            id,
            players,
            creator: self.sender,
            named,
            status: Status::Open,
            deadline: self.model.now + self.model.clocks.offer,
            keys: vec![self.rules.repetition_key(&position)?],
            position,
            draw_offered_by: None,
            agreed: false,
            turns: 0,
            deal: None,
            winner: Address::ZERO,
            reason: Reason::None,
            played_at: 0,
            started_at: 0,
            changed_at: self.model.now,
            openings: Default::default(),
            conclusions: Default::default(),
            rematch_of: U256::ZERO,
            rematch_id: U256::ZERO,
        });
        self.emit(GameCreated { gameId: id, creator: self.sender });
        if named {
            self.emit(ChallengeIssued { id, playerA: players[0], playerB: players[1] });
        }
        Ok(id)
    }

    fn accept(&mut self, id: U256, opening: B256) -> Result<(), CallError> {
        let state = self.find_in(id, Status::Open)?;
        let account = self.sender;
        require(account != state.creator, OwnOffer { id })?;
        require(!state.named || state.seat_of(account).is_some(), NotInvited { id, account })?;
        require(self.model.is_offered(&state), DeadlinePassed { id, deadline: U256::from(state.deadline) })?;
        self.require_room()?;

        let players = if state.named { state.players } else { [state.creator, account] };
        let now = self.model.now;
        let turn = self.model.clocks.turn;
        let status = Status::Active;
        let deadline = now + turn;
        *self.at(id) =
            ModelMatch { players, status, deadline, played_at: now, started_at: now, changed_at: now, ..state };
        self.at(id).deal = self.model.is_dealt.then(ModelDeal::new);
        self.model.started.push(id);
        self.emit(GameJoined { gameId: id, opponent: account });
        self.commit_opening(id, opening);
        Ok(())
    }

    fn cancel(&mut self, id: U256) -> Result<(), CallError> {
        let state = self.find_in(id, Status::Open)?;
        let account = self.sender;
        require(!self.model.is_offered(&state) || state.seat_of(account).is_some(), NotInvited { id, account })?;
        *self.at(id) = ModelMatch { status: Status::Cancelled, changed_at: self.model.now, ..state };
        self.emit(MatchCancelled { id, by: account });
        Ok(())
    }

    fn submit(&mut self, &submitMoveCall { id, r#move, turn, tag }: &submitMoveCall) -> Result<(), CallError> {
        let state = self.find_in(id, Status::Active)?;
        require(turn == state.turns, WrongTurn { id, turn, totalTurns: state.turns })?;
        self.play(id, r#move)?;
        if !tag.is_zero() {
            self.emit(MoveTagged { id, player: self.sender, turn, tag });
        }
        Ok(())
    }

    fn play(&mut self, id: U256, chosen: u8) -> Result<(), CallError> {
        if self.model.is_dealt {
            return self.play_dealt(id, chosen);
        }
        let state = self.require_due(id)?;
        require(state.position.moves.contains(&chosen), InvalidMove)?;

        let position = self.rules.after(&state.position, chosen)?;
        let turns = state.turns + 1;
        let key = self.rules.repetition_key(&position)?;
        let keys = [&state.keys[..], &[key]].concat();
        let repeated = !key.is_zero() && keys.iter().filter(|earlier| **earlier == key).count() == 3;
        let draw_offered_by = state.draw_offered_by.filter(|player| *player == self.sender);
        let deadline = self.model.now + self.model.clocks.turn;
        *self.at(id) =
            ModelMatch { position, turns, keys, draw_offered_by, deadline, changed_at: self.model.now, ..state };
        self.emit(MovePlayed { gameId: id, player: self.sender, cell: chosen });
        self.end_if_over(id, turns == TURN_LIMIT || repeated);
        Ok(())
    }

    fn offer_draw(&mut self, id: U256, turn: u16) -> Result<(), CallError> {
        let state = self.find_in(id, Status::Active)?;
        let player = self.sender;
        require(turn == state.turns, WrongTurn { id, turn, totalTurns: state.turns })?;
        if let Some(deal) = &state.deal {
            require(deal.allows_draws(), WrongPhase { id, phase: deal.phase })?;
        }
        require(state.seat_of(player).is_some(), NotAPlayer { id, account: player })?;
        require(self.model.can_move(&state), DeadlinePassed { id, deadline: U256::from(state.deadline) })?;
        if state.draw_offered_by == Some(state.other_than(player)) {
            self.at(id).agreed = true;
            self.end(id, Address::ZERO, Reason::Draw);
        } else {
            self.at(id).draw_offered_by = Some(player);
            self.emit(DrawOffered { id, player, turn });
        }
        Ok(())
    }

    fn set_name(&mut self, name: &str) -> Result<(), CallError> {
        require(
            name.len() <= NAME_LIMIT,
            NameTooLong { length: U256::from(name.len()), limit: U256::from(NAME_LIMIT) },
        )?;
        self.model.names.insert(self.sender, name.to_owned());
        self.emit(NameSet { account: self.sender, name: name.to_owned() });
        Ok(())
    }

    fn resign(&mut self, id: U256) -> Result<(), CallError> {
        let state = self.find_in(id, Status::Active)?;
        let account = self.sender;
        require(state.seat_of(account).is_some(), NotAPlayer { id, account })?;
        if self.model.is_audited {
            return self.resign_audited(id);
        }
        self.settle(id, state.other_than(account), Reason::Resignation);
        Ok(())
    }

    fn claim(&mut self, id: U256) -> Result<(), CallError> {
        let state = self.find_in(id, Status::Active)?;
        require(!self.model.can_move(&state), DeadlineNotPassed { id, deadline: U256::from(state.deadline) })?;
        self.settle(id, state.other_than(state.mover()), Reason::Timeout);
        Ok(())
    }

    fn conclude(&mut self, id: U256, retrospective: B256, hypothesis: B256) -> Result<(), CallError> {
        let (state, seat) = self.settled_with_seat(id)?;
        let player = self.sender;
        require(state.conclusions[seat].is_none(), AlreadyConcluded { id, player })?;
        let number = self.model.matches.iter().flat_map(|state| state.conclusions).flatten().count();
        self.at(id).conclusions[seat] = Some(ModelConclusion { retrospective, hypothesis, number });
        self.emit(MatchConcluded { id, player, retrospectiveHash: retrospective, hypothesisHash: hypothesis });
        Ok(())
    }

    fn rematch(&mut self, id: U256, opening: B256) -> Result<U256, CallError> {
        let (state, _) = self.settled_with_seat(id)?;
        if let Some(earlier) = self.model.get(state.rematch_id).cloned() {
            require(!self.model.started.contains(&earlier.id), RematchStarted { id, rematchId: earlier.id })?;
            if self.model.is_offered(&earlier) {
                return self.accept(earlier.id, opening).map(|()| earlier.id);
            }
        }
        let next = self.offer([state.players[1], state.players[0]])?;
        self.at(id).rematch_id = next;
        self.at(next).rematch_of = id;
        self.emit(RematchOffered { id, rematchId: next });
        self.commit_opening(next, opening);
        Ok(next)
    }

    fn publish(&mut self, text: &str) -> Result<B256, CallError> {
        require(
            text.len() <= NOTE_LIMIT,
            NoteTooLong { length: U256::from(text.len()), limit: U256::from(NOTE_LIMIT) },
        )?;
        let hash = keccak256(text);
        self.model.notes.insert(hash, text.to_owned());
        self.emit(NotePublished { noteHash: hash, author: self.sender });
        Ok(hash)
    }

    fn commit_opening(&mut self, id: U256, opening: B256) {
        let player = self.sender;
        if let Some(seat) = self.at(id).seat_of(player).filter(|_| !opening.is_zero()) {
            self.at(id).openings[seat] = opening;
            self.emit(OpeningCommitted { id, player, openingStrategyHash: opening });
        }
    }

    fn require_room(&self) -> Result<(), CallError> {
        let room = self.model.live_for(self.sender).count() < LIVE_LIMIT;
        require(room, TooManyMatches { account: self.sender, limit: U256::from(LIVE_LIMIT) })
    }

    fn settled_with_seat(&self, id: U256) -> Result<(ModelMatch, usize), CallError> {
        let state = self.find(id)?;
        let account = self.sender;
        require(state.status == Status::Settled, NotSettled { id })?;
        let seat = state.seat_of(account).ok_or_else(|| CallError::Revert(NotAPlayer { id, account }.abi_encode()))?;
        Ok((state, seat))
    }
}
