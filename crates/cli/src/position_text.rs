//! A position as the terminal shows it, to a player or to a spectator.

use anyhow::Result;
use turngrid_client::observation::{CounterJson, describe_counters};
use turngrid_domain::{Hand, Position, Seat};
use turngrid_rules::{Line, RulesRunner};

/// A seat and its hand. Without one, only what is public is shown.
pub type OwnHand<'a> = Option<(Seat, &'a Hand)>;

pub fn cells(rules: &mut RulesRunner, position: &Position, own: OwnHand) -> Result<Vec<u8>> {
    Ok(match own {
        Some((seat, hand)) => rules.cells_for(position, seat, hand)?,
        None => rules.cells(position)?,
    })
}

/// The board, and the lines that go [under](under_board) it.
pub fn describe(rules: &mut RulesRunner, position: &Position, own: OwnHand) -> Result<String> {
    let cells = cells(rules, position, own)?;
    Ok([vec![rules.draw(&cells)], under_board(rules, position, own)].concat().join("\n"))
}

/// The end of a line. After a closing audit, the board has both players' secret pieces.
pub fn describe_end(rules: &mut RulesRunner, line: &Line, own: OwnHand) -> Result<String> {
    let Some(hands) = line.closing_hands() else { return describe(rules, line.end(), own) };
    let cells = rules.cells_for_both(line.end(), hands)?;
    Ok([vec![rules.draw(&cells)], under_board(rules, line.end(), None)].concat().join("\n"))
}

/// The rules' status and counters, and the player's hand.
pub fn under_board(rules: &mut RulesRunner, position: &Position, own: OwnHand) -> Vec<String> {
    let status = rules.status_text(position);
    let counters: Vec<_> = rules.counters(position).into_iter().map(CounterJson::from).collect();
    let counters =
        describe_counters(&counters, status.as_deref(), [Seat::A, Seat::B].map(|seat| rules.seat_name(seat)));
    let hand = own.and_then(|(seat, hand)| rules.hand_name(position, seat, hand));
    [status, counters, hand.map(|name| format!("Your hand: {name}"))].into_iter().flatten().collect()
}

/// A sentence with the hands that a closing audit revealed, if there was one.
pub fn closing_hands(rules: &mut RulesRunner, line: &Line) -> Option<String> {
    let [a, b] = line.closing_names(rules)?;
    Some(format!("At the end {} had {a}, and {} had {b}.", rules.seat_name(Seat::A), rules.seat_name(Seat::B)))
}
