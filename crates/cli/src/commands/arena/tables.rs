//! A season's results as text.

use std::cmp::Reverse;

use anyhow::Result;
use turngrid_agent::arena::{Results, Standing};
use turngrid_bindings::ITurnGame::Seat;
use turngrid_client::{Game, short};

use crate::{commands::metrics, output};

const BOARDS_SHOWN: usize = 2;

/// A player, its place among those given, and its label in the tables.
struct Row<'a> {
    index: usize,
    player: &'a Standing,
    label: String,
}

pub fn describe(game: &Game, results: &Results) -> Result<String> {
    let rows = ranked(&results.players);
    let mut parts = vec![last_boards(game, results)? + "\n" + &standings(&rows), head_to_head(&rows)];
    parts.extend(answers(&rows));
    // With no think times, every pair would be called metronomic.
    parts.extend((results.jobs == 1).then(|| metrics::describe(&results.metrics)));
    Ok(parts.join("\n\n"))
}

fn ranked(players: &[Standing]) -> Vec<Row<'_>> {
    let has_groups = players.iter().any(|player| player.group > Some(1));
    let mut rows = Vec::new();
    for (index, player) in players.iter().enumerate() {
        let Standing { name, group, rank, .. } = player;
        let label = match (group, rank) {
            (Some(group), Some(rank)) if has_groups => format!("{group}.{rank} {name}"),
            (_, Some(rank)) => format!("{rank} {name}"),
            _ => format!("- {name}"),
        };
        rows.push(Row { index, player, label });
    }
    rows.sort_by_key(|Row { player, .. }| (player.group.unwrap_or(u32::MAX), Reverse(player.rating)));
    rows
}

fn last_boards(game: &Game, results: &Results) -> Result<String> {
    let name_of = |address| results.players.iter().find(|it| it.address == address).map_or("?", |it| &it.name);
    let (rules, mut boards) = (game.rules()?, Vec::new());
    for played in &results.matches[results.matches.len().saturating_sub(BOARDS_SHOWN)..] {
        let [a, b] = [(Seat::A, played.player_a), (Seat::B, played.player_b.unwrap_or_default())]
            .map(|(seat, address)| format!("{} {}", rules.seat_name(seat), name_of(address)));
        let (board, mark) = (rules.draw(&played.cells), if played.forfeit == Some(true) { " (a forfeit)" } else { "" });
        boards.push(format!("Match {}: {a}, {b}\n{board}\n{}{mark}", played.id, played.summary));
    }
    Ok(output::side_by_side(&boards))
}

fn standings(rows: &[Row]) -> String {
    let cells = rows.iter().map(|Row { player, label, .. }| {
        let rating = player.rating.map_or("-".into(), |rating| rating.to_string());
        let interval = player.low.zip(player.high).map_or("-".into(), |(low, high)| format!("{low} to {high}"));
        let counts = [player.wins, player.losses, player.draws].map(|count| count.to_string());
        [label.clone(), short(player.address), rating, interval].into_iter().chain(counts)
    });
    let mut text = output::table(&["Standings", "Account", "Rating", "95% interval", "Won", "Lost", "Drawn"], cells);
    if rows.iter().any(|row| row.player.group > Some(1)) {
        text += "\n Places are GROUP.RANK. No path of matches joins the groups, so their ratings do not compare.";
    }
    text
}

fn head_to_head(rows: &[Row]) -> String {
    let cells = rows.iter().map(|row| {
        let records = rows.iter().map(|rival| row.player.against[rival.index]).map(|tally| match tally.encounters {
            0 => ".".to_owned(),
            _ => format!("{}-{}-{}", tally.wins, tally.losses, tally.draws),
        });
        [row.label.clone()].into_iter().chain(records)
    });
    let columns: Vec<&str> = ["Won-lost-drawn"].into_iter().chain(rows.iter().map(|row| row.label.as_str())).collect();
    output::table(&columns, cells)
}

/// Nothing if only bots played.
fn answers(rows: &[Row]) -> Option<String> {
    let asked: Vec<_> = rows.iter().filter(|row| row.player.effort.questions > 0).collect();
    let cells = asked.iter().map(|Row { player: Standing { effort, forfeits, .. }, label, .. }| {
        let counts = [effort.questions, effort.bad_answers, effort.unanswered, u64::from(*forfeits)];
        let costs =
            [format!("{:.1} s", effort.time_s), effort.prompt_tokens.to_string(), effort.completion_tokens.to_string()];
        [label.clone()].into_iter().chain(counts.map(|count| count.to_string())).chain(costs)
    });
    let columns = ["Answers", "Asked", "Bad", "Missing", "Forfeits", "Time", "Tokens in", "Tokens out"];
    (!asked.is_empty()).then(|| output::table(&columns, cells))
}
