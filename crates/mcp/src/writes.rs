//! The tools that send transactions. Each makes one fixed call to a game, and none takes a target address, calldata or
//! a value.

use alloy_primitives::Address;
use serde_json::json;
use turngrid_client::{
    Game, GuardedWrite, Identity, NamedGame, NextStep, Note, PlannedTurn, Result, SeatView, Write, WriteReceipt,
};
use turngrid_domain::{Match, Seat, Status};
use turngrid_rules::Mover;

use crate::{
    answer::{ToolAnswer, ToolResult},
    arguments::{MatchArgs, MoveArgs, OfferArgs, OpeningArgs, ReflectArgs, TurnArgs},
    dealing::{advance, explain_held_secrets},
    presentation::show,
    refusal::Refusal,
    session::Session,
};

pub(crate) fn make_move(
    session: &Session,
    MoveArgs { when: TurnArgs { at, turn }, r#move, tag }: MoveArgs,
) -> ToolResult {
    let venue = session.venue(&at.game)?;
    let game = &venue.game;
    let id = at.match_id;
    let state = game.read_match(id)?;
    let mut rules = game.rules()?;
    if NextStep::of(&state, session.me) != NextStep::Move || !state.awaits_move() {
        return Err(Refusal::NoMoveDue(rules.summary(&state)));
    }
    let mut planned = session.planned_turn(game, &mut rules, &state)?;
    check_unchanged(session, game, planned.state(), turn)?;
    let SeatView { state: Match { position, .. }, hand, .. } = planned.seen();
    let moves = rules.read_turn_holding(position, state.seat_of(session.me), hand.as_ref(), &r#move)?;
    planned.add_all(&mut rules, moves.into_iter().map(|(_, chosen)| chosen))?;
    planned.add_tag(tag.unwrap_or_default());
    // A tag that cannot be published is refused now, while the model can still write another.
    checked_note(session, planned.tag())?;

    if planned.is_ready() {
        return report(session, &at, send_turn(session, game, &planned)?);
    }
    session.keep_planned_turn(game, planned);
    Ok(show(session, venue, &state)?)
}

fn send_turn(session: &Session, game: &Game, planned: &PlannedTurn) -> Result<WriteReceipt> {
    let written = game.write(&session.key, planned.write(checked_note(session, planned.tag())?))?;
    session.forget_planned_turn(game, planned.start().id);
    Ok(written)
}

pub(crate) fn offer_draw(session: &Session, TurnArgs { at, turn }: TurnArgs) -> ToolResult {
    let game = &session.venue(&at.game)?.game;
    let planned = session.planned_turn(game, &mut game.rules()?, &game.read_match(at.match_id)?)?;
    check_unchanged(session, game, planned.state(), turn)?;
    // The offer is made in the position that the model was shown.
    if !planned.moves().is_empty() {
        send_turn(session, game, &planned)?;
    }
    write(session, &at, Write::OfferDraw { id: at.match_id, turn }.on(planned.state()))
}

pub(crate) fn offer(session: &Session, OfferArgs { game, opponent, opening }: OfferArgs) -> ToolResult {
    let venue = session.venue(&game)?;
    let identity = opponent.map(|name| session.identify(&venue.game, &name)).transpose()?;
    let opponent = identity.map_or(Address::ZERO, Identity::account);
    let opening = checked_note(session, opening)?;
    // A client that times out repeats the call, perhaps while the first one is still pending.
    let mut offered = session.offered.lock();
    let last_offer = offered.get(&(venue.game.address, opponent));
    let mut answer = match unplayed_offer(session, &venue.game, opponent, last_offer)? {
        Some(id) => advance_and_show(session, venue, id)?
            .with_advice(&format!("You have offered this already, as match {id}, so nothing was sent.")),
        None => {
            let written = venue.game.write(&session.key, &Write::Offer { opponent, opening })?;
            offered.extend(written.match_id.map(|id| ((venue.game.address, opponent), id)));
            report(session, &MatchArgs { game, match_id: 0 }, written)?
        }
    };
    if let Some(remark) = identity.and_then(Identity::remark) {
        answer = answer.with_advice(&format!("{remark}."));
    }
    Ok(answer)
}

/// The player's open offer to an opponent, or else this session's `last` offer if the player has not yet moved in it.
fn unplayed_offer(session: &Session, game: &Game, opponent: Address, last: Option<&u64>) -> Result<Option<u64>> {
    let live = game.live_matches(session.me)?;
    for state in live.iter().filter(|state| !state.is_expired() && state.creator == session.me) {
        let id = state.id;
        let mine = Mover::Seat(state.seat_of(session.me));
        let is_open_offer =
            state.status == Status::Open && state.player(Seat::B) == opponent && state.rematch_of.is_none();
        if is_open_offer || (last == Some(&id) && game.past_match(id)?.moves.iter().all(|made| made.by != mine)) {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

pub(crate) fn accept(session: &Session, OpeningArgs { at, opening }: OpeningArgs) -> ToolResult {
    let state = session.last_shown(&session.venue(&at.game)?.game, at.match_id);
    let opening = checked_note(session, opening)?;
    write(session, &at, GuardedWrite { write: Write::Accept { id: at.match_id, opening }, state })
}

pub(crate) fn rematch(session: &Session, OpeningArgs { at, opening }: OpeningArgs) -> ToolResult {
    write(session, &at, &Write::Rematch { id: at.match_id, opening: checked_note(session, opening)? })
}

pub(crate) fn reflect(session: &Session, ReflectArgs { at, retrospective, hypothesis }: ReflectArgs) -> ToolResult {
    let retrospective = checked_note(session, Some(retrospective))?;
    let hypothesis = checked_note(session, hypothesis)?;
    write(session, &at, &Write::Conclude { id: at.match_id, retrospective, hypothesis, rematch: None })
}

pub(crate) fn write(session: &Session, at: &MatchArgs, write: impl Into<GuardedWrite>) -> ToolResult {
    report(session, at, session.venue(&at.game)?.game.write(&session.key, write)?)
}

/// Shows the match that a write changed. The write is mined, so no later failure may be reported as a refusal.
fn report(session: &Session, at: &MatchArgs, written: WriteReceipt) -> ToolResult {
    let venue = session.venue(&at.game)?;
    let id = written.match_id.unwrap_or(at.match_id);
    let mut answer = advance_and_show(session, venue, id).unwrap_or_else(|error| {
        ToolAnswer::new(
            json!({ "match_id": id }),
            &format!("It is done, but cannot be shown: {error}. Next: get_match."),
        )
    });
    if let Some(error) = written.unpublished {
        answer = answer.with_advice(&format!("The move is made, but its tag is not published: {error}."));
    }
    if let Some(error) = written.unfinished {
        answer = answer.with_advice(&format!("Only the first part of the turn was played: {error}."));
    }
    answer.data["tx_hash"] = json!(written.mined.hash);
    Ok(answer)
}

/// Fails unless the match is as the model saw it. The turn number is not enough, since a reorganisation can put another
/// position at the same turn.
fn check_unchanged(session: &Session, game: &Game, state: &Match, turn: u16) -> Result<(), Refusal> {
    match session.last_shown(game, state.id) {
        _ if state.total_turns != turn => Err(Refusal::OtherTurn(state.total_turns)),
        Some(shown) if shown.total_turns == turn && shown.position != state.position => Err(Refusal::OtherPosition),
        _ => Ok(()),
    }
}

fn advance_and_show(session: &Session, venue: &NamedGame, id: u64) -> turngrid_agent::Result<ToolAnswer> {
    let dealt = advance(session, venue, venue.game.read_match(id)?)?;
    Ok(explain_held_secrets(show(session, venue, &dealt.state)?, Vec::from_iter(dealt.held_secret)))
}

fn checked_note(session: &Session, text: Option<String>) -> Result<Note> {
    let text = text.unwrap_or_default();
    session.secrets.check(&text)?;
    Note::text(&text)
}
