//! A match's page: the board, the players, the latest news, the replay, and the controls with which its players play.
//!
//! The page is the same for everyone, and holds no secret. Its scripts show each visitor its own part, and add the
//! visitor's secret pieces in the browser.

mod calls;
mod choices;
mod clicks;
mod plan;
mod prompt;
mod seat;

use std::sync::Arc;

use alloy_primitives::{Address, B256};
use askama::Template;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use turngrid_bindings::{IDealer::Phase, ITurnGame::Status};
use turngrid_client::{NextStep, dealing::SafeWait, history::PastMatch, memory::MatchNotes};
use turngrid_domain::{
    Match, Seat, WaitingFor,
    dealing::{DealState, Ending},
};
use turngrid_html::{Board, Note, Replay, StepKind};
use turngrid_index::store::IndexedMatch;
use turngrid_rules::{Line, RulesRunner};

use self::{calls::ButtonCalls, choices::Choices, plan::Plan};
use super::{
    frame::{PageFrame, PageResult, game_page},
    parts::MatchCard,
};
use crate::{
    error::ApiError,
    extract::{GatewayState, PathParams, QueryParams},
    games::GameSnapshot,
};

const SEATS: [Seat; 2] = [Seat::A, Seat::B];

#[derive(Template)]
#[template(path = "match.html")]
struct MatchPage {
    frame: PageFrame,
    /// The match as it is on chain.
    state: Match,
    card: MatchCard,
    board: Arc<Board>,
    replay: Replay,
    /// How many steps the board shows.
    shown: usize,
    drawn: DrawnFrame,
    /// The moves of this turn that the visitor has chosen. The board, the steps and the choices include them.
    plan: Plan,
    /// The legal moves, if one is due and the board shows the present.
    choices: Choices,
    /// The moves that a seal could hold, while it waits to be opened.
    sealable: Choices,
    calls: ButtonCalls,
    /// Why the board or the moves are missing.
    failure: Option<String>,
    dealing: Option<Dealing>,
    /// The seconds that a player has for each step.
    turn_timeout: u64,
    can_offer_draw: bool,
    draw_offered_by: Option<Address>,
    rivalry_page: String,
    rematch: Option<RematchLink>,
    /// One sentence on what the game is.
    purpose: String,
    how_to_play: Option<String>,
    thoughts: [MatchNotes; 2],
}

/// The parts of the page that depend on the frame that is shown. All but `status` are HTML.
struct DrawnFrame {
    board: String,
    /// A's, B's and nobody's.
    counters: [String; 3],
    /// The rules' text for the part of the state that the board does not show.
    status: Option<String>,
    /// For A, for B and for a spectator.
    news: [String; 3],
    move_list: String,
}

/// Where a match with dice or secrets stands.
struct Dealing {
    deal: DealState,
    has_hands: bool,
    is_audited: bool,
    /// Whether the move that is due leaves no choice, so that the player's browser sends it.
    is_forced: bool,
    /// The wait for a safe block that must end before the player to act reveals a secret.
    wait: Option<SafeWait>,
    /// The result that a closing audit was started for.
    ending: Option<Ending>,
    /// Whether every step has passed an audit.
    has_passed_audit: bool,
}

/// A rematch that is on offer, or has started.
struct RematchLink {
    id: u64,
    offered_by: Option<Address>,
}

#[derive(Deserialize)]
pub(super) struct ReplayQuery {
    r#move: Option<String>,
    /// The open moves that the visitor has chosen. Only the page's script sends this and the next two.
    planned: Option<String>,
    /// How many hidden moves the visitor has chosen. The moves themselves stay in the browser.
    hidden: Option<String>,
    /// The turn that those moves are for.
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
    game_page(&gateway, address, move |gateway, frame, game| {
        let purpose = gateway.apps.get(address).map(|app| app.manifest.fields.purpose.clone()).unwrap_or_default();
        Ok(MatchPage::new(frame, game, id, &query, purpose)?.render()?)
    })
    .await
}

/// Parses a number in a URL. Trailing punctuation is ignored, since a link that ends a sentence often includes it.
fn number_in(text: &str) -> Option<u64> {
    text.trim_end_matches(|c: char| !c.is_alphanumeric()).parse().ok()
}

