use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;
use turngrid_client::{
    Game, MatchJson, SeatView,
    memory::{self, MatchNotes, NotedMatch},
    observation::{Bookmark, narrate},
};
use turngrid_domain::{Match, Seat, Status, WaitingFor};
use turngrid_rules::{Line, Mover, Position, RulesRunner};

use crate::{
    options::{Place, Wallet},
    output::{self, Output, quote},
    position_text::{self, OwnHand},
};

const CANNOT_DRAW: &str = "(cellsOf fails)";

/// Show a match move by move, with its players' notes.
#[derive(Args)]
#[command(after_help = "Examples:\n  turngrid show 1\n  turngrid show 1 --hand --game Holdem")]
pub struct Show {
    /// The match's id.
    id: u64,
    /// Also show what only you may see: your dice, cards and hidden moves. This needs your key.
    #[arg(long)]
    hand: bool,
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    wallet: Wallet,
}

impl Show {
    pub fn run(self, out: &Output) -> Result<()> {
        let game = self.place.open_memory()?;
        if !game.is_turn_game() {
            let noted = NotedMatch::read(&game, self.id)?;
            return out.result(&noted, describe_noted(&noted));
        }
        let state = game.read_match(self.id).map_err(|error| self.place.point_to_earlier(error))?;
        let mut rules = game.rules()?;
        let (seat, seen) = self.view(&game, &mut rules, state)?;
        let state = &seen.state;
        let own = seat.zip(seen.hand.as_ref());
        let played = game.past_match(self.id)?;
        let line = seen.line.clone().map_or_else(|| played.replay(&mut rules), Ok)?;
        let mut document = json!(match_json(&seen, own, &line, &mut rules)?);
        if self.hand {
            document["hand"] = json!(own.and_then(|(seat, hand)| rules.hand_name(&state.position, seat, hand)));
        }
        let mut text = format!("Match {}: {}", self.id, rules.summary(state));
        if state.deadline.is_some() && !state.is_expired() {
            text += &format!(", with {} left", output::time_left(state, game.chain.head()?.now));
        }
        if let Some(earlier) = state.rematch_of {
            text += &format!(" (the rematch of match {earlier})");
        }
        if played.ending().is_some() && state.status == Status::Active {
            text += "\nPlay is over, and the result waits for the closing audit.";
        }
        // The replay of a match has the position's own status under its board.
        let under_board = rules.is_audited().then(|| rules.status_text(line.end())).flatten();
        if let Some(status) = rules.status_of(state, &line).filter(|status| Some(status) != under_board.as_ref()) {
            text += &format!("\n{}", output::one_line(&status));
        }

        let mut tags = Vec::new();
        let mut tag_text = String::new();
        for tag in memory::tags(&game, &played)? {
            tag_text += &quote(&format!("Move {}", tag.turn + 1), &tag.text);
            tags.extend(tag.text.map(|text| json!({ "turn": tag.turn, "text": text })));
        }
        let moves =
            if rules.is_audited() { numbered_turns(&line, own, &mut rules)? } else { boards(&line, own, &mut rules)? };
        text += &format!("\n\n{moves}{tag_text}\n");
        document["tags"] = json!(tags);

        for (key, seat, player) in
            [("thoughts_a", Seat::A, state.player_a), ("thoughts_b", Seat::B, state.player(Seat::B))]
        {
            let said = MatchNotes::read(&game, state.id, player)?;
            let name = if player.is_zero() { "anyone".into() } else { player.to_string() };
            text += &format!(
                "{} {name}\n{}{}",
                rules.seat_name(seat),
                quote("Opening", &said.opening),
                quote("Retrospective", &said.retrospective)
            );
            document[key] = json!(said);
        }
        out.result(document, text)
    }

    /// The match as a spectator sees it, or with `--hand` the seat of the key's player and that player's view.
    fn view(&self, game: &Game, rules: &mut RulesRunner, state: Match) -> Result<(Option<Seat>, SeatView)> {
        if !self.hand {
            return Ok((None, SeatView::public(state)));
        }
        let key = self.wallet.key(&*game.chain)?;
        let me = game.chain.actor(key.address())?;
        ensure!(state.has_player(me), "{me} does not play in match {}, so it has no hand there", self.id);
        Ok((Some(state.seat_of(me)), game.seat_view(&key, rules, self.id)?))
    }
}

