//! Matches as their logs tell them. It reads the minimal listing's four events too.

use std::collections::BTreeMap;

use alloy_primitives::{Address, B256, U256};
use alloy_sol_types::SolEventInterface;
use turngrid_bindings::ITurnGame::{ITurnGameEvents as Event, OFFER_TIMEOUTCall, Reason, Status};
use turngrid_chain::{BlockId, Chain, Head, LogQuery, Result};
use turngrid_evm::TimedLog;

use crate::reason_name;

/// Where a game's logs are.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// Its chain.
    pub chain: &'a dyn Chain,
    /// Its address.
    pub address: Address,
}

/// One move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// The move's number in the game's rules.
    pub chosen: u8,
    /// Whether A made it.
    pub by_a: bool,
    /// Its block's timestamp.
    pub time: u64,
}

/// One match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PastMatch {
    /// A and B. B is zero while anyone may accept.
    pub players: [Address; 2],
    /// When it was offered.
    pub created_at: u64,
    /// Where it stands.
    pub status: Status,
    /// Its moves.
    pub moves: Vec<Move>,
    /// Each tagged turn, and its tag.
    pub tags: Vec<(u16, B256)>,
    /// Who won, if anyone did.
    pub winner: Option<Address>,
    /// Why it was settled.
    pub reason: Reason,
    /// Whether it is a rematch won by a player who had lost the match before it, and had reflected on that loss.
    pub is_comeback: bool,
    loser_reflected: bool,
    rematch_of: Option<u64>,
}

/// Every match of a game, by id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    /// The matches.
    pub matches: BTreeMap<u64, PastMatch>,
    /// How long an offer stands. The listing's offers never expire.
    pub offer_timeout: Option<u64>,
    /// The chain's time when it was last read.
    pub now: u64,
    read_up_to: Option<BlockId>,
}

impl History {
    /// Reads what happened from a block on. `progress` is told the blocks read and their total.
    pub fn read(game: Source, from: u64, progress: &mut dyn FnMut(u64, u64)) -> Result<Self> {
        let mut history = Self::default();
        history.read_from(game, from, game.chain.head()?, progress)?;
        // Reading from a later block misses the event that gives the clock. The listing has neither.
        if history.offer_timeout.is_none() {
            history.offer_timeout = game.chain.view(game.address, &OFFER_TIMEOUTCall).ok();
        }
        Ok(history)
    }

    /// Catches up with the chain, and starts over if the chain has replaced blocks that were read.
    pub fn refresh(&mut self, game: Source) -> Result<()> {
        let head = game.chain.head()?;
        // Taking the mark means that a read which fails halfway is started over too.
        let from = match self.read_up_to.take() {
            Some(block) if game.chain.has_block(block)? => block.number + 1,
            _ => {
                *self = Self::default();
                game.chain.first_block_of(game.address)?
            }
        };
        self.read_from(game, from, head, &mut |_, _| {})
    }

    /// The started matches of each pair, lower address first.
    pub fn by_pair(&self) -> BTreeMap<[Address; 2], Vec<&PastMatch>> {
        let mut pairs = BTreeMap::<_, Vec<_>>::new();
        for game in self.matches.values().filter(|game| game.has_started()) {
            let [a, b] = game.players;
            pairs.entry([a.min(b), a.max(b)]).or_default().push(game);
        }
        pairs
    }

    /// The last block that was read.
    pub fn read_up_to(&self) -> Option<BlockId> {
        self.read_up_to
    }

    fn read_from(&mut self, game: Source, from: u64, head: Head, progress: &mut dyn FnMut(u64, u64)) -> Result<()> {
        let to = head.block.number;
        game.chain.logs(LogQuery { address: game.address, from, to, match_id: None }, &mut |log| {
            progress(log.block.saturating_sub(from), to.saturating_sub(from));
            self.apply(&log);
        })?;
        (self.now, self.read_up_to) = (head.now, Some(head.block));
        Ok(())
    }

