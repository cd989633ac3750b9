//! Replays an exported match, and trusts nothing that the export says.

use std::collections::HashSet;

use alloy_primitives::U256;
use turngrid_domain::{Hand, Move, Outcome, Seat, Step};
use turngrid_rules::{Line, RulesRunner};

use crate::MatchJson;

/// Every move must be listed where it is made, and nothing may follow the end. A round whose hands were revealed must
/// pass the audit's checks of the moves, and any other must not list a secret.
pub(crate) fn replay_strictly(exported: &MatchJson, rules: &mut RulesRunner) -> Result<(Line, Outcome), String> {
    let mut line = Line::start(rules);
    let mut outcome = Outcome::Ongoing;
    let mut moves = exported.moves.as_ref().ok_or("it has no moves")?.iter();
    let mut shows = exported.hands.iter();
    while moves.len() + shows.len() > 0 {
        let number = line.moves().len() + 1;
        let failed = |error: turngrid_rules::Error| format!("at move {number}, {error}");
        if outcome != Outcome::Ongoing || number > rules.turn_limit() + 1 {
            return Err(format!("move {number} comes after its end"));
        }
        let step = rules.step(line.end()).map_err(failed)?;
        if step == Step::Show {
            let words = shows.next().ok_or(format!("the hands before move {number} are missing"))?;
            let hands = revealed_hands(&line, words, rules)?;
            outcome = line.show(rules, hands).map_err(failed)?;
            continue;
        }
        let words = shows.as_slice().first().or(exported.closing_hands.as_ref());
        let is_secret = matches!(step, Step::Hide | Step::Deal) && words.is_none();
        let played = match moves.next() {
            Some(None) if is_secret => line.play(rules, 0),
            Some(Some(chosen)) if !is_secret && is_allowed(&line, step, *chosen, words, rules).map_err(failed)? => {
                line.play_openly(rules, *chosen)
            }
            _ => return Err(format!("move {number} is not legal")),
        };
        outcome = played.map_err(failed)?;
    }
    if let Some(words) = &exported.closing_hands {
        if !rules.is_audited() {
            return Err("it has closing hands, but its game has no audit".into());
        }
        let hands = revealed_hands(&line, words, rules)?;
        line.close(hands);
    }
    Ok((line, outcome))
}

/// `words` are the random words of the round's hands, if those were revealed.
fn is_allowed(
    line: &Line,
    step: Step,
    chosen: Move,
    words: Option<&[U256; 2]>,
    rules: &mut RulesRunner,
) -> turngrid_rules::Result<bool> {
    if step == Step::Deal {
        return Ok(chosen < rules.deck_size());
    }
    let (seat, legal) = rules.turn(line.end())?;
    let is_audited_choice = rules.is_audited() && matches!(step, Step::Move | Step::Both | Step::Hide);
    let hand = words.filter(|_| is_audited_choice).and_then(|words| line.hand(seat, words[seat as usize]));
    // If `movesFor` fails, so did the audit, and nobody is to blame.
    let for_hand = hand.and_then(|hand| rules.moves_for(line.end(), &hand).ok());
    Ok(legal.contains(&chosen) && for_hand.is_none_or(|allowed| allowed.contains(&chosen)))
}

/// The hands at the end of a line, in whose last round no card may have come twice.
fn revealed_hands(line: &Line, words: &[U256; 2], rules: &mut RulesRunner) -> Result<[Hand; 2], String> {
    let number = line.moves().len() + 1;
    let drawn = line.cards_drawn(rules).map_err(|error| format!("before move {number}, {error}"))?;
    if HashSet::<_>::from_iter(&drawn).len() < drawn.len() {
        return Err(format!("a card is dealt twice before move {number}"));
    }
    let hands = line.hand(Seat::A, words[0]).zip(line.hand(Seat::B, words[1]));
    hands.map(<[Hand; 2]>::from).ok_or(format!("the hands before move {number} are not all listed"))
}
