//! What the person is shown before choosing a move.

use alloy_primitives::{Address, U256};
use anyhow::Result;
use turngrid_bindings::ITurnGame::drawOfferedByCall;
use turngrid_client::PlannedTurn;
use turngrid_domain::{Hand, Match, Seat};
use turngrid_rules::{Mover, RulesRunner, Step};

use super::player::HumanPlayer;
use crate::output;

/// Shows the latest moves, the board, the person's hand, the clock and any draw offer.
pub fn show_turn(player: &HumanPlayer, state: &Match, hand: Option<&Hand>, rules: &mut RulesRunner) -> Result<()> {
    let time_left = output::time_left(state, player.game.chain.head()?.now);
    let mut lines = vec![recent_moves(player, state, rules) + &board_with_hints(state, rules)?];
    lines.extend(rules.status_text(&state.position));
    let hand_name = hand.and_then(|hand| rules.hand_name(&state.position, state.seat_of(player.me), hand));
    lines.extend(hand_name.map(|name| format!("Your hand: {name}")));
    player.out.say(format!("\n{}\n{}, with {time_left} left.", lines.join("\n"), rules.summary(state)));
    if player.game.edition().has_extras() {
        match player.game.read(drawOfferedByCall { id: U256::from(state.id) })? {
            Address::ZERO => {}
            offerer if offerer == player.me => player.out.say("You have offered a draw. It is still your move."),
            _ => player.out.say("Your opponent offers a draw. Type draw to accept it."),
        }
    }
    Ok(())
}

/// Shows the board after the moves that the person has chosen so far in this turn.
pub fn show_planned_turn(player: &HumanPlayer, planned: &PlannedTurn, rules: &mut RulesRunner) -> Result<()> {
    let mut lines = vec![board_with_hints(planned.state(), rules)?];
    lines.extend(rules.status_text(&planned.state().position));
    let moves = planned.move_names(rules).join(" ");
    player.out.say(format!("\n{}\nYour turn goes on after {moves}. It is sent when it is complete.", lines.join("\n")));
    Ok(())
}

/// Describes the latest moves. A failure is only reported, since the person can move without them and the clock is
/// running.
pub fn recent_moves(player: &HumanPlayer, state: &Match, rules: &mut RulesRunner) -> String {
    since_own_move(player, state, rules).unwrap_or_else(|error| format!("The last move is unknown: {error}\n"))
}

/// Lines with what has been played, rolled and shown since the person's last move.
fn since_own_move(player: &HumanPlayer, state: &Match, rules: &mut RulesRunner) -> Result<String> {
    let line = player.game.past_match(state.id)?.replay(rules)?;
    let movers = line.movers(rules)?;
    let me = Mover::Seat(state.seat_of(player.me));
    let mut since = movers.iter().rposition(|mover| *mover == me).map_or(0, |mine| mine + 1);
    // A sealed move comes after the move that answered it, which the person has not seen either.
    if since >= 2 && rules.step(&line.positions()[since - 2])? == Step::Both {
        since -= 2;
    }
    let names = line.names(rules);
    let mut text = String::new();
    let mut turn = since;
    let mut runs = movers[since..].chunk_by(|one, next| one == next);
    let mut shows = line.shows().iter().filter(|show| show.turn >= since).peekable();
    loop {
        while let Some(show) = shows.next_if(|show| show.turn <= turn) {
            let [a, b] = show.names(rules);
            text += &format!("{} showed {a}, and {} {b}.\n", rules.seat_name(Seat::A), rules.seat_name(Seat::B));
        }
        let Some(run) = runs.next() else { return Ok(text) };
        let played = names[turn..turn + run.len()].join(" ");
        text += &match run[0] {
            Mover::Seat(seat) => format!("{} played {played}.\n", rules.seat_name(seat)),
            Mover::Chance => format!("Chance gave {played}.\n"),
        };
        turn += run.len();
    }
}

/// Draws the board with its coordinates. If moves have only numbers, each number is drawn in the empty cell that it
/// would fill.
fn board_with_hints(state: &Match, rules: &mut RulesRunner) -> Result<String> {
    let cells = rules.cells(&state.position)?;
    if rules.is_dealt() {
        return Ok(rules.draw(&cells));
    }
    let names = rules.move_names(&state.position)?;
    if names.iter().any(|name| name.parse::<u8>().is_err()) {
        return Ok(rules.draw(&cells));
    }
    let mut hints = vec![None; cells.len()];
    for (&chosen, name) in rules.legal_moves(state)?.iter().zip(&names) {
        let (next, _) = rules.apply(&state.position, chosen)?;
        let filled = cells.iter().zip(rules.cells(&next)?).position(|(before, after)| *before == 0 && after != 0);
        if let Some(cell) = filled {
            hints[cell] = Some(name.as_str());
        }
    }
    let diagram = rules.diagram();
    let labels = hints.into_iter().zip(&cells).map(|(hint, cell)| hint.unwrap_or(diagram.symbol(*cell)));
    Ok(diagram.lay_out(&labels.collect::<Vec<_>>()))
}
