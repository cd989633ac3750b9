//! A season as a static site.

mod chart;
mod replay;

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use askama::Template;
use chart::CostChart;
use replay::ReplayPage;
use turngrid_agent::arena::{self, Exported, GameTable, Rejected, SavedSeason, Standing, Table};

use crate::{Board, STYLESHEET, pgn};

/// Why no report was written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The season's folder cannot be read.
    #[error(transparent)]
    Season(#[from] turngrid_agent::Error),
    /// A game's rules cannot draw a position.
    #[error(transparent)]
    Rules(#[from] turngrid_rules::Error),
    /// A file cannot be written.
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
}

#[derive(Template)]
#[template(path = "report.html")]
struct IndexPage<'a> {
    overall: Table,
    /// Empty if there is only one.
    games: Vec<GameTable>,
    title: String,
    chart: Option<CostChart>,
    /// Each after the number of its page.
    matches: Vec<(usize, &'a Exported)>,
    pgn_files: Vec<String>,
    rejected: &'a [Rejected],
}

/// Writes the report of the season in `folder` to `out`. Returns the matches that it left out, since they do not hold.
pub fn write_report(folder: &Path, out: &Path) -> Result<Vec<Rejected>, Error> {
    let write = |name: &str, text: &str| {
        let path = out.join(name);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, text))
            .map_err(|error| Error::File(path, error))
    };
    let (SavedSeason { players, mut checked }, reasons) = (SavedSeason::read(folder)?, arena::reasons(folder)?);
    checked.matches.sort_by_key(|(exported, _)| exported.season.map(|season| season.number));

    let boards: BTreeMap<_, _> = checked.rules.iter().map(|(game, rules)| (game.clone(), Board::of(rules))).collect();
    let mut pgn_files = BTreeMap::<String, String>::new();
    for ((exported, line), page) in checked.matches.iter().zip(1..) {
        let game = &exported.origin.game;
        let Some(rules) = checked.rules.get_mut(game) else { continue };
        write(
            &format!("matches/{page}.html"),
            &ReplayPage::new(exported, line, rules, &boards[game], &reasons)?.to_string(),
        )?;
        if pgn::suits(rules) {
            let file = format!("{}.pgn", game.replace(|c: char| !c.is_alphanumeric(), "_"));
            pgn_files.entry(file).or_default().push_str(&pgn::game(exported, line, rules));
        }
    }
    pgn_files.iter().try_for_each(|(name, text)| write(name, text))?;

    let matches: Vec<_> = checked.matches.iter().map(|(exported, _)| exported).collect();
    let (mut standings, strategies) = (Standing::all_in(&matches), BTreeMap::from_iter(players));
    standings.iter_mut().for_each(|player| player.strategy = strategies.get(&player.name).cloned().unwrap_or_default());
    let (overall, mut games) = (Table::of(&standings, &matches), GameTable::each_of(&standings, &matches));
    let title = games.iter().map(|table| table.game.as_str()).collect::<Vec<_>>().join(", ");
    games.truncate(if games.len() > 1 { games.len() } else { 0 });
    let (chart, pgn_files, matches) =
        (CostChart::of(&overall), pgn_files.into_keys().collect(), (1..).zip(matches).collect());
    write(
        "index.html",
        &IndexPage { overall, games, title, chart, matches, pgn_files, rejected: &checked.rejected }.to_string(),
    )?;
    write("style.css", STYLESHEET)?;
    write("replay.js", include_str!("../../replay.js"))?;
    Ok(checked.rejected)
}

/// Where a player's interval starts and ends, and its rating, on a line from 0 to 100 that holds all of a table's.
fn interval(table: &Table, player: &Standing) -> Option<[i32; 3]> {
    let lowest = table.players.iter().filter_map(|it| it.low).min()?;
    let span = (table.players.iter().filter_map(|it| it.high).max()? - lowest).max(1);
    Some([player.low?, player.high?, player.rating?].map(|rating| 100 * (rating - lowest) / span))
}
