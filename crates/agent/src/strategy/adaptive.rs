//! The `adaptive` strategy looks two turns ahead, and otherwise relies on its memory. That memory is the hypothesis
//! that it stored in the contract or, in a dealt game, the pair's past matches.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Reason;
use turngrid_client::{observation::seat_letter, reason_name};
use turngrid_domain::{Match, Turn};
use turngrid_rules::{Line, Position, RulesRunner};

use super::{
    Choice, Context, Reflection, Strategy, TACTICAL_DEPTH, best_moves,
    book::{Book, Lesson},
    habits, hidden, pick,
};
use crate::Result;

pub struct Adaptive {
    /// If this is false, the strategy is `forgetful`, the control for measuring the value of memory.
    pub remembers: bool,
    pub rng: ChaCha8Rng,
}

impl Adaptive {
    /// A dealt game has no opening book, since dice and hands keep a line of play from being repeated.
    fn keeps_book(&self, context: &Context) -> bool {
        self.remembers && !context.rules.is_dealt()
    }

    fn book(&self, context: &Context) -> Result<Book> {
        if !self.keeps_book(context) || context.opponent.is_zero() {
            return Ok(Book::default());
        }
        Ok(Book::parse(&context.hypothesis()?.unwrap_or_default()))
    }
}

fn teaches(state: &Match) -> bool {
    matches!(state.reason, Reason::Win | Reason::Draw)
}

fn lesson_of(context: &Context, state: &Match) -> Result<Lesson> {
    let moves = context.game.past_match(state.id)?.line();
    Ok(Lesson { seat: state.seat_of(context.me), won: state.winner == Some(context.me), moves })
}

impl Strategy for Adaptive {
    fn choose(&mut self, context: &mut Context, turn: &Turn) -> Result<Choice> {
        if context.rules.is_audited() {
            return hidden::best_answer(context, &turn.state, self.remembers, self.rng.random()).map(Choice::from);
        }
        if context.rules.is_dealt() {
            return habits::best_answer(context, &turn.state, self.remembers, &mut self.rng).map(Choice::from);
        }
        let sound = best_moves(context.rules, &turn.state, TACTICAL_DEPTH, context.budget)?;
        let mut failed = Vec::new();
        for line in self.book(context)?.0.iter().filter(|line| line.seat == context.seat) {
            match move_at(context.rules, line, &turn.state.position).filter(|chosen| sound.contains(chosen)) {
                Some(chosen) if line.won => return Ok(chosen.into()),
                chosen => failed.extend(chosen),
            }
        }
        let untried: Vec<u8> = sound.iter().copied().filter(|chosen| !failed.contains(chosen)).collect();
        if failed.is_empty() || untried.is_empty() {
            return pick(&sound, &mut self.rng).map(Choice::from);
        }
        Ok(Choice { chosen: pick(&untried, &mut self.rng)?, tag: Some("Leaving a line that failed before.".into()) })
    }

    fn opening(&mut self, context: &mut Context) -> Result<Option<String>> {
        let has_won = self.book(context)?.0.iter().any(|line| line.won && line.seat == context.seat);
        let plan = if has_won { "Replay the line that won from this seat." } else { "Probe for a line that wins." };
        Ok(self.keeps_book(context).then(|| plan.into()))
    }

    fn reflect(&mut self, context: &mut Context, state: &Match) -> Result<Reflection> {
        if self.remembers && context.rules.is_audited() {
            return hidden::reflect(context);
        }
        if !self.keeps_book(context) {
            return Ok(Reflection::default());
        }
        let seat = seat_letter(context.seat);
        let won = state.winner == Some(context.me);
        let turns = state.total_turns;
        let result = if won {
            "Won"
        } else if state.winner.is_none() {
            "Drew"
        } else {
            "Lost"
        };
        if !teaches(state) {
            let reason = reason_name(state.reason);
            let retrospective = format!("{result} by {reason} as {seat}, which says nothing about lines.");
            return Ok(Reflection { retrospective: Some(retrospective), hypothesis: None });
        }
        let mut book = self.book(context)?;
        book.add(lesson_of(context, state)?);
        let lesson = if won { "I will play this line again" } else { "I will leave this line at the first chance" };
        let retrospective = format!("{result} as {seat} in {turns} turns. {lesson}.");
        Ok(Reflection { retrospective: Some(retrospective), hypothesis: Some(book.to_string()) })
    }
}

/// The move that a line made in a position, if it got there.
fn move_at(rules: &mut RulesRunner, lesson: &Lesson, position: &Position) -> Option<u8> {
    let line = Line::replay(rules, lesson.moves.iter().copied()).ok()?;
    line.steps().find(|(before, _)| *before == position).map(|(_, chosen)| chosen)
}
