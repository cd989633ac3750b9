//! Checks an exported match against the other files in its season's folder.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    path::Path,
};

use alloy_primitives::{Address, B256, keccak256};
use serde_json::json;
use turngrid_agent::strategy::ATTEMPTS;
use turngrid_rules::{Line, RulesRunner};

use super::{
    dice,
    ending::{self, Ending},
};
use crate::{
    Exported, InSeason, Result, SavedSeason,
    answers::{self, LastAnswers},
    competitor::account_key,
    lines,
    plan::{PlannedPlayer, SavedPlan},
    schedule::{Schedule, ScheduledMatch},
    tournament::MATCH_LIMIT,
};

pub struct SeasonCheck<'a> {
    plan: &'a SavedPlan,
    /// `None` for a comparison, whose schedule depends on flags that the folder does not record.
    schedule: Option<Schedule>,
    /// Each player's account, if the season was played on the embedded chain.
    accounts: Option<Vec<Address>>,
    /// The hash of each line of `matches.jsonl`, by match number, unless that is the file being checked.
    own_copy: Option<HashMap<u64, B256>>,
    answers: HashMap<(u64, String), LastAnswers>,
    numbers_seen: BTreeSet<u64>,
}

impl<'a> SeasonCheck<'a> {
    pub fn new(season: &'a SavedSeason, export: &Path) -> Result<Self> {
        let plan = &season.plan;
        let is_season = plan.matches.is_none() && plan.players.len() >= 2 && !plan.games.is_empty();
        let seed = plan.seeds.public_seed.0;
        let host = turngrid_client::keys::development();
        let account =
            |(place, player): (usize, &PlannedPlayer)| account_key(&host, seed, place, &player.name).address();
        let own_file = season.matches_file();
        let is_other_file = fs::canonicalize(&own_file).is_ok_and(|own| Some(own) != fs::canonicalize(export).ok());
        Ok(Self {
            plan,
            schedule: is_season.then(|| Schedule::new(plan.players.len(), plan.games.len(), seed)),
            accounts: (is_season && plan.chain.is_none())
                .then(|| plan.players.iter().enumerate().map(account).collect()),
            own_copy: is_other_file.then(|| hashes_of_lines(&own_file)).transpose()?,
            answers: answers::last_answers(&season.path)?,
            numbers_seen: BTreeSet::new(),
        })
    }

    /// Fails if the match contradicts the folder. Whatever the folder cannot confirm is added to `unchecked`.
    pub fn check(
        &mut self,
        exported: &Exported,
        line: &Line,
        ending: Ending,
        rules: &mut RulesRunner,
        unchecked: &mut BTreeSet<&'static str>,
    ) -> Result<(), String> {
        let season = exported.season.filter(|season| (1..=MATCH_LIMIT).contains(&season.number));
        let season = season.ok_or("it is not one of this season's matches")?;
        let players = self.players_of(exported, &season)?;
        let scheduled = self.schedule.as_ref().map(|schedule| schedule.scheduled(season.number as usize - 1));
        match &scheduled {
            Some(scheduled) => self.check_schedule(exported, &season, scheduled)?,
            None => unchecked.extend(["the schedule"]),
        }
        if self.own_copy.as_ref().is_some_and(|own| own.get(&season.number) != Some(&hash_of(exported))) {
            return Err("it differs from the match in the season's matches.jsonl".into());
        }

        if rules.is_dealt() {
            let seed = self.plan.seeds.known_seed_of(season.number).filter(|_| self.plan.chain.is_none());
            match seed.zip(scheduled) {
                Some((seed, scheduled)) => {
                    let is_repeated = self.plan.repeat_dice == Some(true) || players.iter().all(|it| it.is_bot());
                    let dice = seed.dice(&scheduled, season.number, is_repeated);
                    if !dice::are_derived_from(dice, &exported.origin, line, rules)
                        .map_err(|error| error.to_string())?
                    {
                        return Err("its rolls or hands are not the ones that the season's seed gives".into());
                    }
                }
                None => unchecked.extend([dice::UNCHECKED]),
            }
        }
        if !self.check_ending(&season, players, line, ending)? {
            unchecked.insert(ending::UNCHECKED);
        }
        if !self.numbers_seen.insert(season.number) {
            return Err("an earlier line has the same number".into());
        }
        Ok(())
    }

