//! A player's page, and the page of the rivalry between two players.

use alloy_primitives::{Address, B256};
use askama::Template;
use axum::extract::{Path, Query, State};
use turngrid_client::{
    history::LogSubject,
    memory::{MatchNotes, Rivalry},
    standings::{self, MEAN_RATING, Rated},
};
use turngrid_index::store::List;

use super::{
    frame::{PageFrame, PageResult, whole_game_page},
    lists::{ListPosition, PAGE_LENGTH, Pager},
    parts::{MatchCard, MatchCards, PairRow, PlayerLink, counted},
};
use crate::{
    error::ApiError,
    extract::{GatewayState, PathParams, QueryParams},
    games::GameSnapshot,
};

/// The chart covers this many of a player's latest matches.
const CHARTED_MATCHES: u32 = 200;
/// An account has at most 64 offers of its own, and this leaves room for challenges.
const OFFERS_SHOWN: usize = 100;

#[derive(Template)]
#[template(path = "player.html")]
struct PlayerPage {
    frame: PageFrame,
    who: PlayerLink,
    /// The call account that this address owns, if that plays too.
    call_account: Option<PlayerLink>,
    can_be_named: bool,
    doctrine: Option<String>,
    /// Wins, losses and draws.
    record: [u32; 3],
    /// How many of those matches are not rated.
    unrated: u32,
    rated: Option<Rated>,
    chart: Option<Chart>,
    offers: MatchCards,
    rivals: Vec<PairRow>,
    rivals_pager: Pager,
    matches: MatchCards,
    matches_pager: Pager,
}

/// A player's rating history, as an SVG polyline in a box of 100 by 100.
struct Chart {
    points: String,
    first: i32,
    lowest: i32,
    highest: i32,
    matches: usize,
}

#[derive(Template)]
#[template(path = "rivalry.html")]
struct RivalryPage {
    frame: PageFrame,
    sides: [PlayerLink; 2],
    rivalry: Rivalry,
    encounters: Vec<(MatchCard, [MatchNotes; 2])>,
    pager: Pager,
}

pub(super) async fn player(
    State(gateway): GatewayState,
    params: PathParams<(Address, Address)>,
    at: QueryParams<ListPosition>,
) -> PageResult {
    let Path((address, asked)) = params?;
    let Query(at) = at?;
    whole_game_page(&gateway, address, move |gateway, frame, mut game| {
        let account = game.player(asked)?;
        let indexed = gateway.game(game.game.address)?;
        indexed.check_soon(LogSubject::Player(account));
        if account.is_zero() {
            return Err(ApiError::not_found("the zero address stands for anyone, and is no player"));
        }
        let pairs = game.rivals_of(account)?;
        let rivals = indexed.rivalry_pages.page(pairs.as_slice().into(), at.table_request());
        let matches = game.cards(List::Of(account), at.before, PAGE_LENGTH)?;
        let rating_of = |player| game.status.ratings.of(player).map_or(MEAN_RATING, |rated| rated.rating);
        let latest = game.of_each(|db| db.rated_results(account, CHARTED_MATCHES))?.into_iter().flatten();
        let latest: Vec<_> =
            latest.take(CHARTED_MATCHES as usize).map(|(rival, result)| (rating_of(rival), result)).collect();
        let trail = standings::trail(pairs.iter().map(|pair| (rating_of(pair.rival), pair.rated)), &latest);
        let page = PlayerPage {
            frame,
            who: game.who(account)?,
            call_account: game.call_account_of(account)?.map(|owned| game.who(owned)).transpose()?,
            can_be_named: game.game.edition().has_extras(),
            doctrine: game.doctrine_of(account)?,
            record: [0, 1, 2].map(|result| pairs.iter().map(|pair| pair.record[result]).sum()),
            unrated: pairs.iter().map(|pair| pair.record.iter().sum::<u32>() - pair.rated.iter().sum::<u32>()).sum(),
            rated: game.status.ratings.of(account).cloned(),
            chart: Chart::of(&trail),
            offers: offer_cards(&mut game, account)?,
            rivals: game.pair_rows(&rivals.rows)?,
            rivals_pager: at.pager_of_table(&rivals),
            matches_pager: at.pager_of_matches(matches.next),
            matches,
        };
        Ok(page.render()?)
    })
    .await
}

pub(super) async fn rivalry(
    State(gateway): GatewayState,
    params: PathParams<(Address, Address, Address)>,
    at: QueryParams<ListPosition>,
) -> PageResult {
    let Path((address, a, b)) = params?;
    let Query(at) = at?;
    whole_game_page(&gateway, address, move |_, frame, mut game| {
        let a = game.player(a)?;
        let b = game.player(b)?;
        let (encounters, next) = game.list_across(List::Between(a, b), at.before, PAGE_LENGTH, |game, found| {
            let thoughts = [game.notes_of(&found.played, a)?, game.notes_of(&found.played, b)?];
            Ok(game.card_if_complete(found)?.map(|card| (card, thoughts)))
        })?;
        let page = RivalryPage {
            frame,
            sides: [game.who(a)?, game.who(b)?],
            encounters: encounters.into_iter().flatten().collect(),
            rivalry: game.rivalry(a, b)?,
            pager: at.pager_of_matches(next),
        };
        Ok(page.render()?)
    })
    .await
}

/// The open offers by or to an account, in all of the game's deployments.
fn offer_cards(game: &mut GameSnapshot, account: Address) -> Result<MatchCards, ApiError> {
    let mut cards = Vec::new();
    game.in_each(|deployment| {
        for offer in deployment.offers_of(account)?.iter().take(OFFERS_SHOWN - cards.len()) {
            cards.extend(deployment.card_if_complete(offer)?);
        }
        Ok(())
    })?;
    Ok(MatchCards { cards, next: None })
}

impl RivalryPage {
    fn has_notes(thoughts: &[MatchNotes; 2]) -> bool {
        thoughts.iter().any(|said| said.opening.is_some() || said.retrospective.is_some() || said.hypothesis.is_some())
    }

    fn meetings(&self) -> String {
        let tally = &self.rivalry.tally;
        let mut parts = vec![counted(tally.encounters, "match", "matches"), counted(tally.draws, "draw", "draws")];
        if tally.encounters > tally.settled() {
            parts.push(format!("{} being played", tally.encounters - tally.settled()));
        }
        parts.join(" · ")
    }
}

impl Chart {
    fn of(ratings: &[i32]) -> Option<Self> {
        let matches = ratings.len().checked_sub(1).filter(|matches| *matches > 0)?;
        let lowest = *ratings.iter().min()?;
        let highest = *ratings.iter().max()?;
        let point = |(index, rating): (usize, &i32)| {
            let below_top =
                if highest == lowest { 0.5 } else { f64::from(highest - rating) / f64::from(highest - lowest) };
            format!("{:.1},{:.1}", 100.0 * index as f64 / matches as f64, 100.0 * below_top)
        };
        let points = ratings.iter().enumerate().map(point).collect::<Vec<_>>().join(" ");
        Some(Self { points, first: ratings[0], lowest, highest, matches })
    }
}
