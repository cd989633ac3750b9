//! Deals a match again from its seed.

use alloy_primitives::B256;
use turngrid_client::{seat_secret, transcript::MatchOrigin};
use turngrid_domain::{
    Card, Move, Position, Seat, Step,
    dealing::{DealEvent, DealLog, RoundKey, SeatSecrets},
};
use turngrid_rules::{Line, Result, RulesRunner};

pub const UNCHECKED: &str = "whether the rolls and hands are the ones that were dealt";

/// A match that has an embedded chain to itself is that chain's first.
const MATCH_ID: u64 = 1;

/// Both players and the dealer, with no chain.
struct Simulation {
    players: [SeatSecrets; 2],
    log: DealLog,
    /// How many cards have left the deck since the last show.
    cards_drawn: usize,
}

/// Whether each roll, card and hand of a match on the embedded chain is the one that `dice` gives.
pub fn are_derived_from(dice: B256, origin: &MatchOrigin, line: &Line, rules: &mut RulesRunner) -> Result<bool> {
    let secrets = |seat| SeatSecrets::new(&seat_secret(dice, seat), origin.chain_id, origin.contract, MATCH_ID, seat);
    let players = [Seat::A, Seat::B].map(secrets);
    let mut simulation = Simulation { players, log: DealLog::new(MATCH_ID), cards_drawn: 0 };
    let mut moves = line.moves().iter().copied();
    let mut shows = line.shows().iter().map(|show| show.hands.clone());
    let positions = line.all_positions();
    for position in &positions[..positions.len() - 1] {
        let step = rules.step(position)?;
        let turn = line.moves().len() - moves.len();
        let logged = match step {
            Step::Show => shows.next().map(|hands| DealEvent::HandsShown(hands.map(|hand| hand.random))),
            Step::Roll => moves.next().map(DealEvent::Rolled),
            // The messages for a card or a hidden move change no later roll or hand, so an open move stands for them.
            Step::Hide | Step::Deal | Step::Flip => moves.next().map(|chosen| DealEvent::Moved(Seat::A, chosen)),
            _ => moves.next().zip(Some(rules.seat(position)?)).map(|(chosen, seat)| DealEvent::Moved(seat, chosen)),
        };
        // Where both move at once, the move that is listed second is the one that is sealed first.
        let next_move = moves.clone().next();
        let Some(logged) = logged else { return Ok(false) };
        if simulation.play_step(position, logged.clone(), next_move, rules)? != Some(logged) {
            return Ok(false);
        }
        match step {
            Step::Show => simulation.cards_drawn = 0,
            Step::Deal | Step::Flip => {
                let is_known = line.secret_at(turn).is_none_or(|secret| secret.is_known);
                if simulation.draw_card(rules.deck_size()) != Some(line.moves()[turn]) && is_known {
                    return Ok(false);
                }
            }
            _ => {}
        }
    }
    Ok(true)
}

impl Simulation {
    /// The next card of the present round's deck.
    fn draw_card(&mut self, deck_size: u8) -> Option<Card> {
        let deal = self.log.state(Step::Move, Seat::A);
        let [a, b] = self.players.each_ref().map(|player| player.round_key(&deal).ok());
        self.cards_drawn += 1;
        RoundKey::deck([a?, b?], deck_size).get(self.cards_drawn - 1).copied()
    }

    /// Sends the players' messages until the position changes, and returns the event that changed it.
    fn play_step(
        &mut self,
        position: &Position,
        logged: DealEvent,
        next_move: Option<Move>,
        rules: &mut RulesRunner,
    ) -> Result<Option<DealEvent>> {
        let (step, (seat_to_move, outcomes)) = match rules.step(position)? {
            Step::Show => (Step::Show, (Seat::A, Vec::new())),
            Step::Hide | Step::Deal | Step::Flip => (Step::Move, (Seat::A, Vec::new())),
            step => (step, rules.turn(position)?),
        };
        loop {
            let roll = self.log.next_roll(&outcomes).filter(|_| step == Step::Roll).map(DealEvent::Rolled);
            let events = match roll.or(self.log.next_show().map(DealEvent::HandsShown)) {
                Some(event) => vec![event],
                None => {
                    let deal = self.log.state(step, seat_to_move);
                    let Some(due) = deal.due else { return Ok(None) };
                    let player = &self.players[due.seat as usize];
                    let chosen = match logged {
                        DealEvent::Moved(seat, chosen) if seat == due.seat => chosen,
                        _ => next_move.unwrap_or_default(),
                    };
                    let message =
                        player.next_message(&deal).transpose().unwrap_or_else(|| player.move_message(&deal, chosen));
                    let Ok(message) = message else { return Ok(None) };
                    DealEvent::of_message(due.seat, message)
                }
            };
            events.iter().for_each(|event| self.log.apply(event.clone()));
            if let Some(event @ (DealEvent::Moved(..) | DealEvent::Rolled(_) | DealEvent::HandsShown(_))) =
                events.last()
            {
                return Ok(Some(event.clone()));
            }
        }
    }
}
