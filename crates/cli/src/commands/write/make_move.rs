//! The `move` command, which also sends the secrets around a move.

use anyhow::{Context, Result, anyhow, bail, ensure};
use turngrid_client::{Game, Key, SeatView, Write as Action, chain::Mined};
use turngrid_domain::{Match, Phase, Status};
use turngrid_rules::Misread;

use super::{arguments::MoveArgs, due_steps, receipt::CommandReceipt};
use crate::output::{Output, Usage};

/// Makes a move. In a game with dice or secrets, it also sends any step that is due before or after the move, and with
/// no move it sends only those.
pub fn make_move(
    game: &Game,
    key: &Key,
    MoveArgs { id, chosen, turn, tag }: MoveArgs,
    out: &Output,
) -> Result<CommandReceipt> {
    let state = game.read_match(id)?;
    let Some(chosen) = chosen else { return send_steps_alone(game, key, &state, out) };
    let tag = tag.unwrap_or_default();
    // `00` is not move 0, but may be meant as a castling.
    let number = chosen.trim().parse::<u8>().ok().filter(|number| number.to_string() == chosen.trim());
    if let (false, Some(chosen)) = (game.is_dealt(), number) {
        // The contract checks a move that is given by number.
        let numbered = Action::Move { id, chosen, turn: turn.unwrap_or(state.total_turns), tag };
        return Ok(game.write(key, numbered.on(&state))?.into());
    }
    // A move's name is valid for one position only, and revealing a secret may change the position.
    if game.is_dealt() && state.status == Status::Active && !state.awaits_move() {
        due_steps::send(game, key, id, &mut Vec::new(), out)?;
        bail!("match {id} had no move due. Any secret that was due and safe is sent: look at it again with `show`");
    }
    let seat = state.due_seat().with_context(|| format!("match {id} is not being played"))?;
    ensure!(turn.is_none_or(|turn| turn == state.total_turns), "match {id} is at turn {}", state.total_turns);

    let mut forced = Vec::new();
    let SeatView { state, hand, .. } = match game.is_audited() {
        true => view_for_move(game, key, &state, &chosen, &mut forced, out)?,
        false => SeatView::public(state),
    };
    let moves = game.rules()?.read_turn_holding(&state.position, seat, hand.as_ref(), &chosen);
    let moves = moves.map_err(|misread| match misread {
        Misread::Rules(error) => error.into(),
        other => anyhow!("{chosen:?} {other}"),
    })?;
    let written = game.write_turn(key, &state, &moves, tag)?;
    let has_steps = game.is_dealt() && written.unfinished.is_none();
    let receipt = CommandReceipt::from(written).after(forced);
    Ok(if has_steps { due_steps::follow(game, key, id, receipt, out) } else { receipt })
}

fn send_steps_alone(game: &Game, key: &Key, state: &Match, out: &Output) -> Result<CommandReceipt> {
    if !game.is_dealt() {
        return Err(Usage::of("name a move: this game has no dice, cards or other secrets to send"));
    }
    let me = game.chain.actor(key.address())?;
    ensure!(state.has_player(me), "{me} does not play in match {}", state.id);
    let mut receipt = CommandReceipt::without_action(state.id);
    let sent = due_steps::send(game, key, state.id, &mut receipt.steps, out);
    match sent.and_then(|_| due_steps::describe_match(game, key, state.id)) {
        Ok(position) => receipt.position = Some(position),
        Err(error) if receipt.steps.is_empty() => return Err(error),
        Err(error) => receipt.failure = Some(error),
    }
    Ok(receipt)
}

/// The player's view of the position that `text` is meant for. Unless `text` is the forced move that is due, such as
/// the answer to a shot, that move is played first and added to `forced`.
fn view_for_move(
    game: &Game,
    key: &Key,
    state: &Match,
    text: &str,
    forced: &mut Vec<(Phase, Mined)>,
    out: &Output,
) -> Result<SeatView> {
    let id = state.id;
    let me = game.chain.actor(key.address())?;
    let mut rules = game.rules()?;
    ensure!(state.due_player() == Some(me), "it is not your move in match {id}: {}", rules.summary(state));
    let seen = game.seat_view(key, &mut rules, id)?;
    ensure!(seen.state.position == state.position, "match {id} has changed: look at it again with `show`");
    // A hand that has an impossible card is no hand, and the step that is then due is a resignation.
    let is_named = seen.hand.is_some() && rules.read_turn(&state.position, state.seat_of(me), text).is_ok();
    if is_named || (seen.hand.is_some() && !rules.is_forced(&state.position)) {
        return Ok(seen);
    }

    let choice = due_steps::send(game, key, id, forced, out)?;
    let has_seen_position = forced.iter().all(|(phase, _)| matches!(phase, Phase::Move | Phase::Hide));
    choice.filter(|_| has_seen_position).with_context(|| {
        format!("match {id} had a step due first, and {text:?} is not played: look at the match again with `show`")
    })
}
