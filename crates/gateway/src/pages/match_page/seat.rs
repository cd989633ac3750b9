//! What the page offers one seat's player, and what its scripts need in order to add that player's secrets.

use alloy_primitives::hex;
use serde_json::{Value, json};
use turngrid_bindings::IDealer::Phase;
use turngrid_client::NextStep;
use turngrid_domain::{Match, Seat, WaitingFor, other_seat};
use turngrid_html::StepKind;

use super::MatchPage;
use crate::pages::parts::PlayerLink;

/// The seat whose sealed move has not been opened yet.
pub(super) fn sealer(state: &Match, phase: Phase) -> Option<Seat> {
    match phase {
        Phase::Answer => state.due_seat().map(other_seat),
        Phase::Open => state.due_seat(),
        _ => None,
    }
}

impl MatchPage {
    pub(super) fn next_step(&self, who: &PlayerLink) -> NextStep {
        NextStep::of(&self.state, who.address)
    }

    pub(super) fn is_due(&self, who: &PlayerLink) -> bool {
        self.state.due_player() == Some(who.address)
    }

    pub(super) fn must_choose(&self, seat: &Seat) -> bool {
        self.state.waiting_for == WaitingFor::Move(*seat)
    }

    /// Whether a seat has made a move in the turn that it is in, as in a multiple capture.
    pub(super) fn is_mid_turn(&self, seat: &Seat) -> bool {
        let is_move = |kind| matches!(kind, StepKind::Move | StepKind::Planned);
        self.replay.steps().last().is_some_and(|step| step.seat == Some(*seat) && is_move(step.kind))
    }

    /// Identifies a seat's turn, with the rolls in it, unless the opponent must choose.
    pub(super) fn running_turn(&self, seat: &Seat) -> Option<usize> {
        (!self.must_choose(&other_seat(*seat))).then(|| self.replay.turn_start(*seat))
    }

    pub(super) fn can_accept_draw(&self, who: &PlayerLink) -> bool {
        self.draw_offered_by.is_some_and(|offerer| offerer != who.address)
    }

    /// The label of a player's button for a rematch, unless it has none.
    pub(super) fn rematch_label(&self, who: &PlayerLink) -> Option<&'static str> {
        match &self.rematch {
            None => Some("Offer a rematch"),
            Some(rematch) => rematch.offered_by.filter(|offerer| *offerer != who.address).map(|_| "Accept the rematch"),
        }
    }

    /// What the browser's script needs in order to send a player's secrets.
    pub(super) fn place_of(&self, seat: &Seat) -> Value {
        json!({ "id": self.card.id, "seat": *seat as u8, "account": self.card.players[*seat as usize].id() })
    }

    /// The public facts with which the browser places a player's secrets on this page, if the player can have any.
    pub(super) fn private_view(&self, seat: &Seat) -> Option<Value> {
        let dealing = self.dealing.as_ref()?;
        let has_sealed = sealer(&self.state, dealing.deal.phase()) == Some(*seat);
        let position = self.replay.position(self.shown);
        let [cards, hidden] = self.replay.secrets_held(self.shown, *seat);
        let earlier = json!({
            "position": { "board": position.board().to_string(), "state": position.state().map(hex::encode_prefixed) },
            "cards": cards,
            "hidden": hidden,
        });
        let sealable = self.sealable.on_board.iter().map(|it| (it.number.to_string(), json!(it.clicks.concat())));
        (dealing.has_hands || has_sealed).then(|| {
            json!({
                "seat": *seat as u8,
                "turn": self.state.total_turns,
                "board": self.state.position.board().to_string(),
                "phase": format!("{:?}", dealing.deal.phase()),
                "word": dealing.deal.word,
                "round": self.replay.line().shows().len(),
                "isChoiceDue": self.must_choose(seat) && dealing.wait.is_none(),
                "hasSecretHand": self.replay.has_secret_hands(self.shown),
                "earlier": (!self.shows_the_present()).then_some(earlier),
                "sealable": has_sealed.then(|| Value::Object(sealable.collect())),
            })
        })
    }
}
