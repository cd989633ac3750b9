//! A match's page: the replay, and the controls with which its players play.

mod calls;
mod clicks;
mod steps;

use alloy_primitives::{Address, B256, hex};
use askama::Template;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use serde_json::{Value, json};
use turngrid_bindings::{
    IDealer::{DealView, Phase},
    ITurnGame::Status,
};
use turngrid_client::{
    NextStep, PlannedTurn,
    dealing::{SafeWait, UnsafeStep, rounded},
    memory::MatchNotes,
};
use turngrid_domain::{Match, Move, Seat, WaitingFor};
use turngrid_index::store::IndexedMatch;

use self::{
    calls::ButtonCalls,
    clicks::ClickableMove,
    steps::{ReplayStep, planned_steps, steps_of},
};
use super::{
    appearance::Appearance,
    frame::{PageFrame, PageResult, game_page},
    parts::{MatchCard, PlayerLink},
};
use crate::{
    error::ApiError,
    extract::{GatewayState, PathParams, QueryParams},
    games::{GameSnapshot, TurnPreview},
};

#[derive(Template)]
#[template(path = "match.html")]
struct MatchPage {
    frame: PageFrame,
    appearance: Appearance,
    /// The match as it is on chain.
    state: Match,
    /// The moves of this turn that the visitor has chosen. The board, the steps and the choices include them.
    planned: PlannedTurn,
    card: MatchCard,
    calls: ButtonCalls,
    rivalry_page: String,
    rematch_of: Option<u64>,
    rematch: Option<RematchLink>,
    steps: Vec<ReplayStep>,
    /// How many steps the board shows.
    shown: usize,
    /// The board as HTML.
    board: String,
    /// The seat that plays from the top, whose player sees the board rotated.
    top: Option<usize>,
    how_to_play: Option<String>,
    /// The legal moves, if the board shows the latest position.
    choices: Vec<ClickableMove>,
    /// The choices after which the turn goes on. Their buttons send nothing, and show the next choices.
    continuing_moves: Vec<Move>,
    /// Why the board or the moves are missing.
    failure: Option<String>,
    /// The rules' text for the part of the state that the board does not show, such as a score.
    status: Option<String>,
    is_dealt: bool,
    has_hands: bool,
    deal: DealView,
    /// The wait for a safe block that must end before the player to act reveals a secret.
    wait: Option<SafeWait>,
    /// Whether a player must choose a move, and can send it now.
    is_choice_due: bool,
    can_offer_draw: bool,
    draw_offered_by: Option<Address>,
    thoughts: [MatchNotes; 2],
}

/// A rematch that is on offer, or has started.
struct RematchLink {
    id: u64,
    offered_by: Option<Address>,
}

#[derive(Deserialize)]
pub(super) struct ReplayQuery {
    r#move: Option<String>,
    /// The moves that the visitor has chosen, and the turn that they are for. Only the page's script sends these.
    planned: Option<String>,
    at: Option<String>,
}

pub(super) async fn replay(
    State(gateway): GatewayState,
    params: PathParams<(Address, String)>,
    query: QueryParams<ReplayQuery>,
) -> PageResult {
    let Path((address, id)) = params?;
    let Query(query) = query?;
    let id = number_in(&id).ok_or_else(|| ApiError::not_found("This link is incomplete: a match's id is a number."))?;
    gateway.game(address)?.wait_for_match(id).await?;
    game_page(&gateway, address, move |_, frame, game| Ok(MatchPage::new(frame, game, id, &query)?.render()?)).await
}

/// Parses a number in a URL. Trailing punctuation is ignored, since a link that ends a sentence often includes it.
fn number_in(text: &str) -> Option<u64> {
    text.trim_end_matches(|c: char| !c.is_alphanumeric()).parse().ok()
}

impl MatchPage {
    fn new(frame: PageFrame, mut game: GameSnapshot, id: u64, query: &ReplayQuery) -> Result<Self, ApiError> {
        let found = game.require_match(id)?;
        let appearance = Appearance::of(&game.rules);
        let state = found.state(&mut game.rules, game.now)?;
        let deal = found.deal(&mut game.rules)?;
        let played = &found.played;
        let line = played.replay(&mut game.rules).map_err(|error| ApiError::rules_failed(id, error))?;
        let mut steps = steps_of(&line, played, &mut game, &appearance)?;

        let edition = game.game.edition();
        let mut preview = TurnPreview::new(game.game, &state, line);
        // A plan is dropped once its turn has been sent, or the match has ended in another way.
        if query.at == Some(ButtonCalls::on(&preview.planned, edition, deal.phase).turn_key()) {
            preview = preview.after(&mut game.rules, query.planned.as_deref().unwrap_or_default()).unwrap_or(preview);
        }
        let continuing_moves = preview.continuing_moves(&mut game.rules);
        let TurnPreview { planned, line, .. } = preview;
        steps.extend(planned_steps(&planned, &mut game.rules, &appearance));

        let wanted = query.r#move.as_deref().and_then(number_in).map(|shown| shown as usize);
        let positions = line.all_positions();
        let shown = wanted.unwrap_or(usize::MAX).min(steps.len());
        let cells = game.rules.cells(&positions[shown]);
        let before = game.rules.cells(&positions[shown.saturating_sub(1)]);
        let board = cells.map(|cells| appearance.board.full(&cells, before.as_ref().unwrap_or(&cells)));
        let wait = game.safe_wait(played, &state, deal.phase)?;
        let is_choice_due = state.awaits_move() && wait.is_none();
        let choices = match state.waiting_for {
            WaitingFor::Move(seat) if is_choice_due && shown == steps.len() => game
                .rules
                .position_for(line.end(), seat)
                .and_then(|own| clicks::choices(&own, &mut game.rules, &appearance.board)),
            _ => Ok(Vec::new()),
        };
        let failure = board.as_ref().err().or(choices.as_ref().err());
        let failure = failure.map(|error| ApiError::rules_failed(id, error.clone()).problem.message);
        Ok(Self {
            frame,
            calls: ButtonCalls::on(&planned, edition, deal.phase),
            card: game.card(&state)?,
            rivalry_page: game.rivalry_page(state.player_a, state.player(Seat::B)),
            rematch_of: played.rematch_of,
            rematch: RematchLink::of(&found, &game)?,
            board: board.unwrap_or_default(),
            top: game.rules.diagram().style.top.map(|seat| seat as usize),
            how_to_play: game.rules.how_to_play(),
            choices: choices.unwrap_or_default(),
            continuing_moves,
            failure,
            status: game.rules.status_of(&state, &line.up_to(shown)),
            can_offer_draw: game.game.edition().has_extras()
                && !state.is_expired()
                && matches!(deal.phase, Phase::Move | Phase::Seal),
            draw_offered_by: found.draw_offered_by(&mut game.rules, game.now)?,
            is_dealt: game.rules.is_dealt(),
            has_hands: game.rules.has_hands(),
            wait,
            is_choice_due,
            thoughts: [game.thoughts(played, state.player_a)?, game.thoughts(played, state.player(Seat::B))?],
            appearance,
            steps,
            shown,
            state,
            planned,
            deal,
        })
    }

