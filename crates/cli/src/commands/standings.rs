use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;
use turngrid_client::standings::{self, Rated};

use crate::{
    export::Export,
    options::Place,
    output::{self, Output},
};

/// Rate a game's players from its logs, on the Elo scale and with 95% intervals.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  turngrid standings --game ConnectFour\n  turngrid standings --export matches.jsonl"
)]
pub struct Standings {
    /// Also write every started match to a new file, as JSON Lines.
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    #[command(flatten)]
    place: Place,
}

impl Standings {
    pub fn run(self, out: &Output) -> Result<()> {
        let game = self.place.open()?;
        let history = super::metrics::read_history(&game, None)?;
        if let Some(path) = &self.export {
            let mut export = Export::create(path, &game)?;
            game.export(&history, |played| export.write(played))?;
        }
        let players = standings::named(&history);
        out.result(json!({ "players": players }), describe(&players))
    }
}

fn describe(players: &[Rated]) -> String {
    let table = |group: &[Rated]| {
        let rows = group.iter().map(|player| {
            [
                player.rank.to_string(),
                player.address.to_string(),
                player.rating.to_string(),
                format!("{} to {}", player.low, player.high),
                format!("{}-{}-{}", player.wins, player.losses, player.draws),
                player.name.clone().unwrap_or_default(),
            ]
        });
        output::table(&["", "Player", "Rating", "95% interval", "Won-lost-drawn", "Name"], rows)
    };
    let tables: Vec<String> = players.chunk_by(|a, b| a.group == b.group).map(table).collect();
    if tables.is_empty() {
        return "No standings yet: no match in which both players moved has been settled.".into();
    }
    tables.join("\n\nNo match joins the next players to those above, so their ratings do not compare.\n\n")
}
