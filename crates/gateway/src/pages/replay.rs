//! A match's page: its replay and, for its players, the means to play it.

use alloy_primitives::{Address, B256};
use askama::Template;
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use turngrid_bindings::ITurnGame::{MatchView, Status};
use turngrid_client::{NextStep, memory::Thoughts};
use turngrid_index::store::Indexed;
use turngrid_rules::{Line, RulesRunner};

use super::{
    calls::Calls,
    clicks::{self, Choice},
    frame::{Frame, Page, game_page},
    look::{Look, SeatLook, Shape},
    parts::{Card, Who},
};
use crate::{
    error::ApiError,
    extract::{Options, Params, Shared},
    games::Snapshot,
};

#[derive(Template)]
#[template(path = "match.html")]
struct MatchPage {
    frame: Frame,
    look: Look,
    view: MatchView,
    card: Card,
    calls: Calls,
    rivalry_page: String,
    rematch_of: Option<u64>,
    rematch: Option<Rematch>,
    steps: Vec<Step>,
    /// How many moves the board shows.
    shown: usize,
    rows: Vec<Vec<Square>>,
    /// The legal moves, if the board shows the present.
    choices: Vec<Choice>,
    /// Why the board or the moves are missing.
    failure: Option<String>,
    can_offer_draw: bool,
    draw_offered_by: Option<Address>,
    thoughts: [Thoughts; 2],
}

struct Step {
    seat: SeatLook,
    name: String,
    tag: Option<String>,
}

struct Square {
    cell: usize,
    value: u8,
    /// Whether the last move that is shown changed it.
    is_changed: bool,
    spoken: String,
}

/// A rematch that stands as an offer, or has been played.
struct Rematch {
    id: u64,
    offered_by: Option<Address>,
}

#[derive(Deserialize)]
pub(super) struct Moment {
    r#move: Option<usize>,
}

pub(super) async fn replay(State(gateway): Shared, params: Params<(Address, u64)>, moment: Options<Moment>) -> Page {
    let (Path((address, id)), Query(moment)) = (params?, moment?);
    gateway.game(address)?.look_for(id).await?;
    game_page(&gateway, address, move |_, frame, game| Ok(MatchPage::new(frame, game, id, moment.r#move)?.render()?))
        .await
}

impl MatchPage {
    fn new(frame: Frame, mut game: Snapshot, id: u64, wanted: Option<usize>) -> Result<Self, ApiError> {
        let (found, look) = (game.require_match(id)?, Look::of(&mut game.rules));
        let (view, line, played) =
            (found.bare_view(&mut game.rules, game.now)?, found.line(&game.rules)?, &found.played);
        let mut steps = Vec::new();
        for ((made, name), turn) in played.moves.iter().zip(line.names(&mut game.rules)).zip(0..) {
            steps.push(Step {
                seat: match made.by {
                    turngrid_rules::Mover::Seat(seat) => look.seats[seat as usize].clone(),
                    turngrid_rules::Mover::Chance => "Chance".into(),
                },
                name,
                tag: game.db.note(played.tag_of(turn))?,
            });
        }
        let shown = wanted.unwrap_or(usize::MAX).min(steps.len());
        let rows = rows_after(shown, &line, &mut game.rules, &look);
        let is_playable = shown == steps.len() && NextStep::of(&view, view.currentTurn) == NextStep::Move;
        let choices = if is_playable { clicks::choices(line.end(), &mut game.rules, &look) } else { Ok(Vec::new()) };
        let failure = rows.as_ref().err().or(choices.as_ref().err());
        let failure = failure.map(|error| ApiError::rules_fail(id, error.clone()).problem.message);
        Ok(Self {
            frame,
            calls: Calls::on(&view, game.game.edition()),
            card: game.card(&view)?,
            rivalry_page: game.rivalry_page(view.playerA, view.playerB),
            rematch_of: played.rematch_of,
            rematch: Rematch::of(&found, &game)?,
            rows: rows.unwrap_or_default(),
            choices: choices.unwrap_or_default(),
            failure,
            can_offer_draw: game.game.edition().has_extras() && !view.expired,
            draw_offered_by: played.draw_offered_by.filter(|_| !view.expired),
            thoughts: [game.thoughts(played, view.playerA)?, game.thoughts(played, view.playerB)?],
            look,
            steps,
            shown,
            view,
        })
    }

    fn is_active(&self) -> bool {
        self.view.status == Status::Active
    }

    fn is_settled(&self) -> bool {
        self.view.status == Status::Settled
    }

    fn is_to_move(&self, who: &Who) -> bool {
        self.view.currentTurn == who.address
    }

    fn next_step(&self, who: &Who) -> NextStep {
        NextStep::of(&self.view, who.address)
    }

    /// The label of a player's button for a draw, unless it has none.
    fn draw_label(&self, who: &Who) -> Option<&'static str> {
        match self.draw_offered_by {
            None => self.can_offer_draw.then_some("Offer a draw"),
            Some(offerer) => (offerer != who.address).then_some("Accept the draw"),
        }
    }

    fn draw_offerer(&self) -> Option<&str> {
        self.draw_offered_by.map(|offerer| self.look.seats[usize::from(offerer != self.view.playerA)].name.as_str())
    }

    /// The label of a player's button for a rematch, unless it has none.
    fn rematch_label(&self, who: &Who) -> Option<&'static str> {
        match &self.rematch {
            None => Some("Offer a rematch"),
            Some(rematch) => rematch.offered_by.filter(|offerer| *offerer != who.address).map(|_| "Accept the rematch"),
        }
    }

    fn top_player(&self) -> Option<&Who> {
        self.card.players.get(self.look.top_seat?)
    }

    fn last_shown(&self) -> Option<&Step> {
        self.steps.get(self.shown.checked_sub(1)?)
    }
}

impl Rematch {
    fn of(found: &Indexed, game: &Snapshot) -> Result<Option<Self>, ApiError> {
        let rematch = found.played.rematch_id.map(|id| game.db.find(id)).transpose()?.flatten();
        Ok(rematch.and_then(|Indexed { id, played, .. }| {
            let stands = played.status == Status::Open && played.deadline(game.clocks) >= Some(game.now);
            (stands || played.has_started()).then_some(Self { id, offered_by: stands.then_some(played.creator) })
        }))
    }
}

/// The board after some of a line's moves.
fn rows_after(
    moves: usize,
    line: &Line,
    rules: &mut RulesRunner,
    look: &Look,
) -> turngrid_rules::Result<Vec<Vec<Square>>> {
    let cells = rules.cells(line.positions()[moves])?;
    let before = rules.cells(line.positions()[moves.saturating_sub(1)]).unwrap_or_else(|_| cells.clone());
    let square = |(cell, value): (usize, u8)| {
        let is_changed = before.get(cell) != Some(&value);
        let spoken = look.spoken(cell, value) + if is_changed { ", last move" } else { "" };
        Square { cell, value, is_changed, spoken }
    };
    let mut squares = cells.into_iter().enumerate().map(square);
    Ok((0..look.rows).map(|_| squares.by_ref().take(look.columns).collect()).collect())
}
