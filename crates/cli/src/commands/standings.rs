use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use alloy_primitives::Address;
use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use serde_json::json;
use turngrid_arena::{CheckedExport, GameTable, RejectedLine, SavedSeason, Standing, StandingsTable};
use turngrid_client::{
    built_in_game, keys,
    observation::About,
    standings::{self, Rated},
};
use turngrid_rules::RulesRunner;

use super::arena::tables;
use crate::{
    export::Export,
    options::{DEFAULT_GAME, Place},
    output::{self, Output, one_line},
};

/// Rate a game's players from its logs, on the Elo scale and with 95% intervals.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  turngrid standings --game ConnectFour\n  turngrid standings --export matches.jsonl\n  turngrid standings --from matches.jsonl"
)]
pub struct Standings {
    /// Also write every started match to a new file, as JSON Lines.
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Rate the matches of an export instead, after replaying each one. Pass --game if the game is not built in.
    #[arg(long, value_name = "FILE", conflicts_with = "export")]
    from: Option<PathBuf>,
    /// The folder of the season that wrote the export. The export is checked against its files [default: the export's folder].
    #[arg(long, value_name = "DIR", requires = "from")]
    season: Option<PathBuf>,
    #[command(flatten)]
    place: Place,
}

/// The JSON of `standings --from`. It has each pair's record, so it is serialised only if it is printed.
#[derive(Serialize)]
struct CheckedStandings<'a> {
    players: &'a [&'a Standing],
    repeats: u32,
    games: &'a [GameTable],
    accounts: &'a [Address],
    held: usize,
    rejected: &'a [RejectedLine],
    unchecked: &'a BTreeSet<&'static str>,
}

impl Standings {
    pub fn run(self, out: &Output) -> Result<()> {
        if let Some(path) = &self.from {
            return self.rate_export(path, out);
        }
        let game = self.place.open()?;
        let deployments = game.deployments()?;
        let histories =
            deployments.iter().map(|it| super::metrics::read_history(it, None)).collect::<Result<Vec<_>>>()?;
        if let Some(path) = &self.export {
            let export = Export::create(path, &game)?;
            for (deployment, history) in deployments.iter().zip(&histories).rev() {
                deployment.export(history, |played| export.write(deployment, played))?;
            }
        }
        let players = standings::named(&histories);
        out.result(json!({ "players": players }), describe(&players))
    }

    fn rate_export(&self, path: &Path, out: &Output) -> Result<()> {
        let mut given = None;
        if self.place.choice.game != DEFAULT_GAME || self.place.choice.address.is_some() {
            let game = self.place.private_copy(&keys::development())?;
            let mut rules = game.rules()?;
            given = Some((About::read(&game, &mut rules)?.name, rules));
        }
        let beside = path.parent().filter(|folder| SavedSeason::is_in(folder));
        let season = self.season.as_deref().or(beside).map(SavedSeason::read).transpose()?;
        let checked = CheckedExport::read(path, season.as_ref(), |game| {
            match (given.take_if(|(name, _)| name == game), built_in_game(game), &season) {
                (Some((_, rules)), _, _) => Ok(rules),
                (_, Ok(built_in), _) => {
                    RulesRunner::new(built_in.runtime_code.into()).map_err(|error| error.to_string())
                }
                (_, _, Some(season)) => season.rules(game),
                _ => Err("its game is not built in: pass --game".into()),
            }
        })?;
        let matches: Vec<_> = checked.matches.iter().map(|(exported, _)| exported).collect();
        let players = Standing::all_in(&matches);
        let table = StandingsTable::of(&players, &matches);
        let games = GameTable::each_of(&players, &matches);
        let ranked = Vec::from_iter(
            table.ranking().into_iter().map(|place| &table.players[place]).filter(|it| it.rank.is_some()),
        );
        let accounts = Vec::from_iter(table.players.iter().map(|player| player.address));
        let document = CheckedStandings {
            players: &ranked,
            repeats: table.repeats,
            games: &games,
            accounts: &accounts,
            held: matches.len(),
            rejected: &checked.rejected,
            unchecked: &checked.unchecked,
        };
        let mut text = tables::all_standings(&table, &games);
        text += &format!("\n\n Matches that passed the checks: {}. These files cannot show:", matches.len());
        text.extend(checked.unchecked.iter().map(|what| format!("\n  - {what}")));
        if season.is_none() && matches.iter().any(|exported| exported.season.is_some()) {
            text += "\n With --season DIR, the export is checked against its season's folder too.";
        }
        out.result(document, text)?;
        ensure_none_rejected(&checked.rejected, out)
    }
}

/// Prints each line that failed the checks, and fails if there is any.
pub fn ensure_none_rejected(rejected: &[RejectedLine], out: &Output) -> Result<()> {
    for RejectedLine { line, match_id, cause } in rejected {
        let which = match_id.map(|id| format!(", match {id}")).unwrap_or_default();
        out.notice(format!("line {line}{which}: {:.200}", one_line(cause)));
    }
    ensure!(rejected.is_empty(), "lines that failed the checks, and are left out: {}", rejected.len());
    Ok(())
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
