//! Plays liars against a game through its referee. Each of them must lose at the audit.

use alloy_primitives::U256;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use turngrid_bindings::{
    Artifact,
    IDealer::Phase,
    ITurnGame::{Reason, Seat, getBareMatchCall, getLegalMovesCall, resignCall},
};
use turngrid_domain::{Place, other_seat};

use crate::{DeckMessage, Fault, Message, Table, fault::ensure};

/// How many honest matches are searched for chances to lie.
const MATCHES: usize = 2;
/// Each seat tells each kind of lie at its first chance, and then at one chance in `LATER_CHANCE`, up to `MOST_LIES`.
const LATER_CHANCE: u32 = 8;
const MOST_LIES: usize = 3;
/// After a lie, the match goes on for up to this many transactions. Then the honest player resigns.
const STEPS_AFTER_A_LIE: usize = 6;

/// How many liars of each kind played, all of whom lost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Liars {
    /// Those who made a legal move that their hand did not allow.
    pub forbidden_moves: usize,
    /// Those who hid a move that their hand did not allow, or one that was not legal at all.
    pub forbidden_hidden_moves: usize,
    /// Those who sent a false deck message that the referee accepted.
    pub false_deck_messages: usize,
}

#[derive(Clone, Copy)]
enum Lie {
    Move,
    HiddenMove,
    DeckMessage,
}

struct LiarsTable {
    table: Table,
    id: U256,
    rng: ChaCha8Rng,
    /// How many lies of each kind each seat has told.
    told: [[usize; 2]; 3],
}

pub(crate) fn play(game: &'static Artifact, seed: u64) -> Result<Liars, Fault> {
    let rng = ChaCha8Rng::seed_from_u64(seed);
    let mut liars = LiarsTable { table: Table::new(game), id: U256::ZERO, rng, told: Default::default() };
    let [alice, bob] = liars.table.accounts(["alice", "bob"]);
    for _ in 0..MATCHES {
        liars.id = liars.table.start(alice, bob);
        while let Some(due) = liars.table.deal_state(liars.id).due {
            liars.consider_a_lie(due.seat, due.phase)?;
            liars.honest_step()?;
        }
    }
    let [forbidden_moves, forbidden_hidden_moves, false_deck_messages] = liars.told.map(|[a, b]| a + b);
    Ok(Liars { forbidden_moves, forbidden_hidden_moves, false_deck_messages })
}

impl LiarsTable {
    fn honest_step(&mut self) -> Result<(), Fault> {
        if let Some((from, call)) = self.table.random_call(self.id, &mut self.rng)? {
            self.table.send_or_explain(from, &call)?;
        }
        Ok(())
    }

    /// May let the seat that is due lie and lose. The match then returns to where it was.
    fn consider_a_lie(&mut self, seat: Seat, phase: Phase) -> Result<(), Fault> {
        let lie = match phase {
            Phase::Move | Phase::Answer => Lie::Move,
            Phase::Hide => Lie::HiddenMove,
            Phase::Deal => Lie::DeckMessage,
            _ => return Ok(()),
        };
        let told = self.told[lie as usize][seat as usize];
        if told == MOST_LIES || (told != 0 && !self.rng.random_ratio(1, LATER_CHANCE)) {
            return Ok(());
        }
        let Some(message) = self.false_message(lie, seat)? else { return Ok(()) };
        let before = self.table.bookmark();
        if self.table.send_message(self.id, seat, message).is_ok() {
            self.require_loss(lie, seat)?;
            self.told[lie as usize][seat as usize] += 1;
        }
        self.table.return_to(before);
        Ok(())
    }

    fn false_message(&mut self, lie: Lie, seat: Seat) -> Result<Option<Message>, Fault> {
        if let Lie::DeckMessage = lie {
            let Some((_, Message::Deck(honest))) = self.table.try_due_message(self.id)? else { return Ok(None) };
            return Ok(Some(Message::Deck(spoil(honest, seat))));
        }
        let allowed = self.table.try_allowed_moves(self.id)?;
        let mut forbidden = self.table.try_read(getLegalMovesCall { id: self.id })?;
        forbidden.retain(|chosen| !allowed.contains(chosen));
        if forbidden.is_empty() && matches!(lie, Lie::HiddenMove) {
            forbidden.extend((0..=u8::MAX).filter(|chosen| !allowed.contains(chosen)));
        }
        Ok(forbidden.choose(&mut self.rng).map(|chosen| self.table.move_message(self.id, *chosen).1))
    }

    fn require_loss(&mut self, lie: Lie, liar: Seat) -> Result<(), Fault> {
        let id = self.id;
        // A lie may leave either player with no possible step.
        for _ in 0..STEPS_AFTER_A_LIE {
            if self.honest_step().is_err() {
                break;
            }
        }
        let (state, deal) = self.table.read_deal(id);
        let victim = state.player(other_seat(liar));
        if deal.due.is_some() && deal.ending.is_none() {
            self.table.try_send(victim, resignCall { id })?;
        }
        while let Some((from, call)) = self.table.try_due_step(id)? {
            self.table.send_or_explain(from, &call)?;
        }

        let ended = self.table.try_read(getBareMatchCall { id })?;
        let what = match lie {
            Lie::Move => "made a move that its hand did not allow",
            Lie::HiddenMove => "hid a move that its hand did not allow",
            Lie::DeckMessage => "sent a false deck message",
        };
        ensure!(
            ended.winner == victim && ended.reason == Reason::Cheating,
            "seat {liar:?} {what}, and did not lose for cheating: the match ended with the reason {:?}. An audit \
             gives up if the rules revert or run out of gas while it replays the round, so check movesFor, \
             applySecret and applyMove.\n\nThe calls:\n{}",
            ended.reason,
            self.table.story()
        );
        Ok(())
    }
}

/// Changes a deck message in a way that the referee usually cannot see before the audit.
fn spoil(honest: DeckMessage, sender: Seat) -> DeckMessage {
    let mut bytes = honest.bytes.to_vec();
    match (sender, honest.places[0]) {
        // B asks with the curve's generator, (1, 2), in place of its own point.
        (Seat::B, Place::Hand(Seat::B)) => {
            bytes[..64].copy_from_slice([1u8, 2].map(|it| U256::from(it).to_be_bytes::<32>()).as_flattened());
        }
        (Seat::B, _) => bytes[0] ^= 1,
        _ => *bytes.last_mut().expect("A is due only if it has bytes to send") ^= 1,
    }
    DeckMessage { bytes: bytes.into(), ..honest }
}
