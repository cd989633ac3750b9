//! One match of a report. The page holds every frame, so that its script can step through them with no server.

use std::collections::BTreeMap;

use askama::Template;
use serde_json::{Value, json};
use turngrid_arena::Exported;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_html::{Board, Note, Replay, StepKind};
use turngrid_rules::{Line, Result, RulesRunner, Step};

/// Why each move was chosen, by the match's number, the player's name and the turn.
type Reasons = BTreeMap<(u64, String, u16), String>;

#[derive(Template)]
#[template(path = "replay.html")]
pub struct ReplayPage<'a> {
    exported: &'a Exported,
    board: &'a Board,
    /// Each seat's name, and its player's.
    seats: [(String, String); 2],
    last_board: String,
    move_list: String,
    /// From the start on.
    frames: Vec<Frame>,
}

/// The match after some steps.
struct Frame {
    /// The cells that the last step changed, each with its value.
    changes: Value,
    name: String,
    status: String,
    /// As HTML, like the counters of A, of B and of nobody.
    news: String,
    counters: [String; 3],
}

impl<'a> ReplayPage<'a> {
    pub fn new(
        exported: &'a Exported,
        line: &Line,
        rules: &mut RulesRunner,
        board: &'a Board,
        reasons: &Reasons,
    ) -> Result<Self> {
        let players = exported.transcript.names.clone().unwrap_or_default();
        let seats = [Seat::A, Seat::B].map(|seat| (rules.seat_name(seat).to_owned(), players[seat as usize].clone()));
        let names = line.record(rules);
        let mut replay = Replay::new(rules, line.clone(), names);
        add_notes(&mut replay, exported, line, rules, reasons)?;

        let mut frames = Vec::new();
        let mut before = Vec::new();
        let mut cells = Vec::new();
        for frame in 0..=replay.steps().len() {
            before = std::mem::replace(&mut cells, replay.cells(rules, frame)?);
            let changes = cells.iter().enumerate().filter(|(cell, value)| before.get(*cell) != Some(value));
            let status = rules.status_text(replay.position(frame)).unwrap_or_default();
            frames.push(Frame {
                changes: json!(Vec::from_iter(changes)),
                name: replay.frame_name(frame),
                status: replay.status_after_news(rules, frame, &status),
                news: replay.news_at(rules, board, frame),
                counters: board.counters(&rules.counters(replay.position(frame))),
            });
        }
        let move_list = replay.move_list(rules, board, replay.steps().len(), "#");
        Ok(Self { exported, board, seats, last_board: board.full(&cells, &before), move_list, frames })
    }

    /// The seats from the top of the page.
    fn far_and_near(&self) -> [usize; 2] {
        [self.board.far_seat(), 1 - self.board.far_seat()]
    }

    /// The notes of A and of B, each after its label.
    fn notes(&self) -> [[(&str, Option<&str>); 3]; 2] {
        [&self.exported.transcript.thoughts_a, &self.exported.transcript.thoughts_b].map(|said| {
            let notes =
                [("Opening", &said.opening), ("Retrospective", &said.retrospective), ("Hypothesis", &said.hypothesis)];
            notes.map(|(label, text)| (label, text.as_deref()))
        })
    }
}

/// Adds what each player said of its moves, and marks the moves that no player chose.
fn add_notes(
    replay: &mut Replay,
    exported: &Exported,
    line: &Line,
    rules: &mut RulesRunner,
    reasons: &Reasons,
) -> Result<()> {
    let transcript = &exported.transcript;
    let players = transcript.names.clone().unwrap_or_default();
    let (number, random_moves) = exported.season.map_or((0, 0), |season| (season.number, season.random_moves));
    let mut choices = 0;
    for (step, turn) in replay.moves_mut().zip(0_u16..) {
        let is_choice = matches!(step.kind, StepKind::Move | StepKind::SecondMove | StepKind::Hidden);
        let tag = transcript.tags.iter().find(|tag| tag.turn == turn).and_then(|tag| tag.text.clone());
        step.notes.extend(tag.map(Note::Tag));
        let Some(seat) = step.seat.filter(|_| is_choice) else { continue };

        // Two moves that are made at once were both asked for at the first one's turn.
        let is_sealed = step.kind == StepKind::SecondMove;
        let asked_at = turn - u16::from(is_sealed);
        // Of those two, the one that is listed second was chosen first, since it had to be sealed.
        let answers_seal = rules.step(&line.positions()[step.turn])? == Step::Both;
        if choices + u32::from(answers_seal) < u32::from(random_moves) + u32::from(is_sealed) {
            step.notes.insert(0, Note::Random);
        }
        choices += 1;
        let reason = reasons.get(&(number, players[seat as usize].clone(), asked_at));
        step.notes.extend(reason.cloned().map(Note::Reasoning));
    }
    Ok(())
}
