//! How an observation writes seats, results, hands and counters.

use alloy_primitives::Address;
use serde::Serialize;
use turngrid_domain::{Match, Outcome, Seat, Status, dealing::Ending};
use turngrid_rules::Counter;

use crate::reason_name;

/// Two hands that were shown.
#[derive(Clone, Debug, Serialize)]
pub struct Shown {
    /// How many moves came before it.
    pub turn: usize,
    /// The player's own.
    pub yours: String,
    /// The opponent's.
    pub opponents: String,
}

/// A number that is shown beside the board, such as a pot or a score.
#[derive(Clone, Debug, Serialize)]
pub struct CounterJson {
    /// What it counts.
    pub name: String,
    /// `A` or `B`, if it belongs to a seat.
    pub owner: Option<&'static str>,
    /// Its value.
    pub value: i64,
}

/// How a match ends for a player, unless its closing audit finds a fault or a player runs out of time.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct EndingJson {
    /// `won`, `lost` or `drawn`.
    pub result: &'static str,
    /// `Win`, `Resignation` or `Draw`.
    pub reason: &'static str,
}

impl From<Counter> for CounterJson {
    fn from(Counter { name, owner, value }: Counter) -> Self {
        Self { name, owner: owner.map(seat_letter), value }
    }
}

impl EndingJson {
    /// An ending from the side of the player in `seat`.
    pub fn for_seat(seat: Seat, Ending { outcome, reason }: Ending) -> Self {
        let result = match (outcome, seat) {
            (Outcome::AWins, Seat::A) | (Outcome::BWins, Seat::B) => "won",
            (Outcome::AWins | Outcome::BWins, _) => "lost",
            _ => "drawn",
        };
        Self { result, reason: reason_name(reason) }
    }
}

/// Counters on one line, with those of A and of B after these labels, or `None` if the game's `status` text has
/// every counter already.
pub fn describe_counters(counters: &[CounterJson], status: Option<&str>, labels: [&str; 2]) -> Option<String> {
    let status = status.unwrap_or_default().to_lowercase();
    let numbers: Vec<_> = status.split(|c: char| c != '-' && !c.is_ascii_digit()).flat_map(str::parse::<i64>).collect();
    if counters.iter().all(|counter| status.contains(&counter.name.to_lowercase()) && numbers.contains(&counter.value))
    {
        return None;
    }
    let [label_a, label_b] = labels;
    let mut sentences = Vec::new();
    for (owner, start) in
        [(Some("A"), format!("{label_a}: ")), (Some("B"), format!("{label_b}: ")), (None, String::new())]
    {
        let owned = counters.iter().filter(|counter| counter.owner == owner);
        let values: Vec<_> = owned.map(|counter| format!("{} {}", counter.name, counter.value)).collect();
        sentences.extend((!values.is_empty()).then(|| format!("{start}{}.", values.join(", "))));
    }
    Some(sentences.join(" "))
}

impl Shown {
    pub(super) fn to(seat: Seat, turn: usize, [a, b]: [String; 2]) -> Self {
        let (yours, opponents) = if seat == Seat::A { (a, b) } else { (b, a) };
        Self { turn, yours, opponents }
    }
}

/// `won`, `lost` or `drawn`, for a player of a settled match.
pub fn result_for(state: &Match, player: Address) -> Option<&'static str> {
    (state.status == Status::Settled).then(|| result_word(state.winner.unwrap_or_default(), player))
}

/// `won`, `lost` or `drawn`, for a player of a match that has this winner.
pub fn result_word(winner: Address, player: Address) -> &'static str {
    match winner {
        Address::ZERO => "drawn",
        _ if winner == player => "won",
        _ => "lost",
    }
}

/// `A` or `B`.
pub fn seat_letter(seat: Seat) -> &'static str {
    if seat == Seat::A { "A" } else { "B" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counters_are_told_unless_the_status_has_them_all() {
        let counter = |name: &str, owner, value| CounterJson { name: name.into(), owner, value };
        let counters = [counter("Score", Some("A"), -3), counter("Score", Some("B"), 3), counter("Pot", None, 4)];
        let told = |status| describe_counters(&counters, Some(status), ["Red", "Blue"]);
        assert_eq!(told("The pot is 4.").unwrap(), "Red: Score -3. Blue: Score 3. Pot 4.");
        assert!(told("The pot is 4. Score: Red -3, Blue 33.").is_some());
        assert_eq!(told("The pot is 4. Score: Red -3, Blue 3."), None);
        assert_eq!(describe_counters(&[], None, ["Red", "Blue"]), None);
    }
}
