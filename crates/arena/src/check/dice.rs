//! Deals a match again from its seed.

use alloy_primitives::B256;
use turngrid_client::{seat_secret, transcript::MatchOrigin};
use turngrid_domain::{
    Move, Position, Seat, Step,
    dealing::{DealEvent, DealLog, SeatSecrets},
};
use turngrid_rules::{Line, Result, RulesRunner};

pub const UNCHECKED: &str = "whether the rolls and hands are the ones that were dealt";

/// A match that has an embedded chain to itself is that chain's first.
const MATCH_ID: u64 = 1;

/// Both players and the dealer, with no chain.
struct Simulation {
    players: [SeatSecrets; 2],
    log: DealLog,
}

/// Whether each roll and each hand of a match on the embedded chain is the one that `dice` gives.
pub fn are_derived_from(dice: B256, origin: &MatchOrigin, line: &Line, rules: &mut RulesRunner) -> Result<bool> {
    let secrets = |seat| SeatSecrets::new(&seat_secret(dice, seat), origin.chain_id, origin.contract, MATCH_ID, seat);
    let mut simulation = Simulation { players: [Seat::A, Seat::B].map(secrets), log: DealLog::new(MATCH_ID) };
    let mut moves = line.moves().iter().copied();
    let mut shows = line.shows().iter().map(|show| show.hands.clone());
    let positions = line.all_positions();
    for position in &positions[..positions.len() - 1] {
        let logged = match rules.step(position)? {
            Step::Show => shows.next().map(|hands| DealEvent::HandsShown(hands.map(|hand| hand.random))),
            Step::Roll => moves.next().map(DealEvent::Rolled),
            _ => moves.next().zip(Some(rules.seat(position)?)).map(|(chosen, seat)| DealEvent::Moved(seat, chosen)),
        };
        // Where both move at once, the move that is listed second is the one that is sealed first.
        let next_move = moves.clone().next();
        let Some(logged) = logged else { return Ok(false) };
        if simulation.play_step(position, logged.clone(), next_move, rules)? != Some(logged) {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Simulation {
    /// Sends the players' messages until the position changes, and returns the event that changed it.
    fn play_step(
        &mut self,
        position: &Position,
        logged: DealEvent,
        next_move: Option<Move>,
        rules: &mut RulesRunner,
    ) -> Result<Option<DealEvent>> {
        let step = rules.step(position)?;
        let (seat_to_move, outcomes) = if step == Step::Show { (Seat::A, Vec::new()) } else { rules.turn(position)? };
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
