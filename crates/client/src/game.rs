use std::{collections::BTreeSet, ops::Deref, sync::Arc};

use alloy_primitives::{Address, B256, Bytes};
use turngrid_bindings::{Artifact, Clocks};
use turngrid_domain::{Hand, Match, Move, Phase, Position};
use turngrid_rules::RulesRunner;

use crate::{
    Key, Result,
    chain::{BlockId, Chain, Mined},
    contract::GameContract,
    dealing::{DealOutcome, DealingPlayer, SeatView, SecretStore},
    deployment,
    related::RelatedGames,
    writes::{GuardedWrite, Note, Write, WriteReceipt, Writer},
};

/// A game as a player meets it: its current [`GameContract`], to which it dereferences, together with its earlier
/// deployments and the secrets of this process's players.
pub struct Game {
    contract: GameContract,
    pub(crate) related: RelatedGames,
    secrets: SecretStore,
}

impl Deref for Game {
    type Target = GameContract;

    fn deref(&self) -> &GameContract {
        &self.contract
    }
}

impl From<GameContract> for Game {
    fn from(contract: GameContract) -> Self {
        Self { contract, related: RelatedGames::default(), secrets: SecretStore::default() }
    }
}

impl Game {
    /// Opens the contract at an address. `recorded_start` is where a deployment record says that its logs begin.
    ///
    /// # Errors
    ///
    /// If the address has no code, or the chain does not answer.
    pub fn open(chain: Arc<dyn Chain>, address: Address, recorded_start: Option<BlockId>) -> Result<Self> {
        GameContract::open(chain, address, recorded_start).map(Self::from)
    }

    /// Deploys a game unless it is there already, and opens it.
    ///
    /// # Errors
    ///
    /// If the deployment fails.
    pub fn deploy(chain: Arc<dyn Chain>, key: &Key, game: &'static Artifact, clocks: Clocks) -> Result<Self> {
        let address = deployment::deploy(&*chain, key, game, clocks)?.address;
        Self::open(chain, address, None)
    }

    /// The same game with no matches, on an embedded chain of its own.
    pub fn private_copy(&self) -> Result<Self> {
        self.contract.copy_to_embedded_chain().map(Self::from)
    }

    /// A private copy at another address, with the runtime code of other rules. Rules that are a whole game, as a
    /// `TurnGame`'s are, take the place of the referee too.
    pub fn private_copy_at(&self, address: Address, rules_code: Bytes) -> Result<Self> {
        self.contract.copy_with_rules(address, rules_code).map(Self::from)
    }

    /// A private copy in which the rolls and the hands are derived from `dice`, and not from the players' keys.
    pub fn private_copy_with(&self, dice: B256) -> Result<Self> {
        Ok(Self { secrets: SecretStore::with_dice(dice), ..self.private_copy()? })
    }

    /// The current deployment, and then the earlier ones under the game's name, latest first. A game that was opened
    /// by its address has no earlier ones.
    pub fn deployments(&self) -> Result<Vec<&GameContract>> {
        let earlier = self.related.earlier.iter().filter_map(|earlier| earlier.open(&self.contract).transpose());
        [Ok(&self.contract)].into_iter().chain(earlier).collect()
    }

    /// The earlier deployment with this address, or else the current one.
    pub fn deployment(&self, address: Address) -> Result<&GameContract> {
        let earlier = self.related.earlier.iter().find(|earlier| earlier.address == address);
        Ok(earlier.map(|earlier| earlier.open(&self.contract)).transpose()?.flatten().unwrap_or(&self.contract))
    }

    /// Makes a write. Its notes are published first, so that no hash is left without its text, but only once the write
    /// has passed in a simulation, so that a write which is refused makes nothing public.
    pub fn write(&self, key: &Key, write: impl Into<GuardedWrite>) -> Result<WriteReceipt> {
        self.writer(key).write(&write.into())
    }

    /// Makes a write that offers or starts a match, unless the account is in a match that is not among `known`. Another
    /// run has then acted since those were read, and the error is [`Outdated`](crate::chain::Error::Outdated).
    pub fn enter(&self, key: &Key, decided: &GuardedWrite, known: &BTreeSet<u64>) -> Result<WriteReceipt> {
        self.writer(key).enter(decided, known)
    }

    /// Makes a [`Write::Turn`] in a match, from moves as [`RulesRunner::find_turn`] gives them.
    ///
    /// # Errors
    ///
    /// Only if no move is made. A later failure is in [`WriteReceipt::unfinished`], beside the moves that were mined.
    pub fn write_turn(&self, key: &Key, state: &Match, moves: &[(Position, Move)], tag: Note) -> Result<WriteReceipt> {
        let moves = moves.iter().map(|(_, chosen)| *chosen).collect();
        self.write(key, Write::Turn { id: state.id, moves, turn: state.total_turns, tag }.on(state))
    }

    /// Makes writes that do not depend on each other, such as moves in different matches, without waiting for each
    /// other's receipts.
    pub fn write_all(&self, key: &Key, writes: &[GuardedWrite]) -> Vec<Result<WriteReceipt>> {
        self.writer(key).write_all(writes)
    }

    /// Sends every step that needs no decision, for as long as one is due and safe, and calls `sent` after each: commits,
    /// reveals, openings, shows, deck messages, forced moves and calls of an audit. A move that was sent before, and not
    /// mined, is sent again in place of a new choice. If a cheat leaves no possible step, the player
    /// [resigns](crate::dealing::is_resignation). In a game with no dealer it makes no request.
    ///
    /// Call it again after a move, a resignation or an agreed draw, since a closing audit needs the player's hand link.
    ///
    /// # Errors
    ///
    /// [`ImplausibleSteps`](crate::Error::ImplausibleSteps) if the node or the gateway claims steps that cannot be due,
    /// and any error of a call.
    pub fn deal(&self, key: &Key, state: &Match, sent: &mut dyn FnMut(Phase, Mined)) -> Result<DealOutcome> {
        self.participant(key).deal(state, sent)
    }

    /// A player's present hand in a match, if the game has hands and they have been dealt.
    pub fn hand(&self, key: &Key, rules: &mut RulesRunner, id: u64) -> Result<Option<Hand>> {
        if rules.has_hands() { Ok(self.seat_view(key, rules, id)?.hand) } else { Ok(None) }
    }

    /// A match as a player sees it now, from its key and the chain alone. The view has no hand if the key has no seat,
    /// or if the opponent has dealt the player an impossible card.
    pub fn seat_view(&self, key: &Key, rules: &mut RulesRunner, id: u64) -> Result<SeatView> {
        self.participant(key).view(rules, id)
    }

    /// What weakens the secrets of a key in this game, in sentences for its user. Show them when the key commits.
    pub fn dealing_warnings(&self, key: &Key) -> Result<Vec<String>> {
        self.participant(key).warnings()
    }

    fn participant<'a>(&'a self, key: &'a Key) -> DealingPlayer<'a> {
        DealingPlayer { contract: &self.contract, store: &self.secrets, key }
    }

    fn writer<'a>(&'a self, key: &'a Key) -> Writer<'a> {
        Writer { contract: &self.contract, participant: self.participant(key), key }
    }
}
