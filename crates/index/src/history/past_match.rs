//! One match, folded from its logs.

use alloy_primitives::{Address, B256};
use turngrid_bindings::{Clocks, ITurnGame::ITurnGameEvents as Event};
use turngrid_domain::{
    Match, Move, Phase, Position, Reason, Seat, Status, Step, WaitingFor,
    dealing::{DealEvent, DealLog, DealState, DueStep},
};
use turngrid_rules::{Mover, Result, RulesRunner};

use super::{LoggedMove, TurnKind, dealing::Dealing};
use crate::reason_named;

/// The hashes of a player's notes about a match. Zero means that there is no such note.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoteHashes {
    /// Its plan before the match.
    pub opening: B256,
    /// Its account of the match afterwards.
    pub retrospective: B256,
    /// What it then expected of the opponent.
    pub hypothesis: B256,
}

/// One match, as its logs tell it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PastMatch {
    /// A and B. B is zero while anyone may accept.
    pub players: [Address; 2],
    /// Who offered it.
    pub creator: Address,
    /// When it was offered.
    pub created_at: u64,
    /// When it was last offered, started, moved in or ended. The clocks run from then.
    pub touched_at: u64,
    /// Where it stands.
    pub status: Status,
    /// Its moves, with the rolls and the cards among them.
    pub moves: Vec<LoggedMove>,
    /// Each tagged turn, and its tag.
    pub tags: Vec<(u16, B256)>,
    /// Who won, if anyone did.
    pub winner: Option<Address>,
    /// Why it was settled.
    pub reason: Reason,
    /// Whose offer of a draw has not been answered by a move.
    pub draw_offered_by: Option<Address>,
    /// Whether A and B have reflected on it.
    pub concluded: [bool; 2],
    /// The match that it is the rematch of.
    pub rematch_of: Option<u64>,
    /// The latest rematch offered.
    pub rematch_id: Option<u64>,
    /// Whether it is a rematch won by a player who had lost the match before it, and had reflected on that loss.
    pub is_comeback: bool,
    /// Boxed, since a history holds many matches in which nothing was said.
    said: Option<Box<[NoteHashes; 2]>>,
    /// Once a player of a dealt game has committed.
    pub(super) dealing: Option<Box<Dealing>>,
}

impl PastMatch {
    /// Its players, lower address first.
    pub fn pair(&self) -> [Address; 2] {
        let [a, b] = self.players;
        [a.min(b), a.max(b)]
    }

    /// Whether it was accepted.
    pub fn has_started(&self) -> bool {
        matches!(self.status, Status::Active | Status::Settled)
    }

    /// Whether it counts towards ratings: it is settled, and both players moved in it.
    pub fn is_rated(&self) -> bool {
        let has_moved = |seat| self.moves.iter().any(|made| made.by == Mover::Seat(seat));
        self.status == Status::Settled && has_moved(Seat::A) && has_moved(Seat::B)
    }

    /// The moves that its players chose.
    pub fn choices(&self) -> impl Iterator<Item = &LoggedMove> {
        self.moves.iter().filter(|made| made.by != Mover::Chance)
    }

    /// Who made one of its moves, unless chance did.
    pub fn maker_of(&self, made: &LoggedMove) -> Option<Address> {
        if let Mover::Seat(seat) = made.by { Some(self.players[usize::from(seat == Seat::B)]) } else { None }
    }

    /// Each move that answers the opponent's: who made it, and how many seconds it took.
    pub(crate) fn replies(&self) -> impl Iterator<Item = (Address, u64)> {
        let answers = self.choices().zip(self.choices().skip(1)).filter(|(made, reply)| made.by != reply.by);
        answers.filter_map(|(made, reply)| Some((self.maker_of(reply)?, reply.time.saturating_sub(made.time))))
    }

    /// The numbers of its turns, with a zero for each hidden move and each face-down card.
    pub fn line(&self) -> Vec<Move> {
        self.moves.iter().map(|made| made.chosen).collect()
    }

    /// The tag of the move made at `turn`, or zero.
    pub fn tag_of(&self, turn: u16) -> B256 {
        self.tags.iter().find(|(tagged, _)| *tagged == turn).map_or(B256::ZERO, |(_, tag)| *tag)
    }

    /// What one of its players said.
    pub fn said_by(&self, player: Address) -> NoteHashes {
        self.said.as_ref().map(|said| said[self.side_of(player)]).unwrap_or_default()
    }

    /// The last second for accepting or moving, unless it has ended or is being audited.
    pub fn deadline(&self, clocks: Clocks) -> Option<u64> {
        match self.status {
            Status::Open => Some(self.touched_at.saturating_add(clocks.offer)),
            Status::Active if !self.is_under_audit() => Some(self.touched_at.saturating_add(clocks.turn)),
            _ => None,
        }
    }

    /// The match as it stands at the time `now`. `position` is the one after its moves.
    pub fn state(
        &self,
        id: u64,
        position: &Position,
        rules: &mut RulesRunner,
        clocks: Clocks,
        now: u64,
    ) -> Result<Match> {
        let deadline = self.deadline(clocks);
        let is_expired = deadline.is_some_and(|deadline| now > deadline);
        let waiting_for = match self.deal_state(rules, position)?.due {
            Some(due) if is_expired => WaitingFor::TimeoutClaim(due.seat),
            Some(due) => WaitingFor::in_phase(due.phase, due.seat),
            None if self.status == Status::Open && !is_expired => WaitingFor::Acceptance,
            None => WaitingFor::Nothing,
        };
        Ok(Match {
            id,
            player_a: self.players[0],
            player_b: Some(self.players[1]).filter(|player| !player.is_zero()),
            creator: self.creator,
            status: self.status,
            waiting_for,
            deadline,
            position: position.clone(),
            total_turns: self.moves.len() as u16,
            winner: self.winner,
            reason: self.reason,
            concluded: self.concluded,
            rematch_of: self.rematch_of,
            rematch_id: self.rematch_id,
        })
    }

