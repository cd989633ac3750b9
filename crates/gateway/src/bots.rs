//! Notifies a devnet's bots of the matches in which they must act. It reads only the index, so idle bots cost the node
//! nothing.

use std::{collections::HashMap, sync::mpsc::Sender};

use alloy_primitives::Address;
use turngrid_client::NextStep;
use turngrid_index::store::List;

use crate::{
    error::ApiError,
    games::{GameSnapshot, Games},
};

/// How many of a bot's latest matches are checked for a missing reflection.
const RECENT_MATCHES: u32 = 8;

/// A notification that a bot must act in a match. The same one may be sent more than once.
#[derive(Clone, Copy, Debug)]
pub struct BotTask {
    /// The game's address.
    pub game: Address,
    /// The bot's account.
    pub account: Address,
    /// The match's id.
    pub id: u64,
}

pub(crate) async fn notify(games: &Games, bots: Vec<Address>, sender: Sender<BotTask>) {
    let mut checked_revisions = HashMap::new();
    loop {
        let revision = games.revision();
        for game in games.all() {
            let bots = bots.clone();
            let data_revision = game.status().data_revision;
            if checked_revisions.insert(game.game.address, data_revision) != Some(data_revision) {
                let due = game.query(move |snapshot| due(snapshot, &bots)).await.unwrap_or_default();
                for task in due {
                    if sender.send(task).is_err() {
                        return;
                    }
                }
            }
        }
        games.wait_for_change(revision).await;
        // When nothing has changed for a whole long poll, notify the bots again, in case an action failed.
        if games.revision() == revision {
            checked_revisions.clear();
        }
    }
}

fn due(
    GameSnapshot { game, db, mut rules, now, .. }: GameSnapshot,
    bots: &[Address],
) -> Result<Vec<BotTask>, ApiError> {
    let mut due = Vec::new();
    for &account in bots {
        for (list, limit) in [
            (List::LiveOf(account), u32::MAX),
            (List::OffersOf(account, now), u32::MAX),
            (List::Of(account), RECENT_MATCHES),
        ] {
            for found in db.list(list, None, limit)?.matches {
                if found.state(&mut rules, now).is_ok_and(|state| NextStep::of(&state, account) < NextStep::Wait) {
                    due.push(BotTask { game: game.address, account, id: found.id });
                }
            }
        }
    }
    Ok(due)
}
