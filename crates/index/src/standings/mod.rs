//! Bradley–Terry ratings on the Elo scale. They depend on each pair's totals alone, so not on the order of the matches.

mod fit;
mod samples;

use std::{cmp::Reverse, collections::BTreeMap};

use alloy_primitives::Address;
pub use samples::RatedMatch;
use samples::Samples;
use serde::{Deserialize, Serialize};

use crate::history::{History, PastMatch};

/// The mean rating of every group.
pub const MEAN_RATING: i32 = 1500;
/// A lead of 400 points means odds of ten to one.
const POINTS_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
/// Standard errors on each side of a 95% interval.
const Z_95: f64 = 1.96;

/// A player's rating and record, over the matches that [count](PastMatch::is_rated).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rated {
    /// Its account.
    pub address: Address,
    /// What it is called. A name proves nothing.
    pub name: Option<String>,
    /// Its rating.
    pub rating: i32,
    /// The lower end of the 95% interval.
    pub low: i32,
    /// The upper end.
    pub high: i32,
    /// Matches won.
    pub wins: u32,
    /// Matches lost.
    pub losses: u32,
    /// Matches drawn.
    pub draws: u32,
    /// Players whom a path of matches joins share a group, numbered from 1 by size. Ratings compare only within one.
    pub group: u32,
    /// Its place in its group, from 1. Equal ratings share a place.
    pub rank: u32,
}

/// The results between each pair of players.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Results {
    /// By pair, lower address first: the wins of each, and the draws.
    pairs: BTreeMap<[Address; 2], [u32; 3]>,
    /// By pair, where it is known how the matches were played. That changes the intervals, and never a rating.
    samples: BTreeMap<[Address; 2], Samples>,
    /// The players whose ratings are given.
    anchors: BTreeMap<Address, i32>,
}

/// Rates everyone who has a match that counts: group by group, best first. The names are for the caller to fill in.
pub fn of<'a>(matches: impl IntoIterator<Item = &'a PastMatch>) -> Vec<Rated> {
    let mut results = Results::default();
    matches.into_iter().filter(|game| game.is_rated()).for_each(|game| results.add(game.players, game.winner));
    results.standings()
}

/// Rates the players of a game's deployments together, under the names that they chose. The latest comes first.
pub fn named<'a>(histories: impl IntoIterator<Item = &'a History> + Clone) -> Vec<Rated> {
    let name_of =
        |player| histories.clone().into_iter().find_map(|history| history.profiles.get(&player)?.name.clone());
    let rated = of(histories.clone().into_iter().flat_map(|history| history.matches.values()));
    rated.into_iter().map(|rated| Rated { name: name_of(rated.address), ..rated }).collect()
}

/// One player's rating before and after each of its latest matches, oldest first, with its rivals' ratings held fixed.
/// `records` has a rival's rating with the wins, losses and draws against it. `latest` has a rival's rating with an index
/// into such a record, newest first.
pub fn trail(records: impl Iterator<Item = (i32, [u32; 3])>, latest: &[(i32, usize)]) -> Vec<i32> {
    let mut by_rating = BTreeMap::<i32, [u32; 3]>::new();
    records.for_each(|(rating, record)| add_to(by_rating.entry(rating).or_default(), record));
    let mut trail = Vec::new();
    let mut strength = 0.0;
    let mut latest = latest.iter();
    loop {
        let logits = |rating: i32| f64::from(rating - MEAN_RATING) / POINTS_PER_LOGIT;
        strength = fit::alone(strength, by_rating.iter().map(|(rating, record)| (logits(*rating), *record)));
        trail.push(points(strength));
        let Some((rating, result)) = latest.next() else { break };
        by_rating.entry(*rating).and_modify(|record| record[*result] = record[*result].saturating_sub(1));
    }
    trail.reverse();
    trail
}

fn points(logits: f64) -> i32 {
    MEAN_RATING + (logits * POINTS_PER_LOGIT).round() as i32
}

fn add_to(total: &mut [u32; 3], record: [u32; 3]) {
    total.iter_mut().zip(record).for_each(|(total, more)| *total += more);
}

impl Results {
    /// Counts one match. With no winner it is a draw.
    pub fn add(&mut self, [a, b]: [Address; 2], winner: Option<Address>) {
        self.add_record([a, b], [Some(a), Some(b), None].map(|possible| u32::from(possible == winner)));
    }

    /// Counts a match whose moves are known. If it replays an earlier opening with the seats swapped, `return_of` is that
    /// earlier match, which must be counted too.
    pub fn add_played(&mut self, played: RatedMatch, return_of: Option<RatedMatch>) {
        let [a, b] = played.players;
        self.add([a, b], played.winner);
        self.samples.entry([a.min(b), a.max(b)]).or_default().add(played, return_of);
    }

