//! Players, matches and pages of lists, in the form that the templates draw.

use alloy_primitives::Address;
use turngrid_bindings::ITurnGame::Status;
use turngrid_client::{short, standings::Rated};
use turngrid_domain::{Match, Seat, WaitingFor};
use turngrid_index::store::{IndexedMatch, List, Pair};

use crate::{error::ApiError, games::GameSnapshot};

/// An account, as a link to its page. The zero address is shown as "anyone".
pub(super) struct PlayerLink {
    pub address: Address,
    pub name: Option<String>,
    /// The path of its page.
    pub page: String,
}

pub(super) struct MatchCard {
    pub id: u64,
    /// The path of its page.
    pub page: String,
    pub players: [PlayerLink; 2],
    pub creator_is_a: bool,
    /// The id of its HTML element, which is unique across deployments.
    pub key: String,
    /// The board as HTML. It has no cells if the rules fail to draw the position.
    pub thumbnail: String,
    /// For A and B: the seat's name, and the markup of its colour.
    pub seats: [(String, String); 2],
    pub summary: String,
    /// `None` if no clock is running.
    pub deadline: Option<u64>,
    /// Whether the match can still change.
    pub is_unfinished: bool,
    /// What became of the offer, or `None` while it is open.
    pub offer_outcome: Option<&'static str>,
}

/// A page of a list of matches.
pub(super) struct MatchCards {
    pub cards: Vec<MatchCard>,
    pub next: Option<u64>,
}

pub(super) struct PairRow {
    pub sides: [PlayerLink; 2],
    pub pair: Pair,
    /// The path of the rivalry's page.
    pub page: String,
}

pub(super) struct RatedRow {
    pub who: PlayerLink,
    pub rated: Rated,
    /// Whether it is the first row shown of a group other than the first.
    pub starts_group: bool,
}

impl PlayerLink {
    pub fn new(game: Address, address: Address, name: Option<String>) -> Self {
        Self { address, name, page: format!("{}/players/{address}", app_page(game)) }
    }

    pub fn short(&self) -> String {
        short(self.address)
    }

    /// The address in lower case, which is how the browser's script stores the visitor's account.
    pub fn id(&self) -> String {
        format!("0x{:x}", self.address)
    }
}

impl MatchCard {
    pub fn creator(&self) -> &PlayerLink {
        &self.players[usize::from(!self.creator_is_a)]
    }

    pub fn invitee(&self) -> &PlayerLink {
        &self.players[usize::from(self.creator_is_a)]
    }
}

pub(super) fn app_page(address: Address) -> String {
    format!("/apps/{address}")
}

/// A number with its noun, such as "1 match".
pub(super) fn counted(count: impl Into<u64>, one: &str, many: &str) -> String {
    let count = count.into();
    format!("{count} {}", if count == 1 { one } else { many })
}

impl PairRow {
    pub fn meetings(&self) -> String {
        counted(self.pair.met, "match", "matches")
    }
}

impl GameSnapshot<'_> {
    /// The address under which the pages about the whole game are.
    fn current_contract(&self) -> Address {
        self.replaced_by.as_ref().map_or(self.game.address, |current| current.game.address)
    }

    pub(super) fn match_page(&self, id: u64) -> String {
        format!("{}/matches/{id}", app_page(self.game.address))
    }

    pub(super) fn who(&self, address: Address) -> Result<PlayerLink, ApiError> {
        Ok(PlayerLink::new(self.current_contract(), address, self.name_of(address)?))
    }

    pub(super) fn card(&mut self, state: &Match) -> Result<MatchCard, ApiError> {
        let board = &self.board;
        Ok(MatchCard {
            id: state.id,
            page: self.match_page(state.id),
            players: [self.who(state.player_a)?, self.who(state.player(Seat::B))?],
            creator_is_a: state.creator == state.player_a,
            key: format!("{:x}-{}", self.game.address, state.id),
            thumbnail: board.thumbnail(&self.rules.cells(&state.position).unwrap_or_default()),
            seats: [Seat::A, Seat::B]
                .map(|seat| (self.rules.seat_name(seat).to_owned(), board.swatch(&(seat as usize)).to_owned())),
            summary: self.rules.summary(state),
            deadline: state.deadline.filter(|_| !state.is_expired()),
            is_unfinished: state.waiting_for != WaitingFor::Nothing,
            offer_outcome: match state.status {
                Status::Open => state.is_expired().then_some("Expired"),
                Status::Active | Status::Settled => Some("Accepted"),
                _ => Some("Cancelled"),
            },
        })
    }

    /// A match's card, or `None` if some of its logs are missing. The rest of the page is still shown, with a notice.
    pub(super) fn card_if_complete(&mut self, found: &IndexedMatch) -> Result<Option<MatchCard>, ApiError> {
        found.state(&mut self.rules, self.now).ok().map(|state| self.card(&state)).transpose()
    }

    /// A page of a list, over all of the game's deployments.
    pub(super) fn cards(&mut self, list: List, cursor: Option<u64>, limit: u32) -> Result<MatchCards, ApiError> {
        let (cards, next) = self.list_across(list, cursor, limit, |game, found| game.card_if_complete(found))?;
        Ok(MatchCards { cards: cards.into_iter().flatten().collect(), next })
    }

    pub(super) fn rivalry_page(&self, a: Address, b: Address) -> String {
        format!("{}/rivalries/{a}/{b}", app_page(self.current_contract()))
    }

    pub(super) fn pair_rows(&self, pairs: &[Pair]) -> Result<Vec<PairRow>, ApiError> {
        let row = |pair: &Pair| {
            let sides = [self.who(pair.player)?, self.who(pair.rival)?];
            Ok(PairRow { sides, pair: *pair, page: self.rivalry_page(pair.player, pair.rival) })
        };
        pairs.iter().map(row).collect()
    }

    pub(super) fn rated_rows(&self, players: &[Rated]) -> Result<Vec<RatedRow>, ApiError> {
        let mut group = 1;
        let row = |rated: &Rated| {
            let starts_group = std::mem::replace(&mut group, rated.group) != rated.group;
            Ok(RatedRow { who: self.who(rated.address)?, rated: rated.clone(), starts_group })
        };
        players.iter().map(row).collect()
    }
}