    fn reason_to_wait(&self) -> Option<String> {
        let wait = self.wait?;
        let step = match wait.step {
            UnsafeStep::Opponents => "your opponent's last step",
            UnsafeStep::OwnMove => "your last move",
        };
        Some(format!("Waiting until {step} cannot be undone, which takes about {}.", rounded(wait.estimate.as_secs())))
    }

    fn is_active(&self) -> bool {
        self.state.status == Status::Active
    }

    fn is_settled(&self) -> bool {
        self.state.status == Status::Settled
    }

    fn is_to_move(&self, who: &PlayerLink) -> bool {
        self.state.due_player() == Some(who.address)
    }

    fn next_step(&self, who: &PlayerLink) -> NextStep {
        NextStep::of(&self.state, who.address)
    }

    /// The label of a player's button for a draw, unless it has none.
    fn draw_label(&self, who: &PlayerLink) -> Option<&'static str> {
        match self.draw_offered_by {
            None => self.can_offer_draw.then_some("Offer a draw"),
            Some(offerer) => (offerer != who.address).then_some("Accept the draw"),
        }
    }

    fn draw_offerer(&self) -> Option<&str> {
        self.draw_offered_by.map(|offerer| self.appearance.seats[usize::from(offerer != self.state.player_a)].as_str())
    }

    /// The label of a player's button for a rematch, unless it has none.
    fn rematch_label(&self, who: &PlayerLink) -> Option<&'static str> {
        match &self.rematch {
            None => Some("Offer a rematch"),
            Some(rematch) => rematch.offered_by.filter(|offerer| *offerer != who.address).map(|_| "Accept the rematch"),
        }
    }

    /// What the browser's script needs in order to send a player's secrets.
    fn place_of(&self, who: &PlayerLink) -> Value {
        json!({ "id": self.card.id, "seat": self.state.seat_of(who.address) as u8, "account": who.id() })
    }

    /// The public inputs to a player's hand, once hands are dealt. Only the player's browser has the secret input.
    fn hand_of(&self, who: &PlayerLink) -> Option<Value> {
        let DealView { phase, isSecond, handLinks, word, .. } = self.deal;
        let link = handLinks[self.state.seat_of(who.address) as usize].to_string();
        let is_shown = phase == Phase::Show && isSecond && !self.is_to_move(who);
        let board = self.state.position.board().to_string();
        let state = self.state.position.state().map(hex::encode);
        (self.has_hands && !word.is_zero())
            .then(|| json!({ "board": board, "state": state, "word": word, "link": link, "isShown": is_shown }))
    }

    fn top_player(&self) -> Option<&PlayerLink> {
        self.card.players.get(self.top?)
    }

    /// Whether the player to move also made the last move, as in a multiple capture.
    fn is_mid_turn(&self) -> bool {
        let last_mover = self.steps.last().and_then(|step| step.seat);
        self.state.due_seat().is_some_and(|due| last_mover == Some(due as usize))
    }

    fn has_planned_moves(&self) -> bool {
        !self.planned.moves().is_empty()
    }

    /// Identifies the position in which the choices are made.
    fn choices_key(&self) -> String {
        let state = self.planned.state();
        format!("{}-{}", state.total_turns, state.position.board())
    }

    fn last_shown(&self) -> Option<&ReplayStep> {
        self.steps.get(self.shown.checked_sub(1)?)
    }
}

impl RematchLink {
    fn of(found: &IndexedMatch, game: &GameSnapshot) -> Result<Option<Self>, ApiError> {
        let rematch = found.played.rematch_id.map(|id| game.db.find(id)).transpose()?.flatten();
        Ok(rematch.and_then(|IndexedMatch { id, played, .. }| {
            let stands = played.status == Status::Open && played.deadline(game.clocks) >= Some(game.now);
            (stands || played.has_started()).then_some(Self { id, offered_by: stands.then_some(played.creator) })
        }))
    }
}
