//! A deployment of a game, under the name that an agent reports it by.

use crate::{Catalog, Error, Game, GameRef, Result, short};

/// A deployment of a game.
pub struct NamedGame {
    /// The game's name. That of an earlier deployment has its address too.
    pub name: String,
    /// The deployment.
    pub game: Game,
    /// Whether it is the game's latest.
    pub is_current: bool,
}

impl NamedGame {
    /// A game's current deployment, and then its earlier ones.
    pub fn open(catalog: &Catalog, wanted: &GameRef) -> Result<Vec<Self>> {
        let games = catalog.open_with_earlier(wanted)?;
        games[0].check()?;
        let recorded = match catalog {
            Catalog::Recorded(_, record) => record.at(games[0].address).map(|(name, _)| name),
            Catalog::Listed(_) => None,
        };
        let name = match (recorded, wanted) {
            (Some(name), _) => name.to_owned(),
            (None, GameRef::Name(name)) => turngrid_bindings::find(name).map_or(name.as_str(), |game| game.name).into(),
            (None, GameRef::Built(game)) => game.name.to_owned(),
            (None, GameRef::Address(address)) => short(*address),
        };
        let named = |(rank, game): (usize, Game)| match rank {
            0 => Self { name: name.clone(), game, is_current: true },
            _ => Self { name: format!("{name}@{}", short(game.address)), game, is_current: false },
        };
        Ok(games.into_iter().enumerate().map(named).collect())
    }

    /// The deployments of every game of a record or a gateway. With no record, for those of this build that the chain has.
    /// A game that cannot be opened has its error in its place.
    pub fn open_all(catalog: &Catalog) -> Result<Vec<Result<Vec<Self>>>> {
        let mut names: Vec<String> = match catalog {
            Catalog::Recorded(_, record) if record.contracts.is_empty() => {
                turngrid_bindings::games().map(|game| game.name.to_owned()).collect()
            }
            Catalog::Recorded(_, record) => {
                record.contracts.iter().filter(|(_, entry)| entry.is_game()).map(|(name, _)| name.clone()).collect()
            }
            Catalog::Listed(gateway) => {
                gateway.apps()?.into_iter().filter(|app| app.listed_by_operator).map(|app| app.name).collect()
            }
        };
        names.sort();
        names.dedup();
        let opened = names.into_iter().map(|name| Self::open(catalog, &GameRef::Name(name)));
        let is_absent = |error: &Error| match catalog {
            Catalog::Recorded(..) => matches!(error, Error::NotRecorded { .. }),
            Catalog::Listed(_) => error.is_not_a_game(),
        };
        Ok(opened.filter(|opened| !opened.as_ref().is_err_and(is_absent)).collect())
    }
}
