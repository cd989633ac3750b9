//! Parses the answer of an engine or a model. An ambiguous answer is refused, with a message that is sent back to the
//! player.

mod statement;

use serde_json::Value;
use statement::{Fields, Statement};
use turngrid_client::observation::ObservedMatch;
use turngrid_rules::{Misread, Numbers, TurnTree, read_moves, with_ranges};

use super::{Choice, Decision};

const UNFINISHED: &str = "it ends in the middle of its reasoning";
const NOT_JSON: &str = "it is not the JSON expected: end with one object, and write nothing after it, such as";
/// Where an answer may name its move a second time.
const OTHER_MOVE_FIELDS: [&str; 11] =
    ["answer", "best_move", "cell", "column", "final_move", "move_name", "name", "notation", "san", "square", "uci"];
/// What an `action` may be. A game may have moves with the same names.
const ACTIONS: [&str; 4] = ["move", "resign", "offer_draw", "accept_draw"];
/// The words that answers are made of. They are no secrets, even if a variable such as `SORT_KEY` holds one.
pub const PROTOCOL_WORDS: [&str; 11] = [
    "accept_draw",
    "action",
    "hypothesis",
    "move",
    "offer_draw",
    "opening",
    "reasoning",
    "resign",
    "retrospective",
    "tag",
    "then",
];
/// Only a text up to this length is quoted in an error, since a truncated text could be the start of a secret.
const QUOTE_LIMIT: usize = 16;

/// What is needed to check an answer's moves.
pub struct AnswerContext<'a> {
    pub state: &'a ObservedMatch,
    /// Whether the moves' numbers were shown, beside their names.
    pub knows_numbers: bool,
    /// The player's legal moves, at each point of its turn.
    pub choices: &'a mut dyn TurnTree,
}

