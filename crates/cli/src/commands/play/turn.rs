//! Reads the person's commands for one turn. The moves of a turn are collected, and sent in one transaction.

use std::io;

use anyhow::{Context, Result};
use rand::seq::IndexedRandom;
use turngrid_client::{Note, PlannedTurn, SeatView, Write};
use turngrid_rules::{Misread, RulesRunner, Step, list_moves, with_ranges};

use super::{player::HumanPlayer, screen::Screen};
use crate::output;

/// With more legal moves than this, the prompt gives only a few examples.
const MOST_MOVES_LISTED: usize = 64;
const EXAMPLE_MOVES: usize = 5;

/// Prompts until a turn, a draw offer or a resignation has been sent. Returns `false` if the person quit instead, which
/// sends the moves chosen so far, so that piped input can play part of a turn.
pub fn take_turn(screen: &mut Screen, seen: &SeatView) -> Result<bool> {
    let player = screen.player;
    let id = seen.state.id;
    let seat = seen.state.seat_of(player.me);
    let is_hidden = screen.rules.step(&seen.state.position)? == Step::Hide;
    let mut planned = PlannedTurn::of(player.game, seen);
    // The turn before each line of moves, for `undo`.
    let mut earlier = Vec::new();
    screen.show_turn(seen)?;
    loop {
        let names = move_names(&planned, &mut screen.rules)?;
        player.out.say(prompt(&names, is_hidden, !earlier.is_empty()));
        let Some(line) = read_line()? else {
            return send_moves(player, &planned).map(|()| false);
        };

        // Moves are read first, since a game may have a move called "q" or "help".
        let SeatView { state, hand, .. } = planned.seen();
        let misread = match screen.rules.read_turn_holding(&state.position, seat, hand.as_ref(), &line) {
            Ok(moves) => {
                earlier.push(planned.clone());
                planned.add_all(&mut screen.rules, moves.into_iter().map(|(_, chosen)| chosen))?;
                if planned.is_ready() {
                    return send_moves(player, &planned).map(|()| true);
                }
                screen.show_planned_turn(&planned)?;
                continue;
            }
            Err(Misread::Rules(error)) => return Err(error.into()),
            Err(misread) => misread,
        };

        let write = match line.trim().to_ascii_lowercase().as_str() {
            "quit" | "q" => return send_moves(player, &planned).map(|()| false),
            "resign" => Write::Resign { id },
            "draw" if player.game.edition().has_extras() => Write::OfferDraw { id, turn: state.total_turns },
            "random" if is_hidden => {
                if let Some(complete) = offer_random_turns(screen, seen, &planned)? {
                    return send_moves(player, &complete).map(|()| true);
                }
                show_again(screen, seen, &planned)?;
                continue;
            }
            "undo" if !earlier.is_empty() => {
                planned = earlier.pop().unwrap_or(planned);
                show_again(screen, seen, &planned)?;
                continue;
            }
            command => {
                let is_legal_for_others =
                    hand.is_some() && screen.rules.read_turn(&state.position, seat, &line).is_ok();
                let reply = match (is_legal_for_others, is_hidden) {
                    (true, true) => "That does not fit with your hand or your other hidden moves.".to_owned(),
                    (true, false) => "Your hand does not allow that move.".to_owned(),
                    (false, _) => reply_to(command, &misread, &names, &mut screen.rules),
                };
                player.out.say(reply);
                continue;
            }
        };
        send_moves(player, &planned)?;
        return player.attempt(write.on(planned.state())).map(|()| true);
    }
}

/// Completes a turn of hidden moves randomly, until the person accepts the result. Returns `None` if they go back.
fn offer_random_turns(screen: &mut Screen, start: &SeatView, planned: &PlannedTurn) -> Result<Option<PlannedTurn>> {
    loop {
        let mut complete = planned.clone();
        while complete.goes_on() {
            let moves = complete.seen().legal_moves(&mut screen.rules)?;
            let chosen = moves.choose(&mut rand::rng()).context("the rules allow no move")?;
            complete.add(&mut screen.rules, *chosen)?;
        }
        screen.show_hidden_turn(start, &complete)?;
        screen.player.out.say("Press Enter to keep these, or type random or undo:");
        match read_line()?.map(|line| line.trim().to_ascii_lowercase()).as_deref() {
            Some("" | "y" | "yes") => return Ok(Some(complete)),
            Some("random") => {}
            _ => return Ok(None),
        }
    }
}

fn show_again(screen: &mut Screen, start: &SeatView, planned: &PlannedTurn) -> Result<()> {
    if planned.moves().is_empty() { screen.show_turn(start) } else { screen.show_planned_turn(planned) }
}

fn read_line() -> io::Result<Option<String>> {
    io::stdin().lines().next().transpose()
}

/// The names of the moves that the person can make next.
fn move_names(planned: &PlannedTurn, rules: &mut RulesRunner) -> Result<Vec<String>> {
    let seen = planned.seen();
    let seat = seen.state.due_seat().context("the match is not being played")?;
    let own = rules.position_for(&seen.state.position, seat)?;
    Ok(seen.legal_moves(rules)?.into_iter().map(|chosen| rules.move_name(&own, chosen)).collect())
}

/// Sends the moves that have been chosen, if there are any.
fn send_moves(player: &HumanPlayer, planned: &PlannedTurn) -> Result<()> {
    if planned.moves().is_empty() { Ok(()) } else { player.attempt(planned.write(Note::Silent)) }
}

fn prompt(names: &[String], is_hidden: bool, can_undo: bool) -> String {
    let moves = if with_ranges(names).len() <= MOST_MOVES_LISTED {
        format!("({})", list_moves(names))
    } else {
        format!("({} and {} more), moves", list_moves(&names[..EXAMPLE_MOVES]), names.len() - EXAMPLE_MOVES)
    };
    let (kind, random) = if is_hidden { ("hidden move", "random, ") } else { ("move", "") };
    let undo = if can_undo { "undo, " } else { "" };
    format!("Your {kind} {moves}, {random}{undo}help, draw, resign or quit:")
}

/// The reply to a command that sends nothing.
fn reply_to(command: &str, misread: &Misread, names: &[String], rules: &mut RulesRunner) -> String {
    match command {
        "draw" => "This game has no offers of a draw.".into(),
        "undo" => "There is nothing to undo: a turn cannot be taken back once it is complete.".into(),
        "moves" => list_moves(names),
        "help" | "?" => {
            let words = rules.how_to_play().unwrap_or_else(|| "Type one of the moves listed.".into());
            output::quote("How to play", &Some(words)).trim_end().to_owned()
        }
        _ if matches!(misread, Misread::Illegal { after: 0, .. }) => "That is not a legal move.".into(),
        _ => format!("That {misread}."),
    }
}
