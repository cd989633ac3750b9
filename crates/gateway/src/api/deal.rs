//! The `deal` of an observation: what a player needs, besides its key, to compute its hand and its next step.

use std::ops::Not;

use alloy_primitives::{B256, Bytes};
use serde::Serialize;
use turngrid_client::dealing::{SafeWait, UnsafeStep};
use turngrid_domain::{
    Seat,
    dealing::{DealState, DeckCard},
};
use turngrid_rules::RulesRunner;
use utoipa::ToSchema;

/// One seat's part of what the dealer holds. All of it is public. A flag that is absent is false.
#[derive(Serialize, ToSchema)]
#[schema(as = Deal)]
pub(super) struct DealJson {
    /// Move, Commit, Reveal, Seal, Answer, Open, Show, Hide, Deal or Audit.
    phase: String,
    /// Whether this seat must act, and any secret that the phase reveals is safe to send.
    is_due: bool,
    /// Whether every hand allows exactly one move here, and no offer of a draw stands that the move would decline. A
    /// client can then send the move without asking its player.
    #[serde(skip_serializing_if = "Not::not")]
    is_forced: bool,
    /// Present while this seat's secret waits for a safe block.
    #[serde(skip_serializing_if = "Option::is_none")]
    wait: Option<WaitJson>,
    /// The link of this seat's chain for rolls that the dealer holds, in decimal.
    roll_link: String,
    /// The link of this seat's chain for hands that the dealer holds, in decimal.
    hand_link: String,
    /// The round's public random word.
    #[schema(value_type = String)]
    word: B256,
    /// The sealed move in the phases Answer and Open, in decimal.
    seal: String,
    /// Whether the game gives each player a secret hand.
    #[serde(skip_serializing_if = "Not::not")]
    has_hands: bool,
    /// Whether `seal` is this seat's own.
    #[serde(skip_serializing_if = "Not::not")]
    has_sealed: bool,
    /// Whether this seat has revealed its key for the round, which is then `hand_link` itself.
    #[serde(skip_serializing_if = "Not::not")]
    has_shown: bool,
    /// Whether the match has ended, and waits only for both hands and their audit. Do not resign then.
    #[serde(skip_serializing_if = "Not::not")]
    is_ending: bool,
    /// Present only in a game with an audit.
    #[serde(skip_serializing_if = "Option::is_none")]
    round: Option<RoundJson>,
}

/// The step that a secret waits for.
#[derive(Serialize, ToSchema)]
#[schema(as = Wait)]
struct WaitJson {
    /// `opponent` or `own_move`.
    step: &'static str,
    /// About how long the wait will take.
    seconds: u64,
}

/// What has been sent since the last show. Check the cards against `recordOf(id, 0)` before you decode one.
#[derive(Serialize, ToSchema)]
#[schema(as = Round)]
struct RoundJson {
    /// The seals of this seat's hidden moves, in decimal.
    seals: Vec<String>,
    /// The cards that have left the deck, from the top.
    dealt: Vec<CardJson>,
    /// The cards after those, for which B has sent its message and A has not.
    pending: Vec<CardJson>,
}

/// A card, with the bytes that each player sent for it.
#[derive(Serialize, ToSchema)]
#[schema(as = DeckCard)]
struct CardJson {
    /// 0 for A's hand, 1 for B's, and 2 for the table.
    place: u8,
    #[schema(value_type = String)]
    from_b: Bytes,
    #[schema(value_type = String)]
    from_a: Bytes,
}

/// What a seat is asked for at present.
pub(super) struct SeatStatus {
    pub is_due: bool,
    pub is_forced: bool,
    pub wait: Option<SafeWait>,
}

impl DealJson {
    pub fn new(deal: &DealState, seat: Seat, rules: &RulesRunner, seat_status: SeatStatus) -> Self {
        let round = &deal.round;
        Self {
            phase: format!("{:?}", deal.phase()),
            is_due: seat_status.is_due,
            is_forced: seat_status.is_forced,
            wait: seat_status.wait.map(WaitJson::from),
            roll_link: deal.roll_links[seat as usize].to_string(),
            hand_link: deal.hand_links[seat as usize].to_string(),
            word: deal.word,
            seal: deal.seal.to_string(),
            has_hands: rules.has_hands(),
            has_sealed: deal.has_sealed(seat),
            has_shown: deal.has_shown(seat),
            is_ending: deal.ending.is_some(),
            round: rules.is_audited().then(|| RoundJson {
                seals: round.seals[seat as usize].iter().map(u64::to_string).collect(),
                dealt: round.dealt.iter().map(CardJson::from).collect(),
                pending: round.pending.iter().map(CardJson::from).collect(),
            }),
        }
    }
}

impl From<SafeWait> for WaitJson {
    fn from(wait: SafeWait) -> Self {
        let step = match wait.step {
            UnsafeStep::Opponents => "opponent",
            UnsafeStep::OwnMove => "own_move",
        };
        Self { step, seconds: wait.estimate.as_secs() }
    }
}

impl From<&DeckCard> for CardJson {
    fn from(card: &DeckCard) -> Self {
        Self { place: card.place.to_byte(), from_b: card.from_b.clone(), from_a: card.from_a.clone() }
    }
}