    /// When a seat last moved or sent a secret, or zero.
    pub fn last_step_of(&self, seat: Seat) -> u64 {
        let moved = self.moves.iter().rfind(|made| made.by == Mover::Seat(seat)).map_or(0, |made| made.time);
        moved.max(self.dealing.as_ref().map_or(0, |dealing| dealing.stepped_at[seat as usize]))
    }

    /// Whether each link, sealed move and hand in its logs is consistent with those before it.
    pub fn is_consistent(&self) -> bool {
        self.deal_log().is_none_or(DealLog::is_consistent)
    }

    /// What the player who is due has to do. `position` is the one after its moves.
    pub fn phase(&self, rules: &mut RulesRunner, position: &Position) -> Result<Phase> {
        Ok(self.deal_state(rules, position)?.phase())
    }

    /// Who is due, and what the dealer holds. In a game with no dealer, only a move is ever due.
    pub fn deal_state(&self, rules: &mut RulesRunner, position: &Position) -> Result<DealState> {
        let due =
            |seat, phase| DealState { due: Some(DueStep { seat, phase, is_second: false }), ..DealState::default() };
        let log = match self.deal_log() {
            log if self.status != Status::Active => return Ok(log.map(DealLog::final_state).unwrap_or_default()),
            None if rules.is_dealt() => return Ok(due(Seat::A, Phase::Commit)),
            None => return Ok(due(rules.seat(position)?, Phase::Move)),
            Some(log) => log,
        };
        // The rules are asked only what matters, since they may revert on anything else.
        let step = if log.is_between_steps() { rules.step(position)? } else { Step::Roll };
        let is_choice = matches!(step, Step::Move | Step::Both | Step::Hide);
        let seat_to_move = if is_choice { rules.seat(position)? } else { Seat::A };
        Ok(log.state(step, seat_to_move))
    }

    pub(super) fn offered(creator: Address, time: u64) -> Self {
        Self {
            players: [creator, Address::ZERO],
            creator,
            created_at: time,
            touched_at: time,
            status: Status::Open,
            moves: Vec::new(),
            tags: Vec::new(),
            winner: None,
            reason: Reason::None,
            draw_offered_by: None,
            concluded: [false; 2],
            rematch_of: None,
            rematch_id: None,
            is_comeback: false,
            said: None,
            dealing: None,
        }
    }

    fn side_of(&self, player: Address) -> usize {
        usize::from(player != self.players[0])
    }

    /// Who lost, if that player has published a retrospective or a hypothesis since.
    pub(super) fn reflective_loser(&self) -> Option<Address> {
        let loser = self.players[1 - self.side_of(self.winner?)];
        let said = self.said_by(loser);
        (!said.retrospective.is_zero() || !said.hypothesis.is_zero()).then_some(loser)
    }

    fn said_mut(&mut self, player: Address) -> &mut NoteHashes {
        let side = self.side_of(player);
        &mut self.said.get_or_insert_default()[side]
    }

    fn set_status(&mut self, status: Status, time: u64) {
        self.status = status;
        self.touched_at = time;
    }

    /// `earlier_loser` is whoever lost the match that this one is the rematch of, if it reflected on that loss.
    pub(super) fn apply(&mut self, event: Event, time: u64, earlier_loser: Option<Address>) {
        match event {
            Event::ChallengeIssued(e) => self.players = [e.playerA, e.playerB],
            Event::GameJoined(e) => {
                self.set_status(Status::Active, time);
                if self.players[1].is_zero() {
                    self.players[1] = e.opponent;
                }
            }
            Event::MatchCancelled(_) => self.set_status(Status::Cancelled, time),
            Event::MovePlayed(e) => {
                let seat = if e.player == self.players[0] { Seat::A } else { Seat::B };
                self.moves.push(LoggedMove { chosen: e.cell, by: Mover::Seat(seat), kind: TurnKind::Open, time });
                if let Some(dealing) = &mut self.dealing {
                    dealing.log.apply(DealEvent::Moved(seat, e.cell));
                }
                self.touched_at = time;
                self.draw_offered_by.take_if(|offerer| *offerer != e.player);
            }
            Event::MoveTagged(e) => self.tags.push((e.turn, e.tag)),
            Event::DrawOffered(e) => self.draw_offered_by = Some(e.player),
            Event::GameFinished(e) => {
                self.set_status(Status::Settled, time);
                self.draw_offered_by = None;
                self.winner = Some(e.winner).filter(|winner| !winner.is_zero());
                self.reason = reason_named(&e.reason).unwrap_or(Reason::None);
                if let Some(dealing) = &mut self.dealing {
                    dealing.log.apply(DealEvent::Finished(self.reason));
                }
                self.is_comeback = self.winner.is_some() && self.winner == earlier_loser;
            }
            Event::OpeningCommitted(e) => self.said_mut(e.player).opening = e.openingStrategyHash,
            Event::MatchConcluded(e) => {
                self.concluded[self.side_of(e.player)] = true;
                let said = self.said_mut(e.player);
                said.retrospective = e.retrospectiveHash;
                said.hypothesis = e.hypothesisHash;
            }
            _ => {}
        }
    }
}