/// The match's JSON. With a hand, the cells and the player's legal moves are those that the hand gives.
fn match_json(seen: &SeatView, own: OwnHand, line: &Line, rules: &mut RulesRunner) -> Result<MatchJson> {
    let mut named = MatchJson::named(&seen.state, Some(line), rules)?;
    let Some((seat, _)) = own else { return Ok(named) };
    named.cells = position_text::cells(rules, &seen.state.position, own)?;
    if seen.state.waiting_for == WaitingFor::Move(seat) {
        let position = rules.position_for(&seen.state.position, seat)?;
        named.legal_moves = seen.legal_moves(rules)?;
        named.legal_move_names = Some(named.legal_moves.iter().map(|it| rules.move_name(&position, *it)).collect());
    }
    Ok(named)
}

/// Each turn in a numbered sentence, and then the last position. With cards and hidden moves, a board for each of the
/// hundreds of turns would show less.
fn numbered_turns(line: &Line, own: OwnHand, rules: &mut RulesRunner) -> Result<String> {
    let mut lines = Vec::new();
    for sentence in narrate(line, rules, Bookmark::default())? {
        let number = if sentence.is_show { String::new() } else { format!("{}.", sentence.turn + 1) };
        lines.push(format!("{number:>5} {}", sentence.text));
    }
    lines.extend(position_text::closing_hands(rules, line));
    let position = position_text::describe_end(rules, line, own).unwrap_or_else(|_| CANNOT_DRAW.to_owned());
    Ok(format!("{}\n\n{position}\n", lines.join("\n")).trim_start_matches('\n').to_owned())
}

/// All the frames side by side, and then the player's hand.
fn boards(line: &Line, own: OwnHand, rules: &mut RulesRunner) -> Result<String> {
    let mut frames = frames(line, rules)?;
    if frames.is_empty() {
        frames.push(format!("Start\n{}", board(line.end(), rules)));
    }
    frames.extend(rules.diagram().key().map(|key| format!("Cells\n{key}")));
    let hand = own.and_then(|(seat, hand)| rules.hand_name(line.end(), seat, hand));
    Ok(output::side_by_side(&frames) + &hand.map(|name| format!("\nYour hand: {name}\n")).unwrap_or_default())
}

/// The board after each move, each roll and each show of hands.
fn frames(line: &Line, rules: &mut RulesRunner) -> Result<Vec<String>> {
    // Each has a heading, and what goes under its board.
    let mut steps = Vec::new();
    for ((mover, name), number) in line.movers(rules)?.into_iter().zip(line.names(rules)).zip(1..) {
        let who = if let Mover::Seat(seat) = mover { rules.seat_name(seat) } else { "Roll" };
        steps.push((format!("{number}. {who} {name}"), String::new()));
    }
    for show in line.shows().iter().rev() {
        let [a, b] = show.names(rules);
        let hands = format!("{} {a}\n{} {b}", rules.seat_name(Seat::A), rules.seat_name(Seat::B));
        steps.insert(show.turn, ("Hands shown".to_owned(), hands));
    }
    let frame = |((heading, under), position): ((String, String), Position)| {
        format!("{heading}\n{}\n{under}", board(&position, rules).trim_end_matches('\n')).trim_end().to_owned()
    };
    Ok(steps.into_iter().zip(line.all_positions().into_iter().skip(1)).map(frame).collect())
}

/// A position's grid. Rules that cannot draw one position do not hide the rest of the match.
fn board(position: &Position, rules: &mut RulesRunner) -> String {
    match rules.cells(position) {
        Ok(cells) => rules.diagram().grid(&cells),
        Err(_) => CANNOT_DRAW.to_owned(),
    }
}

/// A match of a game that is no TurnGame, which shows only its result and its players' notes.
fn describe_noted(noted: &NotedMatch) -> String {
    let mut text = format!("Match {}: {}", noted.id, noted.summary);
    if let Some(earlier) = noted.rematch_of {
        text += &format!(" (the rematch of match {earlier})");
    }
    text += "\n";
    for tag in &noted.tags {
        text += &quote(&format!("Move {}", u32::from(tag.turn) + 1), &tag.text);
    }
    for (player, said) in noted.players.iter().zip(&noted.thoughts) {
        text += &format!("\n{player}\n");
        text += &quote("Opening", &said.opening);
        text += &quote("Retrospective", &said.retrospective);
        text += &quote("Hypothesis", &said.hypothesis);
    }
    text
}
