//! What the person is shown. Each event is shown once.

use alloy_primitives::{Address, U256};
use anyhow::Result;
use turngrid_bindings::ITurnGame::drawOfferedByCall;
use turngrid_client::{
    PlannedTurn, SeatView,
    observation::{Bookmark, narrate},
};
use turngrid_domain::{Match, Seat};
use turngrid_rules::{Line, RulesRunner};

use super::player::HumanPlayer;
use crate::{
    output,
    position_text::{self, OwnHand},
};

pub struct Screen<'a> {
    pub player: &'a HumanPlayer<'a>,
    pub rules: RulesRunner,
    /// How much of the match the person has been told.
    told: Bookmark,
    /// What the person was last told while waiting.
    waiting_text: String,
}

impl<'a> Screen<'a> {
    pub fn new(player: &'a HumanPlayer<'a>) -> Result<Self> {
        Ok(Self { player, rules: player.game.rules()?, told: Bookmark::default(), waiting_text: String::new() })
    }

    /// Shows the latest moves, the board, the person's hand, the clock and any draw offer.
    pub fn show_turn(&mut self, seen: &SeatView) -> Result<()> {
        let HumanPlayer { game, me, out, .. } = self.player;
        let state = &seen.state;
        let time_left = output::time_left(state, game.chain.head()?.now);
        let news = self.news(seen);
        let position = self.position_with_hints(seen)?;
        out.say(format!("\n{news}{position}\n{}, with {time_left} left.", self.rules.summary(state)));
        self.waiting_text.clear();
        if game.edition().has_extras() {
            match game.read(drawOfferedByCall { id: U256::from(state.id) })? {
                Address::ZERO => {}
                offerer if offerer == *me => out.say("You have offered a draw. It is still your move."),
                _ => out.say("Your opponent offers a draw. Type draw to accept it."),
            }
        }
        Ok(())
    }

    /// Shows the board after the moves that the person has chosen so far in this turn.
    pub fn show_planned_turn(&mut self, planned: &PlannedTurn) -> Result<()> {
        let position = self.position_with_hints(planned.seen())?;
        let moves = planned.move_names(&mut self.rules).join(" ");
        self.player.out.say(format!(
            "\n{position}\nYour turn goes on after {moves}. It is sent when it is complete, or if you quit."
        ));
        Ok(())
    }

    /// Shows the board after a complete turn of hidden moves, before the turn is sent.
    pub fn show_hidden_turn(&mut self, start: &SeatView, planned: &PlannedTurn) -> Result<()> {
        let mut hand = start.hand.clone().unwrap_or_default();
        let mut position = start.state.position.clone();
        for chosen in planned.moves() {
            hand.hidden.push(*chosen);
            position = self.rules.apply_secret(&position)?;
        }
        let seat = self.seat_in(&start.state);
        let cells = self.rules.cells_for(&position, seat, &hand)?;
        let moves = planned.move_names(&mut self.rules).join(" ");
        self.player.out.say(format!("\n{}\nYour hidden moves: {moves}", self.rules.draw(&cells)));
        Ok(())
    }

    /// Says what the person is waiting for. A step that needs no decision gets one line, since a deal has many.
    pub fn show_waiting(&mut self, state: &Match) -> Result<()> {
        let HumanPlayer { game, key, out, .. } = self.player;
        let seen = game.seat_view(key, &mut self.rules, state.id)?;
        let state = &seen.state;
        let is_choice = state.awaits_move() && !self.rules.is_forced(&state.position);
        let text = match state.due_seat().filter(|_| self.rules.is_audited() && !is_choice) {
            Some(_) if game.past_match(state.id)?.ending().is_some() => {
                "Play is over. Keep this running until the closing audit has settled the match.".to_owned()
            }
            Some(seat) => format!("Waiting for {}.", self.rules.seat_name(seat)),
            None => {
                let own = self.own_hand(&seen);
                let position = position_text::describe(&mut self.rules, &state.position, own);
                format!("\n{}", self.with_summary(position, state))
            }
        };
        let news = if self.rules.is_audited() { self.news(&seen) } else { String::new() };
        if !news.is_empty() || text != self.waiting_text {
            out.say(format!("{news}{text}"));
        }
        self.waiting_text = text;
        Ok(())
    }