/// The answer to a request for a move.
pub fn decision(text: &str, turn: &mut AnswerContext) -> Result<Decision, String> {
    let legal = turn.choices.spellings_after(&[]).map_err(|error| error.to_string())?.unwrap_or_default();
    let state = turn.state;
    let fields = match Statement::ending(text) {
        Statement::Object(fields) => fields,
        Statement::Text(text)
            if is_word(&text) || (!has_fields(&text) && turn.read(vec![text.as_str().into()]).is_ok()) =>
        {
            Fields(vec![("move".into(), text.into())])
        }
        Statement::Text(_) => return Err(format!(r#"{NOT_JSON} {{"move": "MOVE"}}"#)),
        Statement::Unfinished => return Err(UNFINISHED.into()),
    };
    check_for_error(&fields)?;
    let disagree = || "its fields disagree: give one move, or one action".to_owned();
    let wants = |action| wants(&fields, action).ok_or_else(disagree);
    let offers_draw = wants("offer_draw")? | wants("accept_draw")?;
    let later: Vec<Value> = fields.all("then").flat_map(listed).collect();
    let said: Vec<_> = fields.all("move").map(|said| turn.read([listed(said), later.clone()].concat())).collect();

    let has_action = fields.all("action").next().is_some();
    let also_moves = said.iter().any(Result::is_ok);
    let resigns_as_move = !has_action && !also_moves && fields.all("move").any(|said| is(said, "resign"));
    if wants("resign")? || resigns_as_move {
        let is_denied = fields.all("resign").any(|flag| !is(flag, "true"));
        // A schema that has an action requires a move beside it.
        let is_plain = !offers_draw && !is_denied && (has_action || !also_moves);
        return if is_plain { Ok(Decision::Resign) } else { Err(disagree()) };
    }
    if offers_draw && state.draw_offered {
        return Ok(Decision::AcceptDraw);
    }

    if said.iter().any(|other| *other != said[0]) {
        return Err(disagree());
    }
    let moves = said.into_iter().next().ok_or(r#"it has no "move""#)??;
    let moves_as_actions = fields.all("action").filter(|said| !ACTIONS.iter().any(|action| is(said, action)));
    let others = OTHER_MOVE_FIELDS.iter().flat_map(|name| fields.all(name)).chain(moves_as_actions);
    if others.filter_map(|said| legal.find(&spelled(said))).any(|other| other != moves[0]) {
        return Err(disagree());
    }
    let first = Choice { chosen: moves[0], tag: text_of(&fields, "tag") };
    Ok(match &moves[1..] {
        _ if wants("offer_draw")? && state.can_offer_draw => Decision::OfferDraw(first),
        [] => Decision::Move(first),
        rest => Decision::Moves([first].into_iter().chain(rest.iter().copied().map(Choice::from)).collect()),
    })
}

impl AnswerContext<'_> {
    /// At least one move, each legal after those before it. A text may hold several moves.
    fn read(&mut self, said: Vec<Value>) -> Result<Vec<u8>, String> {
        let mut moves = Vec::new();
        for next in said {
            moves = self.read_next(&moves, &next).map_err(|misread| explain(misread, &spelled(&next)))?;
        }
        if moves.is_empty() { Err(r#"it has no "move""#.into()) } else { Ok(moves) }
    }

    /// The moves that are `made`, and then those that a value gives.
    fn read_next(&mut self, made: &[u8], said: &Value) -> Result<Vec<u8>, Misread> {
        let text = spelled(said);
        if !(self.knows_numbers && said.is_number()) {
            let numbers = if self.knows_numbers { Numbers::Accepted } else { Numbers::Refused };
            return read_moves(self.choices, made, &text, numbers);
        }
        // Names may be other numbers. A program that took a number from the list means that number.
        let names = self.choices.spellings_after(made)?.ok_or(Misread::TooManyMoves)?.names;
        if let Some((chosen, _)) = names.iter().find(|(number, _)| number.to_string() == text) {
            return Ok([made, &[*chosen]].concat());
        }
        Err(Misread::Illegal {
            rest: text,
            after: made.len(),
            legal: names.into_iter().map(|(_, name)| name).collect(),
        })
    }
}

fn explain(misread: Misread, text: &str) -> String {
    let quote = |text: &str| if text.len() <= QUOTE_LIMIT { format!("{text:?}") } else { "that".into() };
    match misread {
        Misread::Illegal { rest, after, legal } => {
            let when = if after == 0 { String::new() } else { format!(" after the first {after}") };
            format!("{} is not a legal move{when}: choose from {}", quote(&rest), with_ranges(&legal).join(", "))
        }
        Misread::TooManyMoves => format!("it {misread}"),
        Misread::Ambiguous(_) => format!("{} {misread}", quote(text)),
        Misread::Rules(error) => error.to_string(),
    }
}

/// The answer to a request for texts.
pub fn texts<const N: usize>(text: &str, names: [&str; N], may_be_silent: bool) -> Result<[Option<String>; N], String> {
    let expected = || format!(r#"{NOT_JSON} {{"{}": "TEXT"}}"#, names.join(r#"": "TEXT", ""#));
    let fields = match Statement::ending(text) {
        Statement::Object(fields) => fields,
        Statement::Text(text) if text.is_empty() => Fields(Vec::new()),
        Statement::Text(_) => return Err(expected()),
        Statement::Unfinished => return Err(UNFINISHED.into()),
    };
    check_for_error(&fields)?;
    let found = names.map(|name| text_of(&fields, name));
    let are_texts = names.iter().flat_map(|name| fields.all(name)).all(Value::is_string);
    if are_texts && (may_be_silent || found.iter().any(Option::is_some)) { Ok(found) } else { Err(expected()) }
}

/// The reasoning that an answer gives: in its field, or else before its last line.
pub fn reasoning(text: &str) -> Option<String> {
    let in_field =
        if let Statement::Object(fields) = Statement::ending(text) { text_of(&fields, "reasoning") } else { None };
    in_field.or_else(|| Some(text.trim().rsplit_once('\n').filter(|(before, _)| !before.contains('{'))?.0.to_owned()))
}

/// Whether an answer resigns, or offers or accepts a draw.
pub fn ends_match(text: &str) -> bool {
    match Statement::ending(text) {
        Statement::Object(fields) => {
            let is_wanted = |action: &&str| wants(&fields, action) == Some(true);
            ["resign", "offer_draw", "accept_draw"].iter().any(is_wanted)
                || fields.all("move").any(|said| is(said, "resign"))
        }
        Statement::Text(text) => text.eq_ignore_ascii_case("resign"),
        Statement::Unfinished => false,
    }
}

/// Whether the output so far already ends with a complete answer.
pub fn is_whole(output: &str) -> bool {
    match Statement::ending(output) {
        Statement::Object(_) => true,
        Statement::Text(text) => is_word(&text) && output.ends_with('\n'),
        Statement::Unfinished => false,
    }
}

/// Whether a text ends with a JSON object, which shows by itself that it was not cut off.
pub fn ends_with_object(text: &str) -> bool {
    matches!(Statement::ending(text), Statement::Object(_))
}

/// Whether a text ends inside reasoning that it has opened.
pub fn ends_in_reasoning(text: &str) -> bool {
    matches!(Statement::ending(text), Statement::Unfinished)
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && !text.contains([' ', '{'])
}

/// Chess notation puts a comment in braces, so `e4 {"move": "d4"}` would otherwise be read as `e4`.
fn has_fields(text: &str) -> bool {
    text.split('{').skip(1).any(|inside| inside.trim_start().starts_with(['"', '\'']))
}

fn check_for_error(fields: &Fields) -> Result<(), String> {
    let has_error = fields.all("error").any(|error| *error != false && *error != "");
    if has_error { Err(r#"it has an "error""#.into()) } else { Ok(()) }
}

/// Whether an answer asks for an action, as its `action` or with a flag of that name. Returns `None` if the fields
/// contradict each other.
fn wants(fields: &Fields, action: &str) -> Option<bool> {
    let as_action = fields.all("action").map(|said| is(said, action));
    let votes: Vec<bool> = as_action.chain(fields.all(action).map(|flag| is(flag, "true"))).collect();
    Some(votes.contains(&true)).filter(|is_wanted| !is_wanted || !votes.contains(&false))
}

fn listed(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_else(|| vec![value.clone()])
}

fn is(value: &Value, word: &str) -> bool {
    spelled(value).eq_ignore_ascii_case(word)
}

fn text_of(fields: &Fields, name: &str) -> Option<String> {
    Some(fields.all(name).last()?.as_str()?.to_owned()).filter(|text| !text.trim().is_empty())
}

/// `4`, `4.0` and `" 4"` are all spelled 4.
fn spelled(value: &Value) -> String {
    match (value.as_str(), value.as_f64()) {
        (Some(text), _) => text.trim().to_owned(),
        (_, Some(number)) => number.to_string(),
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod fuzz;
#[cfg(test)]
pub mod tests;
