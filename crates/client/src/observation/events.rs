//! What happened in a match, in sentences.

use turngrid_domain::{Seat, Step};
use turngrid_rules::{Line, Mover, Result, RulesRunner, Show};

use super::history::{Actor, TurnName, turn_names};

/// A sentence about one or more turns, or about a show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    /// How many moves came before what it tells.
    pub turn: usize,
    /// The sentence.
    pub text: String,
    /// Whether it is the rules' own `eventText` or `showText`.
    pub is_from_rules: bool,
    /// Whether it is about a show, which is no turn.
    pub is_show: bool,
}

/// A point in a line of play, up to which a player has been told what happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bookmark {
    turns: usize,
    shows: usize,
}

impl Bookmark {
    /// The end of a line.
    pub fn at_end(line: &Line) -> Self {
        Self { turns: line.moves().len(), shows: line.shows().len() }
    }

    /// The point after the last move that a seat chose. A forced move is no choice, since the client plays it unasked.
    ///
    /// # Errors
    ///
    /// Fails if `stepOf` or `seatToMove` fails.
    pub fn after_last_choice(line: &Line, rules: &mut RulesRunner, seat: Seat) -> Result<Self> {
        let positions = line.positions();
        let mut turns = line.moves().len();
        while let Some(position) = turns.checked_sub(1).map(|last| &positions[last]) {
            if rules.mover(position)? == Mover::Seat(seat) && !rules.is_forced(position) {
                break;
            }
            turns -= 1;
        }
        // A sealed move comes after the move that answered it, which its player has not seen either.
        if turns >= 2 && rules.step(&positions[turns - 2])? == Step::Both {
            turns -= 2;
        }
        Ok(Self { turns, shows: line.shows().iter().filter(|show| show.turn < turns).count() })
    }
}

/// Tells a line from a point on. The sentences hold no secret that the line does not have.
///
/// # Errors
///
/// Fails if `stepOf` or `seatToMove` fails.
pub fn narrate(line: &Line, rules: &mut RulesRunner, from: Bookmark) -> Result<Vec<Sentence>> {
    let mut sentences = Vec::new();
    let mut start = from.turns;
    for show in line.shows().iter().skip(from.shows) {
        sentences.extend(tell_turns(line, rules, start..show.turn)?);
        sentences.extend(tell_show(show, rules));
        start = start.max(show.turn);
    }
    sentences.extend(tell_turns(line, rules, start..line.moves().len())?);
    Ok(sentences)
}

fn tell_turns(line: &Line, rules: &mut RulesRunner, turns: std::ops::Range<usize>) -> Result<Vec<Sentence>> {
    let names = turn_names(line, rules, turns.clone())?;
    let told: Vec<_> = turns.zip(names).map(|(turn, name)| (turn, name, line.event_text(rules, turn))).collect();
    let runs = told.chunk_by(|(_, name, text), (_, next_name, next_text)| {
        text.is_none() && next_text.is_none() && name.is_like(next_name)
    });
    let sentences = runs.map(|run| {
        let (turn, _, text) = &run[0];
        let plain = || tell_run(&Vec::from_iter(run.iter().map(|(_, name, _)| name)), rules);
        Sentence {
            turn: *turn,
            is_show: false,
            is_from_rules: text.is_some(),
            text: text.clone().unwrap_or_else(plain),
        }
    });
    Ok(sentences.collect())
}

/// A sentence for turns of one kind, about which the rules say nothing.
fn tell_run(run: &[&TurnName], rules: &RulesRunner) -> String {
    let names: Option<Vec<&str>> = run.iter().map(|turn| turn.name.as_deref()).collect();
    let what = names.map_or_else(|| run[0].actor.count_secrets(run.len()), |names| names.join(" "));
    match run[0].actor {
        Actor::Player(seat) | Actor::Forced(seat) | Actor::Hider(seat) => {
            format!("{} played {what}.", rules.seat_name(seat))
        }
        Actor::DealTo(seat) => format!("{} is dealt {what}.", rules.seat_name(seat)),
        Actor::Chance => format!("Chance gave {what}."),
    }
}

/// Both hands, unless the rules' sentence already names them, and then that sentence.
fn tell_show(show: &Show, rules: &mut RulesRunner) -> Vec<Sentence> {
    let sentence = |text, is_from_rules| Sentence { turn: show.turn, text, is_from_rules, is_show: true };
    let [a, b] = show.names(rules);
    let result = rules.show_text(&show.position, &show.hands);
    let is_named = result.as_ref().is_some_and(|text| text.contains(&a) && text.contains(&b));
    let hands = format!("{} showed {a}, and {} {b}.", rules.seat_name(Seat::A), rules.seat_name(Seat::B));
    let hands = (!is_named).then(|| sentence(hands, false));
    hands.into_iter().chain(result.map(|text| sentence(text, true))).collect()
}
