//! The steps that need no decision, which commands send before and after a player's own action.

use anyhow::Result;
use turngrid_client::{
    DealOutcome, Game, Key, SeatView,
    chain::Mined,
    dealing::is_resignation,
    observation::{Bookmark, narrate},
};
use turngrid_domain::{Phase, Status, WaitingFor};

use super::receipt::CommandReceipt;
use crate::{output::Output, position_text};

/// Said when `Game::deal` has resigned for the player.
pub const RESIGNED_AFTER_CHEAT: &str =
    "The opponent's messages leave you no possible step, so you have resigned. A cheat loses at the closing audit.";

/// Sends the steps that are due in a match, adds them to `sent`, and says if one has to wait. Returns the choice that
/// follows, if any.
pub fn send(game: &Game, key: &Key, id: u64, sent: &mut Vec<(Phase, Mined)>, out: &Output) -> Result<Option<SeatView>> {
    loop {
        let earlier = sent.len();
        let due = game.deal(key, &game.read_match(id)?, &mut |phase, mined| sent.push((phase, mined)))?;
        if sent[earlier..].iter().any(|(phase, _)| *phase == Phase::Commit) {
            game.dealing_warnings(key)?.iter().for_each(|warning| out.notice(format!("warning: {warning}")));
        }
        if sent[earlier..].iter().any(|(_, mined)| is_resignation(mined)) {
            out.notice(RESIGNED_AFTER_CHEAT);
        }
        match due {
            DealOutcome::Choice(seen) => return Ok(Some(*seen)),
            DealOutcome::NotYetSafe(wait) => {
                out.notice(format!("warning: {wait}: run `play`, `tick` or `move {id}` to send it"));
                return Ok(None);
            }
            // A long audit takes more calls than one `deal` sends.
            DealOutcome::Nothing if sent[earlier..].last().is_some_and(|(phase, _)| *phase == Phase::Audit) => {}
            DealOutcome::Nothing => return Ok(None),
        }
    }
}

/// Adds the steps that follow an action to its receipt. The action is mined, so a failure is reported beside it.
pub fn follow(game: &Game, key: &Key, id: u64, mut receipt: CommandReceipt, out: &Output) -> CommandReceipt {
    if let Err(error) = send(game, key, id, &mut receipt.steps, out) {
        let unsent =
            format!("that is done, but the secret that follows it is not sent: run `play`, `tick` or `move {id}`");
        receipt.failure = Some(error.context(unsent));
    } else if game.is_audited() {
        receipt.position = describe_match(game, key, id).ok();
    }
    receipt
}

/// What has happened since the key's player last chose a move, the match as that player sees it, and what happens next.
pub fn describe_match(game: &Game, key: &Key, id: u64) -> Result<String> {
    let me = game.chain.actor(key.address())?;
    let mut rules = game.rules()?;
    let SeatView { state, hand, line } = game.seat_view(key, &mut rules, id)?;
    let (played, public_line) = game.replayed_match(&mut rules, id)?;
    let line = line.unwrap_or(public_line);
    let seat = state.seat_of(me);
    let since = Bookmark::after_last_choice(&line, &mut rules, seat)?;
    let mut lines: Vec<_> = narrate(&line, &mut rules, since)?.into_iter().map(|sentence| sentence.text).collect();
    lines.extend(position_text::closing_hands(&mut rules, &line));
    lines.push(position_text::describe_end(&mut rules, &line, hand.as_ref().map(|hand| (seat, hand)))?);

    let is_ending = state.status == Status::Active && played.ending().is_some();
    let next = match state.waiting_for {
        _ if is_ending => {
            format!("Play is over, but the closing audit needs both players' keys. Run `move {id}` until it is settled")
        }
        WaitingFor::Secret(due) if due != seat => {
            format!("Waiting for {}. Then run `move {id}` to send your part", rules.seat_name(due))
        }
        _ => rules.summary(&state),
    };
    Ok(format!("{}\n{next}.", lines.join("\n")))
}