    /// How many of those matches were the same as an earlier one.
    pub fn repeats(&self) -> u32 {
        self.samples.values().map(Samples::repeats).sum()
    }

    /// Fixes a player's rating, and shifts the rest of its group to fit. If a group has several such players, their mean is fixed.
    pub fn pin(&mut self, player: Address, rating: i32) {
        self.anchors.insert(player, rating);
    }

    /// Counts the wins, losses and draws of one player against another.
    pub fn add_record(&mut self, [a, b]: [Address; 2], [wins, losses, draws]: [u32; 3]) {
        // Only the minimal listing lets an account play itself.
        if a != b && wins + losses + draws > 0 {
            let (pair, record) = if a < b { ([a, b], [wins, losses, draws]) } else { ([b, a], [losses, wins, draws]) };
            add_to(self.pairs.entry(pair).or_default(), record);
        }
    }

    /// Rates everyone: group by group, best first.
    pub fn standings(&self) -> Vec<Rated> {
        self.groups().iter().zip(1..).flat_map(|(members, group)| self.rate(members, group)).collect()
    }

    /// The sets of players whom matches connect, largest first, and each in the order of its addresses.
    fn groups(&self) -> Vec<Vec<Address>> {
        let mut unvisited = BTreeMap::<Address, Vec<Address>>::new();
        for [a, b] in self.pairs.keys() {
            unvisited.entry(*a).or_default().push(*b);
            unvisited.entry(*b).or_default().push(*a);
        }
        let mut groups = Vec::new();
        while let Some((first, mut reached)) = unvisited.pop_first() {
            let mut members = vec![first];
            while let Some(player) = reached.pop() {
                if let Some(rivals) = unvisited.remove(&player) {
                    members.push(player);
                    reached.extend(rivals);
                }
            }
            members.sort_unstable();
            groups.push(members);
        }
        groups.sort_by_key(|members| Reverse(members.len()));
        groups
    }

    fn rate(&self, members: &[Address], group: u32) -> Vec<Rated> {
        let mut pairings = Vec::new();
        let mut records = vec![[0; 3]; members.len()];
        let mut without_repeats = Vec::new();
        for (a, address) in members.iter().enumerate() {
            let as_lower = self.pairs.range([*address, Address::ZERO]..).take_while(|(pair, _)| pair[0] == *address);
            for ([_, rival], &[wins, losses, draws]) in as_lower {
                let b = members.partition_point(|member| member < rival);
                let samples = self.samples.get(&[*address, *rival]);
                let design_effect = samples.map_or(1.0, Samples::design_effect);
                let pairing = |weight: f64| {
                    let [wins, losses, draws] = [wins, losses, draws].map(|count| f64::from(count) * weight);
                    fit::Pairing { a, b, wins, losses, draws, design_effect }
                };
                pairings.push(pairing(1.0));
                without_repeats.push(pairing(samples.map_or(1.0, Samples::weight)));
                add_to(&mut records[a], [wins, losses, draws]);
                add_to(&mut records[b], [losses, wins, draws]);
            }
        }

        let anchors = members.iter().enumerate().filter_map(|(place, it)| Some((place, *self.anchors.get(it)?)));
        let (places, ratings): (Vec<usize>, Vec<i32>) = anchors.unzip();
        let estimates = fit::estimate(members.len(), &pairings, &places);
        // A rating depends on the totals alone, so that every command gives the same one. Repeats must not narrow its
        // interval, which therefore also covers the interval that the different matches give by themselves.
        let cautious = (self.repeats() > 0).then(|| fit::estimate(members.len(), &without_repeats, &places));
        let cautious = cautious.as_ref().unwrap_or(&estimates);
        let lift = ratings.iter().map(|rating| f64::from(*rating) - f64::from(MEAN_RATING)).sum::<f64>();
        let points = |logits: f64| points(logits + lift / ratings.len().max(1) as f64 / POINTS_PER_LOGIT);
        let mut players: Vec<Rated> = (members.iter().zip(records).zip(estimates.iter().zip(cautious)))
            .map(|((address, [wins, losses, draws]), (estimate, cautious))| Rated {
                address: *address,
                name: None,
                rating: points(estimate.strength),
                low: points(estimate.bound(-Z_95).min(cautious.bound(-Z_95))),
                high: points(estimate.bound(Z_95).max(cautious.bound(Z_95))),
                wins,
                losses,
                draws,
                group,
                rank: 0,
            })
            .collect();
        players.sort_by_key(|player| Reverse(player.rating));
        for place in 0..players.len() {
            let rating = players[place].rating;
            players[place].rank = players.partition_point(|player| player.rating > rating) as u32 + 1;
        }
        players
    }
}

#[cfg(test)]
mod tests;
