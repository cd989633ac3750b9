//! Reads what an engine or a model answered. What is not plainly said is refused, in words meant for whoever answered.

mod statement;

use serde_json::Value;
use statement::{Fields, Statement};
use turngrid_client::observation::MatchState;
use turngrid_rules::move_named;

use super::{Choice, Decision};

const UNFINISHED: &str = "it ends in the middle of its reasoning";
const NOT_JSON: &str = "it is not the JSON expected: end with one object, and write nothing after it, such as";
/// Where an answer may name its move a second time.
const OTHER_MOVE_FIELDS: [&str; 12] = [
    "action",
    "answer",
    "best_move",
    "cell",
    "column",
    "final_move",
    "move_name",
    "name",
    "notation",
    "san",
    "square",
    "uci",
];
/// The start of a longer text could be the start of a secret.
const QUOTE_LIMIT: usize = 16;

/// The answer to a request for a move. `knows_numbers` is whether the moves' numbers were shown, beside their names.
pub fn decision(text: &str, position: &MatchState, knows_numbers: bool) -> Result<Decision, String> {
    let by_name = |name: &str| move_named(name, &position.legal_moves, &position.legal_move_names);
    let fields = match Statement::ending(text) {
        Statement::Object(fields) => fields,
        Statement::Text(text) if is_word(&text) || by_name(&text).is_some() => {
            Fields(vec![("move".into(), text.into())])
        }
        Statement::Text(_) => return Err(format!(r#"{NOT_JSON} {{"move": "MOVE"}}"#)),
        Statement::Unfinished => return Err(UNFINISHED.into()),
    };
    check_for_error(&fields)?;
    let legal_move = |value: &Value| {
        let numbered = spelled(value).parse().ok().filter(|number| position.legal_moves.contains(number));
        // Names may be other numbers. A program that took a number from the list means that number.
        match (knows_numbers, value.is_number()) {
            (true, true) => numbered,
            (true, false) => by_name(&spelled(value)).or(numbered),
            (false, _) => by_name(&spelled(value)),
        }
    };
    let disagree = || "its fields disagree: give one move, or one action".to_owned();
    let wants = |action| wants(&fields, action).ok_or_else(disagree);
    let (offers_draw, said_move) = (wants("offer_draw")? | wants("accept_draw")?, fields.all("move").next());
    let chosen = said_move.and_then(legal_move);

    let has_action = fields.all("action").next().is_some();
    let resigns_as_move = chosen.is_none() && !has_action && said_move.is_some_and(|said| is(said, "resign"));
    if wants("resign")? || resigns_as_move {
        // A schema that has an action requires a move beside it.
        let also_moves = !has_action && fields.all("move").any(|said| legal_move(said).is_some());
        let is_denied = fields.all("resign").any(|flag| !is(flag, "true"));
        return if offers_draw || also_moves || is_denied { Err(disagree()) } else { Ok(Decision::Resign) };
    }
    if offers_draw && position.draw_offered {
        return Ok(Decision::AcceptDraw);
    }

    let said_move = spelled(said_move.ok_or(r#"it has no "move""#)?);
    let Some(chosen) = chosen else {
        let quoted = if said_move.len() <= QUOTE_LIMIT { format!("{said_move:?}") } else { "that".into() };
        return Err(format!("{quoted} is not a legal move: choose from {}", position.legal_move_names.join(", ")));
    };
    let mut others =
        OTHER_MOVE_FIELDS.iter().flat_map(|name| fields.all(name)).filter_map(|said| by_name(&spelled(said)));
    if others.any(|other| other != chosen) || fields.all("move").any(|said| legal_move(said) != Some(chosen)) {
        return Err(disagree());
    }
    let choice = Choice { chosen, tag: text_of(&fields, "tag") };
    let offers_draw = wants("offer_draw")? && position.can_offer_draw;
    Ok(if offers_draw { Decision::OfferDraw(choice) } else { Decision::Move(choice) })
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

/// Whether output that may yet go on already ends with a whole answer.
pub fn is_whole(output: &str) -> bool {
    match Statement::ending(output) {
        Statement::Object(_) => true,
        Statement::Text(text) => is_word(&text) && output.ends_with('\n'),
        Statement::Unfinished => false,
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && !text.contains([' ', '{'])
}

fn check_for_error(fields: &Fields) -> Result<(), String> {
    let has_error = fields.all("error").any(|error| *error != false && *error != "");
    if has_error { Err(r#"it has an "error""#.into()) } else { Ok(()) }
}

/// Whether an action is asked for, as the `action` or by a flag of that name. `None` if it is, and is denied too.
fn wants(fields: &Fields, action: &str) -> Option<bool> {
    let as_action = fields.all("action").map(|said| is(said, action));
    let votes: Vec<bool> = as_action.chain(fields.all(action).map(|flag| is(flag, "true"))).collect();
    Some(votes.contains(&true)).filter(|is_wanted| !is_wanted || !votes.contains(&false))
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
pub mod tests;
