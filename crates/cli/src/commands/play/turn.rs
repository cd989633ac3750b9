//! Reads the person's commands for one turn. The moves of a turn are collected, and sent in one transaction.

use std::io;

use anyhow::Result;
use turngrid_client::{Note, PlannedTurn, SeatView, Write};
use turngrid_rules::{Misread, RulesRunner};

use super::{
    player::HumanPlayer,
    screen::{show_planned_turn, show_turn},
};
use crate::output;

/// With more legal moves than this, the prompt gives only a few examples.
const MOST_MOVES_LISTED: usize = 64;
const EXAMPLE_MOVES: usize = 5;

/// Prompts until a turn, a draw offer or a resignation has been sent. Returns `false` if the person quit instead.
pub fn take_turn(player: &HumanPlayer, seen: &SeatView, rules: &mut RulesRunner) -> Result<bool> {
    let SeatView { state, hand, .. } = seen;
    let id = state.id;
    let seat = state.seat_of(player.me);
    let mut planned = PlannedTurn::of(player.game, seen);
    show_turn(player, state, hand.as_ref(), rules)?;
    loop {
        let position = planned.state().position.clone();
        let own = rules.position_for(&position, seat)?;
        let names = rules.move_names(&own)?;
        player.out.say(prompt(&names, &planned));
        let Some(line) = io::stdin().lines().next().transpose()? else {
            return send_moves(player, &planned).map(|()| false);
        };

        // Moves are read first, since a game may have a move called "q" or "help".
        let misread = match rules.read_turn(&position, seat, &line) {
            Ok(moves) => {
                planned.add_all(rules, moves.into_iter().map(|(_, chosen)| chosen))?;
                if planned.is_ready() {
                    return send_moves(player, &planned).map(|()| true);
                }
                show_planned_turn(player, &planned, rules)?;
                continue;
            }
            Err(Misread::Rules(error)) => return Err(error.into()),
            Err(misread) => misread,
        };

        let write = match line.trim().to_ascii_lowercase().as_str() {
            "quit" | "q" => return send_moves(player, &planned).map(|()| false),
            "resign" => Write::Resign { id },
            "draw" if player.game.edition().has_extras() => Write::OfferDraw { id, turn: planned.state().total_turns },
            "undo" if !planned.moves().is_empty() => {
                planned = PlannedTurn::of(player.game, seen);
                show_turn(player, state, hand.as_ref(), rules)?;
                continue;
            }
            command => {
                player.out.say(reply_to(command, &misread, &names, rules));
                continue;
            }
        };
        send_moves(player, &planned)?;
        return player.attempt(write.on(planned.state())).map(|()| true);
    }
}

/// Sends the moves that have been chosen, if there are any.
fn send_moves(player: &HumanPlayer, planned: &PlannedTurn) -> Result<()> {
    if planned.moves().is_empty() { Ok(()) } else { player.attempt(planned.write(Note::Silent)) }
}

fn prompt(names: &[String], planned: &PlannedTurn) -> String {
    let moves = match names.len() {
        ..=MOST_MOVES_LISTED => format!("({})", names.join(" ")),
        count => format!("({} and {} more), moves", names[..EXAMPLE_MOVES].join(" "), count - EXAMPLE_MOVES),
    };
    let undo = if planned.moves().is_empty() { "" } else { "undo, " };
    format!("Your move {moves}, {undo}help, draw, resign or quit:")
}

/// The reply to a command that sends nothing.
fn reply_to(command: &str, misread: &Misread, names: &[String], rules: &mut RulesRunner) -> String {
    match command {
        "draw" => "This game has no offers of a draw.".into(),
        "undo" => "There is nothing to undo: a turn cannot be taken back once it is complete.".into(),
        "moves" => names.join(" "),
        "help" | "?" => {
            let words = rules.how_to_play().unwrap_or_else(|| "Type one of the moves listed.".into());
            output::quote("How to play", &Some(words)).trim_end().to_owned()
        }
        _ if matches!(misread, Misread::Illegal { after: 0, .. }) => "That is not a legal move.".into(),
        _ => format!("That {misread}."),
    }
}