    fn players_of(&self, exported: &Exported, season: &InSeason) -> Result<[&'a PlannedPlayer; 2], String> {
        let names = exported.transcript.names.clone().unwrap_or_default();
        let [Some(a), Some(b)] = names.map(|name| self.plan.players.iter().find(|player| player.name == name)) else {
            return Err("it names a player that season.json does not have".into());
        };
        if season.pinned != [a.rating, b.rating] {
            return Err("its pinned ratings are not those in season.json".into());
        }
        if season.random_moves != self.plan.openings {
            return Err("its random_moves are not the openings in season.json".into());
        }
        Ok([a, b])
    }

    fn check_schedule(&self, exported: &Exported, season: &InSeason, scheduled: &ScheduledMatch) -> Result<(), String> {
        let names = scheduled.seats.map(|seat| self.plan.players[seat].name.clone());
        if exported.transcript.names != Some(names) || exported.origin.game != self.plan.games[scheduled.game].0 {
            return Err(format!(
                "the schedule has another game, or other players or seats, as match {}",
                season.number
            ));
        }
        let Some(accounts) = &self.accounts else { return Ok(()) };
        let played = &exported.transcript.played;
        let return_of = scheduled.return_of.map(|first| first as u64 + 1);
        let has_accounts = exported.players() == scheduled.seats.map(|seat| accounts[seat]);
        if has_accounts && played.id == season.number && played.rematch_of == return_of {
            Ok(())
        } else {
            Err("its accounts, its id or its rematch_of are not those of the season".into())
        }
    }

    /// Returns whether the folder confirms the ending.
    fn check_ending(
        &self,
        season: &InSeason,
        players: [&PlannedPlayer; 2],
        line: &Line,
        ending: Ending,
    ) -> Result<bool, String> {
        let last_turn = line.moves().len() as u16;
        let answers = players.map(|player| self.answers.get(&(season.number, player.name.clone())));
        if answers.iter().flatten().any(|answers| answers.reflected_at.is_some_and(|turn| turn != last_turn)) {
            return Err("answers.jsonl has this match end after another number of moves".into());
        }
        let at_last_turn = |seat: usize| answers[seat].filter(|answers| answers.turn == last_turn);
        let contradiction = match ending {
            Ending::ByTheRules | Ending::Timeout | Ending::Cheating => return Ok(true),
            Ending::Resignation { seat } | Ending::Forfeit { seat } if players[seat].is_bot() => "a bot never resigns",
            Ending::Resignation { seat } => match at_last_turn(seat) {
                Some(answers) if answers.ends_match => return Ok(true),
                None if answers[seat].is_none_or(|answers| answers.turn < last_turn) => return Ok(false),
                _ => "answers.jsonl has the loser play on",
            },
            Ending::Forfeit { seat } => {
                let effort = season.effort[seat];
                let count = at_last_turn(seat).map_or(0, |answers| answers.count);
                let has_played_on = answers[seat].is_some_and(|answers| answers.turn > last_turn);
                if count >= ATTEMPTS {
                    return Ok(true);
                } else if !has_played_on && effort.unanswered.saturating_add(effort.bad_answers) >= ATTEMPTS as u64 {
                    return Ok(false);
                }
                "the loser did not fail often enough to forfeit"
            }
            Ending::AgreedDraw if players.iter().any(|player| player.is_bot()) => "a bot never agrees to a draw",
            Ending::AgreedDraw => return Ok((0..2).filter_map(at_last_turn).any(|answers| answers.ends_match)),
        };
        Err(format!("its ending contradicts the season's files: {contradiction}"))
    }
}

fn hash_of(exported: &Exported) -> B256 {
    keccak256(json!(exported).to_string())
}

fn hashes_of_lines(path: &Path) -> Result<HashMap<u64, B256>> {
    let mut hashes = HashMap::new();
    lines::read(path, |_, line: serde_json::Result<Exported>, _| {
        hashes.extend(line.ok().and_then(|line| Some((line.season?.number, hash_of(&line)))));
        Ok(())
    })?;
    Ok(hashes)
}