    /// Takes in the next log. One about a match that was never offered, which the listing allows, is passed over.
    pub fn apply(&mut self, entry: &TimedLog) {
        let Ok(event) = Event::decode_raw_log(entry.log.topics(), &entry.log.data.data) else { return };
        let id = entry.log.topics().get(1).map_or(0, |topic| U256::from_be_bytes(topic.0).saturating_to());
        match event {
            Event::GameDeployed(e) => self.offer_timeout = Some(e.offerTimeout),
            Event::GameCreated(e) => {
                self.matches.insert(id, PastMatch::offered(e.creator, entry.time));
            }
            Event::RematchOffered(e) => {
                if let Some(rematch) = self.matches.get_mut(&e.rematchId.saturating_to()) {
                    rematch.rematch_of = Some(id);
                }
            }
            event => {
                let earlier = self.matches.get(&id).and_then(|game| self.matches.get(&game.rematch_of?));
                let avenger = earlier.filter(|earlier| earlier.loser_reflected).and_then(PastMatch::loser);
                if let Some(game) = self.matches.get_mut(&id) {
                    game.apply(event, entry.time, avenger);
                }
            }
        }
    }
}

impl PastMatch {
    /// Who lost, if anyone did.
    pub fn loser(&self) -> Option<Address> {
        self.winner.map(|winner| self.players[usize::from(self.players[0] == winner)])
    }

    /// Whether it was accepted.
    pub fn has_started(&self) -> bool {
        matches!(self.status, Status::Active | Status::Settled)
    }

    /// Whether it counts towards ratings: it is settled, and both players moved in it.
    pub fn is_rated(&self) -> bool {
        let has_moved = |by_a| self.moves.iter().any(|made| made.by_a == by_a);
        self.status == Status::Settled && has_moved(true) && has_moved(false)
    }

    /// The moves' numbers.
    pub fn line(&self) -> Vec<u8> {
        self.moves.iter().map(|made| made.chosen).collect()
    }

    /// The tag of the move made at `turn`, or zero.
    pub fn tag_of(&self, turn: u16) -> B256 {
        self.tags.iter().find(|(tagged, _)| *tagged == turn).map_or(B256::ZERO, |(_, tag)| *tag)
    }

    fn offered(creator: Address, created_at: u64) -> Self {
        Self {
            players: [creator, Address::ZERO],
            created_at,
            status: Status::Open,
            moves: Vec::new(),
            tags: Vec::new(),
            winner: None,
            reason: Reason::None,
            is_comeback: false,
            loser_reflected: false,
            rematch_of: None,
        }
    }

    fn apply(&mut self, event: Event, time: u64, avenger: Option<Address>) {
        match event {
            Event::ChallengeIssued(e) => self.players = [e.playerA, e.playerB],
            Event::GameJoined(e) => {
                self.status = Status::Active;
                if self.players[1].is_zero() {
                    self.players[1] = e.opponent;
                }
            }
            Event::MatchCancelled(_) => self.status = Status::Cancelled,
            Event::MovePlayed(e) => self.moves.push(Move { chosen: e.cell, by_a: e.player == self.players[0], time }),
            Event::MoveTagged(e) => self.tags.push((e.turn, e.tag)),
            Event::GameFinished(e) => {
                (self.status, self.winner) = (Status::Settled, Some(e.winner).filter(|winner| !winner.is_zero()));
                let reasons = [Reason::Win, Reason::Draw, Reason::Timeout, Reason::Resignation];
                self.reason =
                    reasons.into_iter().find(|reason| reason_name(*reason) == e.reason).unwrap_or(Reason::None);
                self.is_comeback = self.winner.is_some() && self.winner == avenger;
            }
            Event::MatchConcluded(e) if Some(e.player) == self.loser() => {
                self.loser_reflected = !e.retrospectiveHash.is_zero() || !e.hypothesisHash.is_zero();
            }
            _ => {}
        }
    }
}
