//! Writes a season as a static site, with standings, costs and replays, and writes its chess matches as PGN.

mod chart;
mod pgn;
mod replay;

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use askama::Template;
use chart::CostChart;
use replay::ReplayPage;
use turngrid_arena::{CheckedExport, Exported, GameTable, RejectedLine, SavedSeason, Standing, StandingsTable};
use turngrid_html::{Board, STYLESHEET};

/// A sentence that the script of every release's reports contains.
const SCRIPT_MARK: &str = "Steps through a report's match.";

/// Why no report was written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The season's folder cannot be read.
    #[error(transparent)]
    Season(#[from] turngrid_arena::Error),
    /// A game's rules cannot draw a position.
    #[error(transparent)]
    Rules(#[from] turngrid_rules::Error),
    /// The report would replace a file that no report wrote.
    #[error("{} is there already, and is not part of a report: choose another folder with --out", .0.display())]
    WouldOverwrite(PathBuf),
    /// A file cannot be written.
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
}

#[derive(Template)]
#[template(path = "report.html")]
struct IndexPage<'a> {
    overall: StandingsTable,
    /// The standings in each game. The list is empty if the season has only one game.
    games: Vec<GameTable>,
    title: String,
    chart: Option<CostChart>,
    /// Each match, after the number of its page.
    matches: Vec<(usize, &'a Exported)>,
    pgn_files: Vec<String>,
    rejected: &'a [RejectedLine],
}

/// Writes the report of the season in `folder` to `out`. Returns the lines that were left out because they failed the
/// checks.
///
/// # Errors
///
/// Fails if the season cannot be read, if a file cannot be written, or if the report would replace a file that no
/// report wrote.
pub fn write_report(folder: &Path, out: &Path) -> Result<Vec<RejectedLine>, Error> {
    let write = |name: &str, text: &str| {
        let path = out.join(name);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, text))
            .map_err(|error| Error::File(path, error))
    };
    let season = SavedSeason::read(folder)?;
    let mut checked = CheckedExport::read(&season.matches_file(), Some(&season), |game| season.rules(game))?;
    let reasons = turngrid_arena::reasons(folder)?;
    check_nothing_is_lost(out, checked.rules.keys())?;
    // The script goes first, because it marks the folder as a report's even if this run is interrupted.
    write("replay.js", include_str!("../replay.js"))?;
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
        if pgn::is_chess(rules) {
            pgn_files.entry(pgn_file(game)).or_default().push_str(&pgn::game(exported, line, rules));
        }
    }
    pgn_files.iter().try_for_each(|(name, text)| write(name, text))?;

    let matches: Vec<_> = checked.matches.iter().map(|(exported, _)| exported).collect();
    let mut standings = Standing::all_in(&matches);
    for player in &mut standings {
        player.strategy = season.strategy_of(&player.name).unwrap_or_default().to_owned();
    }
    let overall = StandingsTable::of(&standings, &matches);
    let mut games = GameTable::each_of(&standings, &matches);
    let title = games.iter().map(|table| table.game.as_str()).collect::<Vec<_>>().join(", ");
    if games.len() == 1 {
        games.clear();
    }
    let chart = CostChart::of(&overall);
    let pgn_files = pgn_files.into_keys().collect();
    let matches = (1..).zip(matches).collect();
    write(
        "index.html",
        &IndexPage { overall, games, title, chart, matches, pgn_files, rejected: &checked.rejected }.to_string(),
    )?;
    write("style.css", STYLESHEET)?;
    Ok(checked.rejected)
}

/// Refuses a folder in which the report would replace anything but an earlier report.
fn check_nothing_is_lost<'a>(out: &Path, games: impl Iterator<Item = &'a String>) -> Result<(), Error> {
    let has_text = |name: &str, text: &str| fs::read_to_string(out.join(name)).is_ok_and(|file| file.contains(text));
    let has_other_index = out.join("index.html").exists() && !has_text("index.html", "<title>A season of ");
    if has_text("replay.js", SCRIPT_MARK) && !has_other_index {
        return Ok(());
    }
    let names = ["index.html", "style.css", "replay.js", "matches"].map(String::from).into_iter();
    let taken = names.chain(games.map(|game| pgn_file(game))).map(|name| out.join(name)).find(|path| path.exists());
    taken.map_or(Ok(()), |path| Err(Error::WouldOverwrite(path)))
}

fn pgn_file(game: &str) -> String {
    format!("{}.pgn", game.replace(|c: char| !c.is_alphanumeric(), "_"))
}

/// Where a player's interval starts and ends, and its rating, on a line from 0 to 100 that holds all of a table's.
fn interval(table: &StandingsTable, player: &Standing) -> Option<[i32; 3]> {
    let lowest = table.players.iter().filter_map(|it| it.low).min()?;
    let span = (table.players.iter().filter_map(|it| it.high).max()? - lowest).max(1);
    Some([player.low?, player.high?, player.rating?].map(|rating| 100 * (rating - lowest) / span))
}

/// How a match ended, with its winner's name if the export has names.
fn result_of(exported: &Exported) -> String {
    let played = &exported.transcript.played;
    let forfeit = if played.forfeit == Some(true) { " (a forfeit)" } else { "" };
    match played.winner.zip(exported.transcript.names.as_ref()) {
        Some((winner, names)) => {
            format!("{} as {}{forfeit}", names[usize::from(winner != played.player_a)], played.summary)
        }
        None => format!("{}{forfeit}", played.summary),
    }
}