impl MatchPage {
    fn new(
        frame: PageFrame,
        mut game: GameSnapshot,
        id: u64,
        query: &ReplayQuery,
        purpose: String,
    ) -> Result<Self, ApiError> {
        let found = game.require_match(id)?;
        let played = &found.played;
        let state = found.state(&mut game.rules, game.now)?;
        let line = game.line_of(&found)?;
        let dealing = Dealing::of(&found, &state, &line, &mut game)?;
        let phase = dealing.as_ref().map_or(Phase::Move, |dealing| dealing.deal.phase());
        let (plan, line) = Plan::of(query, &mut game, &state, phase, line);
        let replay = replay_of(line, played, &mut game)?;
        let last = replay.steps().len();
        let shown = query.r#move.as_deref().and_then(number_in).map_or(last, |wanted| last.min(wanted as usize));

        let rules = &mut game.rules;
        let board = game.board.clone();
        let mut drawn = DrawnFrame::of(rules, &board, &replay, &state, shown);
        if plan.hidden > 0 {
            drawn.status = rules.status_text(&plan.position).filter(|_| !plan.is_complete);
        }
        let is_held_up = dealing.as_ref().is_some_and(|dealing| dealing.wait.is_some() || dealing.is_forced);
        let choices = match state.waiting_for {
            WaitingFor::Move(seat) if shown == last && !is_held_up && !plan.is_complete => {
                Choices::of(rules, &board, &plan.position, seat)
            }
            _ => Ok(Choices::default()),
        };
        let sealable = seat::sealer(&state, phase).map(|seat| Choices::of(rules, &board, &state.position, seat));
        let failure = rules.cells(replay.position(shown)).err().or(choices.as_ref().err().cloned());

        let edition = game.game.edition();
        let is_ending = played.ending().is_some();
        Ok(Self {
            frame,
            card: game.card(&state)?,
            choices: choices.unwrap_or_default(),
            sealable: sealable.and_then(Result::ok).unwrap_or_default(),
            calls: ButtonCalls::on(&state, &plan.moves, edition, phase),
            failure: failure.map(|error| ApiError::rules_failed(id, error).problem.message),
            turn_timeout: game.clocks.turn,
            can_offer_draw: edition.has_extras()
                && !state.is_expired()
                && !is_ending
                && matches!(phase, Phase::Move | Phase::Seal | Phase::Hide),
            draw_offered_by: found.draw_offered_by(&mut game.rules, game.now)?,
            rivalry_page: game.rivalry_page(state.player_a, state.player(Seat::B)),
            rematch: RematchLink::of(&found, &game)?,
            how_to_play: game.rules.how_to_play(),
            thoughts: [game.notes_of(played, state.player_a)?, game.notes_of(played, state.player(Seat::B))?],
            purpose,
            state,
            board,
            replay,
            shown,
            drawn,
            plan,
            dealing,
        })
    }

    fn is_active(&self) -> bool {
        self.state.status == Status::Active
    }

    fn is_settled(&self) -> bool {
        self.state.status == Status::Settled
    }

    fn is_offered(&self) -> bool {
        self.state.waiting_for == WaitingFor::Acceptance
    }

    fn shows_the_present(&self) -> bool {
        self.shown == self.replay.steps().len()
    }

    fn phase(&self) -> Phase {
        self.dealing.as_ref().map_or(Phase::Move, |dealing| dealing.deal.phase())
    }

    fn is_audited(&self) -> bool {
        self.dealing.as_ref().is_some_and(|dealing| dealing.is_audited)
    }

    fn has_hands(&self) -> bool {
        self.dealing.as_ref().is_some_and(|dealing| dealing.has_hands)
    }

    /// The result that stands if the closing audit, which is under way, finds no fault.
    fn ending(&self) -> Option<Ending> {
        self.dealing.as_ref()?.ending.filter(|_| self.is_active())
    }

    /// The seats from the top of the page, before it is flipped for the visitor.
    fn far_and_near(&self) -> [usize; 2] {
        [self.board.far_seat(), 1 - self.board.far_seat()]
    }

    /// What the clock of a player who is not due shows, since each step has the same time.
    fn full_clock(&self) -> String {
        let seconds = self.turn_timeout;
        format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    }

    /// Identifies the position in which the choices are made, and the seat, since two may choose in one position.
    fn choices_key(&self) -> String {
        let turn = self.replay.line().moves().len() + self.plan.hidden;
        let seat = self.state.due_seat().map_or(0, |seat| seat as u8);
        format!("{turn}-{seat}-{}", self.plan.position.board())
    }
}

/// The replay of a line that may end with planned moves.
fn replay_of(line: Line, played: &PastMatch, game: &mut GameSnapshot) -> Result<Replay, ApiError> {
    let names = line.names(&mut game.rules);
    let mut replay = Replay::new(&mut game.rules, line, names);
    for (step, turn) in replay.moves_mut().zip(0..) {
        if step.turn >= played.moves.len() {
            step.kind = StepKind::Planned;
        }
        step.notes.extend(game.db.note(played.tag_of(turn))?.map(Note::Tag));
    }
    Ok(replay)
}

impl DrawnFrame {
    /// The board is left out if the rules fail to draw it.
    fn of(rules: &mut RulesRunner, board: &Board, replay: &Replay, state: &Match, shown: usize) -> Self {
        let is_present = shown == replay.steps().len();
        let marked_from = if is_present { replay.marked_from() } else { shown.saturating_sub(1) };
        let status = rules.status_of(state, &replay.line().up_to(shown));
        let before = replay.cells(rules, marked_from).unwrap_or_default();
        Self {
            board: replay.cells(rules, shown).map(|cells| board.full(&cells, &before)).unwrap_or_default(),
            counters: board.counters(&rules.counters(replay.position(shown))),
            status: status.map(|text| replay.status_after_news(rules, shown, &text)),
            news: [Some(Seat::A), Some(Seat::B), None].map(|seat| match is_present {
                true => replay.news(rules, board, seat),
                false => replay.news_at(rules, board, shown),
            }),
            move_list: replay.move_list(rules, board, shown, "?move="),
        }
    }
}

impl Dealing {
    fn of(found: &IndexedMatch, state: &Match, line: &Line, game: &mut GameSnapshot) -> Result<Option<Self>, ApiError> {
        if !game.rules.is_dealt() {
            return Ok(None);
        }
        let deal = found.deal_state(&mut game.rules)?;
        let ends_with_show = !line.shows().is_empty() && !found.played.has_unaudited_steps();
        Ok(Some(Self {
            has_hands: game.rules.has_hands(),
            is_audited: game.rules.is_audited(),
            is_forced: game.is_move_automatic(found, state),
            wait: game.safe_wait(&found.played, state, deal.phase())?,
            ending: found.played.ending(),
            has_passed_audit: game.rules.is_audited() && (ends_with_show || line.closing_hands().is_some()),
            deal,
        }))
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
