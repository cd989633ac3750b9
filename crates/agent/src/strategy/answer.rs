//! Reads answers as language models write them. Where an answer could mean two things, it is refused, not guessed at.
//! A refusal is worded for whoever answered.

use std::collections::BTreeSet;

use serde_json::{Deserializer, Map, Value};
use turngrid_client::observation::MatchState;

use super::{Choice, Decision};

type Object = Map<String, Value>;

/// What comes just before a move in prose, in lower case: anywhere, and at the start of a sentence.
const LABELS: [&str; 4] = ["move:", "answer:", "move is ", "answer is "];
const OPENERS: [&str; 6] = ["i play ", "i will play ", "i'll play ", "i choose ", "i will choose ", "i'll choose "];
const FILLERS: [&str; 7] = ["in", "at", "on", "the", "column", "cell", "square"];
const QUOTE_LIMIT: usize = 16;

/// The answer to a request for a move.
pub fn decision(text: &str, position: &MatchState) -> Result<Decision, String> {
    let (text, objects) = dissect(text);
    if objects.is_empty() {
        let unreadable = r#"it is not the JSON expected, such as {"move": "MOVE"}"#;
        return move_in_prose(text, position).map(|chosen| Decision::Move(chosen.into())).ok_or(unreadable.into());
    }
    let fields = last_with(objects, &["move", "action", "resign", "offer_draw"]).unwrap_or_default();
    let holds = |name: &str, word: &str| fields.get(name).is_some_and(|it| spelled(it).eq_ignore_ascii_case(word));
    let is_set = |name| holds(name, "true") || holds("action", name);
    let chosen = fields.get("move").filter(|value| !value.is_null()).map(spelled);
    if is_set("resign") || holds("move", "resign") {
        return Ok(Decision::Resign);
    }
    if (is_set("offer_draw") || is_set("accept_draw")) && position.draw_offered {
        return Ok(Decision::AcceptDraw);
    }

    let chosen = chosen.ok_or(r#"it has no "move""#)?;
    let by_number = || chosen.parse().ok().filter(|number| position.legal_moves.contains(number));
    let Some(chosen) = named(&chosen, position).or_else(by_number).or_else(|| leading_move(&chosen, position, true))
    else {
        // The start of a long text could be the start of a secret.
        let quoted = if chosen.len() <= QUOTE_LIMIT { format!("{chosen:?}") } else { "that".into() };
        return Err(format!("{quoted} is not a legal move: choose from {}", position.legal_move_names.join(", ")));
    };
    let choice = Choice { chosen, tag: text_of(&fields, "tag") };
    Ok(if is_set("offer_draw") && position.can_offer_draw {
        Decision::OfferDraw(choice)
    } else {
        Decision::Move(choice)
    })
}

/// The answer to a request for texts.
pub fn texts<const N: usize>(text: &str, names: [&str; N], may_be_silent: bool) -> Result<[Option<String>; N], String> {
    let (text, objects) = dissect(text);
    let expected = || format!("it is not the JSON expected, an object with a text under {}", names.join(" and "));
    let is_silent = text.is_empty() || objects.last().is_some_and(|last| last.get("error").is_none_or(Value::is_null));
    let fields = last_with(objects, &names).unwrap_or_default();
    let found = names.map(|name| text_of(&fields, name));
    let has_other_types = names.iter().filter_map(|name| fields.get(*name)).any(|v| !v.is_string() && !v.is_null());
    let is_usable = found.iter().any(Option::is_some) || (may_be_silent && is_silent);
    if is_usable && !has_other_types { Ok(found) } else { Err(expected()) }
}

/// What follows any reasoning, and the JSON objects in it, with their keys in lower case.
fn dissect(text: &str) -> (&str, Vec<Object>) {
    let mut text = text.trim_start_matches('\u{feff}').trim();
    if serde_json::from_str::<Object>(text).is_err() {
        let after_reasoning = text.rsplit("</think>").next().unwrap_or_default().trim();
        // Reasoning that was cut off is no answer, and is no silence either.
        text = if after_reasoning.starts_with("<think>") { "<think>" } else { after_reasoning };
    }
    // Models break lines inside strings, which JSON forbids.
    let flat = text.replace(['\n', '\r', '\t'], " ");
    let (mut rest, mut objects) = (flat.as_str(), Vec::new());
    while let Some(start) = rest.find('{') {
        let mut values = Deserializer::from_str(&rest[start..]).into_iter::<Object>();
        let length = match values.next() {
            Some(Ok(object)) => {
                objects.push(object.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect());
                values.byte_offset()
            }
            // An object within a broken one is not the answer, so the search goes on from where that one broke.
            Some(Err(error)) => error.column().saturating_sub(1).max(1),
            None => 1,
        };
        rest = &rest[rest.ceil_char_boundary(start + length)..];
    }
    (text, objects)
}

/// A model that thinks aloud ends with its answer.
fn last_with(objects: Vec<Object>, names: &[&str]) -> Option<Object> {
    objects.into_iter().rfind(|object| names.iter().any(|name| object.contains_key(*name)))
}

fn text_of(fields: &Object, name: &str) -> Option<String> {
    Some(fields.get(name)?.as_str()?.to_owned()).filter(|text| !text.trim().is_empty())
}

/// `4`, `4.0` and `" 4"` are all spelled 4.
fn spelled(value: &Value) -> String {
    match (value.as_str(), value.as_f64()) {
        (Some(text), _) => text.trim().to_owned(),
        (_, Some(number)) => number.to_string(),
        _ => value.to_string(),
    }
}

fn move_in_prose(text: &str, position: &MatchState) -> Option<u8> {
    let plain = text.replace(['*', '"', '`'], "").replace("':", ":").replace('’', "'");
    let lower = plain.to_ascii_lowercase();
    let starts_sentence = |at: usize| {
        let before = lower[..at].trim_end_matches(' ');
        before.is_empty() || before.ends_with(['.', '!', ':', '\n'])
    };
    let labels = LABELS.iter().flat_map(|label| lower.match_indices(label));
    let openers = OPENERS.iter().flat_map(|opener| lower.match_indices(opener)).filter(|(at, _)| starts_sentence(*at));
    // In broken JSON, a move in an inner object may be one that was only considered.
    let nested = first_inner_object(&lower).unwrap_or(lower.len());
    let read =
        |(at, cue): (usize, &str)| leading_move(&plain[at + cue.len()..], position, false).filter(|_| at < nested);
    let mut meant: BTreeSet<Option<u8>> = labels.chain(openers).map(read).collect();
    if meant.is_empty() {
        return leading_move(&plain, position, true);
    }
    meant.pop_first().filter(|_| meant.is_empty())?
}

fn first_inner_object(text: &str) -> Option<usize> {
    let braces: Vec<(usize, &str)> = text.match_indices(['{', '}']).collect();
    braces.windows(2).find(|pair| pair[0].1 == "{" && pair[1].1 == "{").map(|pair| pair[1].0)
}

/// The move that a text begins with, after words such as "column". With `alone`, nothing may follow it.
fn leading_move(text: &str, position: &MatchState, alone: bool) -> Option<u8> {
    let words = text.split_whitespace().map(|word| word.trim_matches(|c| "'.,;:!()[]{}".contains(c)));
    let mut words = words.filter(|word| !word.is_empty()).skip_while(|word| FILLERS.contains(&&*word.to_lowercase()));
    let chosen = named(words.next()?, position)?;
    words.next().is_none_or(|next| !alone && next != "or").then_some(chosen)
}

/// The move with a name, in other letter case too if only one fits.
fn named(name: &str, position: &MatchState) -> Option<u8> {
    let moves = || position.legal_move_names.iter().zip(&position.legal_moves);
    let mut alike = moves().filter(|(known, _)| known.eq_ignore_ascii_case(name));
    let only_alike = || alike.next().filter(|_| alike.next().is_none());
    moves().find(|(known, _)| *known == name).or_else(only_alike).map(|(_, chosen)| *chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn position(names: [&str; 3], draw_offered: bool) -> MatchState {
        MatchState {
            match_id: 1,
            turn: 0,
            summary: String::new(),
            board: Vec::new(),
            board_text: String::new(),
            legal_moves: vec![3, 4, 5],
            legal_move_names: names.map(String::from).into(),
            moves: Vec::new(),
            history: Vec::new(),
            time_left_s: 60,
            can_offer_draw: true,
            draw_offered,
            winner: None,
            reason: "None",
        }
    }

    #[test]
    fn a_move_is_read_however_a_model_wraps_it() {
        for text in [
            "\u{feff}{\"move\": 4}\r\n",
            "```json\n{\n  \"move\": 4\n}\n```",
            "Not {\"move\": 3}, which loses {badly}. So: {\"Move\": \"4\"} Good luck!",
            "<think>{\"move\": 3}? I play 5.</think>\n4",
            r#"{"move": 4.0, "tag": {"why": 7}, "resign": false}"#,
            r#"{"move": "column 4", "tag": " "}"#,
            "\"4\"",
            "**4**.",
            "{'move': 4, 'tag': None,}",
            "{move: 4}",
            r#"{{"move": 4}}"#,
            r#"{"move": 4, "notes": {},}"#,
            "Column 3 is full.\n**Move:** 4",
            "If I play 3, X wins. I’ll play in column 4, to block.",
        ] {
            assert_eq!(decision(text, &position(["3", "4", "5"], false)), Ok(Decision::Move(4.into())), "{text}");
        }
        for text in [r#"{"move": "E2E4"}"#, r#"{"move": 4}"#, "My move is e2e4."] {
            let chess = position(["d2d4", "e2e4", "g1f3"], false);
            assert_eq!(decision(text, &chess), Ok(Decision::Move(4.into())), "{text}");
        }
    }

    #[test]
    fn what_might_mean_something_else_is_refused() {
        for text in [
            "",
            "Error 4: the API is down",
            "4 is taken",
            "I cannot play 4.",
            "I play 3. No, wait. I play 4.",
            "Move: 3 or 4",
            "Move: 4\nNo! Move: 9",
            "<think>Perhaps {\"move\": 4}",
            r#"{"move": 4.5}"#,
            r#"{"move": 260}"#,
            r#"{"move": [3, 4]}"#,
            r#"{"offer_draw": true}"#,
            r#"{"rejected": {"move": 3}, "move": 4,}"#,
            r#"{"options": [{"move": 3}, {"move": 5}], "why": "é"#,
            r#"{"rejected": {"move": 3}, "why": "It lo"#,
            r#"{"memory": {"move": 4, "note": "Move: 4"}}"#,
            &"{\"a\":".repeat(2000),
        ] {
            assert!(decision(text, &position(["3", "4", "5"], false)).is_err(), "{text}");
        }
        let refusal = decision(r#"{"move": 9}"#, &position(["3", "4", "5"], false));
        assert_eq!(refusal, Err("\"9\" is not a legal move: choose from 3, 4, 5".into()));
    }

    #[test]
    fn an_offer_of_a_draw_accepts_one_that_stands() {
        let read = |text, draw_offered| decision(text, &position(["3", "4", "5"], draw_offered)).unwrap();
        assert_eq!(read(r#"{"move": 4, "offer_draw": true}"#, false), Decision::OfferDraw(4.into()));
        assert_eq!(read(r#"{"move": 4, "offer_draw": true}"#, true), Decision::AcceptDraw);
        assert_eq!(read(r#"{"move": 4}"#, true), Decision::Move(4.into()));
        assert_eq!(read(r#"{"action": "accept_draw"}"#, true), Decision::AcceptDraw);
        assert_eq!(read(r#"{"action": "accept_draw", "move": 4}"#, false), Decision::Move(4.into()));
        assert_eq!(read(r#"{"resign": true}"#, false), Decision::Resign);
    }

    #[test]
    fn silence_is_told_from_a_failure() {
        let read = |text, may_be_silent| texts(text, ["opening"], may_be_silent);
        assert_eq!(read("Sure!\n{\"opening\": \"Two\nlines\"}", false), Ok([Some("Two lines".into())]));
        assert_eq!(read(r#"{"opening": "</think>\n"}"#, false), Ok([Some("</think>\n".into())]));
        for silent in ["", "{}", r#"{"move": 4}"#, r#"{"opening": null}"#] {
            assert_eq!((read(silent, true), read(silent, false).is_err()), (Ok([None]), true), "{silent}");
        }
        for failed in [
            "Rate limited",
            r#"{"error": "rate limited"}"#,
            r#"{"opening": ["a"]}"#,
            r#"{"opening": "a", "notes": {},}"#,
            "<think>Hm",
        ] {
            assert!(read(failed, true).is_err(), "{failed}");
        }
    }
}