    /// The last events and the last position of a match that is over.
    pub fn describe_end(&mut self, state: &Match) -> String {
        let mut text = self.news(&SeatView::public(state.clone()));
        let line = self.rules.is_audited().then(|| self.read_line(state).ok()).flatten();
        if let Some(hands) = line.as_ref().and_then(|line| position_text::closing_hands(&mut self.rules, line)) {
            text += &format!("{hands}\n");
        }
        let position = match &line {
            Some(line) => position_text::describe_end(&mut self.rules, line, None),
            None => position_text::describe(&mut self.rules, &state.position, None),
        };
        format!("\n{text}{}", self.with_summary(position, state))
    }

    fn with_summary(&self, position: Result<String>, state: &Match) -> String {
        // Rules that cannot draw a position must not keep the person from the result.
        let position = position.unwrap_or_else(|error| format!("The board cannot be drawn: {error}"));
        let seat = self.rules.seat_name(self.seat_in(state));
        format!("{position}\nMatch {}, you are {seat}. {}.", state.id, self.rules.summary(state))
    }

    /// Lines with what has happened since the person last moved or was told. A failure is only reported, since the
    /// person can move without them and the clock is running.
    fn news(&mut self, seen: &SeatView) -> String {
        self.read_news(seen).unwrap_or_else(|error| format!("The last move is unknown: {error}\n"))
    }

    fn read_news(&mut self, seen: &SeatView) -> Result<String> {
        let line = seen.line.clone().map_or_else(|| self.read_line(&seen.state), Ok)?;
        let seat = self.seat_in(&seen.state);
        let since_own_move = Bookmark::after_last_choice(&line, &mut self.rules, seat)?;
        let end = Bookmark::at_end(&line);
        // After a reorganisation, the line can be shorter than what was told.
        let from = if self.told <= end { since_own_move.max(self.told) } else { since_own_move };
        self.told = end;
        Ok(narrate(&line, &mut self.rules, from)?.into_iter().map(|sentence| sentence.text + "\n").collect())
    }

    fn read_line(&mut self, state: &Match) -> Result<Line> {
        Ok(self.player.game.replayed_match(&mut self.rules, state.id)?.1)
    }

    fn position_with_hints(&mut self, seen: &SeatView) -> Result<String> {
        let position = &seen.state.position;
        let own = self.own_hand(seen);
        let cells = position_text::cells(&mut self.rules, position, own)?;
        let board = board_with_hints(&seen.state, &cells, &mut self.rules)?;
        Ok([vec![board], position_text::under_board(&mut self.rules, position, own)].concat().join("\n"))
    }

    fn own_hand<'s>(&self, seen: &'s SeatView) -> OwnHand<'s> {
        seen.hand.as_ref().map(|hand| (self.seat_in(&seen.state), hand))
    }

    fn seat_in(&self, state: &Match) -> Seat {
        state.seat_of(self.player.me)
    }
}

/// Draws the board with its coordinates. If moves have only numbers, each number is drawn in the empty cell that it
/// would fill.
fn board_with_hints(state: &Match, cells: &[u8], rules: &mut RulesRunner) -> Result<String> {
    if rules.is_dealt() {
        return Ok(rules.draw(cells));
    }
    let names = rules.move_names(&state.position)?;
    if names.iter().any(|name| name.parse::<u8>().is_err()) {
        return Ok(rules.draw(cells));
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
    let labels = hints.into_iter().zip(cells).map(|(hint, cell)| hint.unwrap_or(diagram.symbol(*cell)));
    Ok(diagram.lay_out(&labels.collect::<Vec<_>>()))
}
