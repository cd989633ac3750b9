//! A season's results as text.

use anyhow::Result;
use turngrid_agent::strategy::Spend;
use turngrid_arena::{Estimate, GameTable, MatchOfGame, Results, Standing, StandingsTable};
use turngrid_bindings::ITurnGame::Seat;
use turngrid_client::{Game, observation::About, short};

use crate::output;

const BOARDS_SHOWN: usize = 2;
/// The cross table has a column for each player, and no terminal shows more columns than this.
const MOST_IN_CROSS_TABLE: usize = 20;

/// A player, its place among those given, and its label in the tables.
struct Row<'a> {
    index: usize,
    player: &'a Standing,
    label: String,
}

/// The health metrics are left to `--json`. Their verdicts judge whether strangers return to a public game, which says
/// nothing about a few players on a fixed schedule.
pub fn describe(games: &[Game], results: &Results) -> Result<String> {
    let mut parts = vec![last_boards(games, results)? + "\n" + &all_standings(&results.table, &results.games)];
    parts.extend(answers(&ranked(&results.table), results.spent));
    Ok(parts.join("\n\n"))
}

/// The standings in each game if there are several, the standings across the games, and each pair's record.
pub fn all_standings(table: &StandingsTable, games: &[GameTable]) -> String {
    let of_games =
        games.iter().filter(|_| games.len() > 1).map(|it| standings(&output::one_line(&it.game), &ranked(&it.table)));
    let mut parts: Vec<String> = of_games.collect();
    parts.extend([
        standings(if parts.is_empty() { "Standings" } else { "All games" }, &ranked(table)),
        head_to_head(&ranked(table)),
    ]);
    if table.repeats > 0 {
        let advice = "They count, but narrow no interval. --openings varies them.";
        parts.push(format!(" Matches that repeat an earlier one move for move: {}. {advice}", table.repeats));
    }
    parts.join("\n\n")
}

pub fn estimates(estimates: &[Estimate], matches: u64, cost: f64, budget: Option<f64>) -> String {
    if estimates.is_empty() {
        return format!("No model plays, so the {matches} matches would cost nothing.");
    }
    let cells = estimates.iter().map(|it| {
        let counts = [it.questions, it.prompt_tokens, it.completion_tokens].map(|count| count.to_string());
        let answer = if it.is_usable { "legal" } else { "bad" };
        let cost = it.cost.map_or("no price".into(), |cost| format!("{cost:.4}"));
        [it.name.clone(), it.served_by.clone().unwrap_or_default(), answer.into()]
            .into_iter()
            .chain(counts)
            .chain([cost])
    });
    let table =
        output::table(&["Model", "Served by", "Its answer", "Requests", "Tokens in", "Tokens out", "Cost"], cells);
    let over =
        budget.filter(|budget| cost > *budget).map(|budget| format!(" The budget of {budget} would stop them early."));
    format!(
        "{table}\n\n {matches} matches would cost about {cost:.4}, if they are as long as random ones.{}",
        over.unwrap_or_default()
    )
}

fn ranked(table: &StandingsTable) -> Vec<Row<'_>> {
    let players = &table.players;
    let has_groups = players.iter().any(|player| player.group > Some(1));
    let mut rows = Vec::new();
    for (index, player) in table.ranking().into_iter().map(|index| (index, &players[index])) {
        let Standing { name, group, rank, .. } = player;
        let label = match (group, rank) {
            (Some(group), Some(rank)) if has_groups => format!("{group}.{rank} {name}"),
            (_, Some(rank)) => format!("{rank} {name}"),
            _ => format!("- {name}"),
        };
        rows.push(Row { index, player, label });
    }
    rows
}

fn last_boards(games: &[Game], results: &Results) -> Result<String> {
    let name_of = |address| results.table.players.iter().find(|it| it.address == address).map_or("?", |it| &it.name);
    let mut known = Vec::new();
    let mut boards = Vec::new();
    for game in games {
        let mut rules = game.rules()?;
        known.push((About::read(game, &mut rules)?.name, rules));
    }
    for MatchOfGame { played, game } in &results.matches[results.matches.len().saturating_sub(BOARDS_SHOWN)..] {
        let Some((_, rules)) = known.iter().find(|(name, _)| name == game) else { continue };
        let [a, b] = [(Seat::A, played.player_a), (Seat::B, played.player_b.unwrap_or_default())]
            .map(|(seat, address)| format!("{} {}", rules.seat_name(seat), name_of(address)));
        let board = rules.draw(&played.cells);
        let mark = if played.forfeit == Some(true) { " (a forfeit)" } else { "" };
        boards.push(format!("Match {}: {a}, {b}\n{board}\n{}{mark}", played.id, played.summary));
    }
    Ok(output::side_by_side(&boards))
}

fn standings(title: &str, rows: &[Row]) -> String {
    let cells = rows.iter().map(|Row { player, label, .. }| {
        let rating = player.rating.map_or("-".into(), |rating| rating.to_string());
        let interval = player.low.zip(player.high).map_or("-".into(), |(low, high)| format!("{low} to {high}"));
        let counts = [player.wins, player.losses, player.draws].map(|count| count.to_string());
        [label.clone(), short(player.address), rating, interval].into_iter().chain(counts)
    });
    let mut text = output::table(&[title, "Account", "Rating", "95% interval", "Won", "Lost", "Drawn"], cells);
    if rows.iter().any(|row| row.player.group > Some(1)) {
        text += "\n Places are GROUP.RANK. No path of matches joins the groups, so their ratings do not compare.";
    }
    text
}

fn head_to_head(rows: &[Row]) -> String {
    if rows.len() > MOST_IN_CROSS_TABLE {
        return format!(" With over {MOST_IN_CROSS_TABLE} players, each pair's record is only in --json.");
    }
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

/// The table of requests to engines and models, or `None` if only bots played.
fn answers(rows: &[Row], spent: Spend) -> Option<String> {
    let asked: Vec<_> = rows.iter().filter(|row| row.player.effort.questions > 0).collect();
    let cells = asked.iter().map(|Row { player: Standing { effort, forfeits, .. }, label, .. }| {
        let counts = [effort.questions, effort.bad_answers, effort.unanswered, u64::from(*forfeits)];
        let about = if effort.estimated { "about " } else { "" };
        let costs = [
            format!("{:.1} s", effort.time_s),
            format!("{about}{}", effort.prompt_tokens),
            format!("{about}{}", effort.completion_tokens),
            format!("{about}{:.4}", effort.cost),
        ];
        [label.clone()].into_iter().chain(counts.map(|count| count.to_string())).chain(costs)
    });
    let columns = ["Answers", "Asked", "Bad", "Missing", "Forfeits", "Time", "Tokens in", "Tokens out", "Cost"];
    let Spend { cost, at_most, is_estimated } = spent;
    let total = match is_estimated {
        true => format!(
            "\n Spent, with unfinished matches: an estimated {cost:.4}, since some replies were lost or came with no \
             count of tokens.\n A budget is charged the most that it can have been: {at_most:.4}"
        ),
        false if cost > 0.0 => format!("\n Spent, with unfinished matches: {cost:.4}"),
        false => String::new(),
    };
    (!asked.is_empty()).then(|| output::table(&columns, cells) + &total)
}
