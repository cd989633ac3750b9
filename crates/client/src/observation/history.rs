//! The turns of a match as a player may know them: who took each turn, and its name unless it is a secret.

use std::ops::Range;

use serde::Serialize;
use turngrid_domain::Seat;
use turngrid_rules::{Line, Mover, Result, RulesRunner, SecretTurn};

use super::words::{Shown, seat_letter};
use crate::{memory::Replay, mover_name};

/// Turns in order. JSON has them as lists of equal length.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    turns: Vec<TurnName>,
    /// Whether chance is a deck, so that its turns are cards and not rolls.
    has_cards: bool,
}

/// Who takes each of some turns, and whose hand each secret goes into.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Actors {
    /// `A`, `B` or `chance` for each turn.
    pub movers: Vec<&'static str>,
    /// For each turn, `A` or `B` if it is a hidden move or a face-down card of that seat. It is empty if no turn is.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub holders: Vec<Option<&'static str>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct TurnName {
    pub actor: Actor,
    /// `None` for a secret that the player may not see.
    pub name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Actor {
    Player(Seat),
    /// A player whose hand leaves one move, such as the answer to a shot.
    Forced(Seat),
    Hider(Seat),
    DealTo(Seat),
    /// A roll, or a card that is turned face up.
    Chance,
}

impl Actor {
    fn of(mover: Mover, secret: Option<SecretTurn>, is_forced: bool) -> Self {
        match (mover, secret) {
            (_, Some(secret)) if secret.is_card => Self::DealTo(secret.seat),
            (_, Some(secret)) => Self::Hider(secret.seat),
            (Mover::Seat(seat), None) if is_forced => Self::Forced(seat),
            (Mover::Seat(seat), None) => Self::Player(seat),
            (Mover::Chance, None) => Self::Chance,
        }
    }

    fn mover(self) -> Mover {
        match self {
            Self::Player(seat) | Self::Forced(seat) | Self::Hider(seat) => Mover::Seat(seat),
            Self::DealTo(_) | Self::Chance => Mover::Chance,
        }
    }

    fn holder(self) -> Option<Seat> {
        match self {
            Self::Hider(seat) | Self::DealTo(seat) => Some(seat),
            Self::Player(_) | Self::Forced(_) | Self::Chance => None,
        }
    }

    /// What stands for secrets that cannot be named, such as "2 face-down cards".
    pub fn count_secrets(self, count: usize) -> String {
        let what = if matches!(self, Self::DealTo(_)) { "face-down card" } else { "hidden move" };
        if count == 1 { format!("a {what}") } else { format!("{count} {what}s") }
    }
}

impl TurnName {
    fn of(line: &Line, turn: usize, mover: Mover, is_forced: bool, name: impl FnOnce() -> String) -> Self {
        let secret = line.secret_at(turn);
        let is_visible = secret.is_none_or(|secret| secret.is_known);
        Self { actor: Actor::of(mover, secret, is_forced), name: is_visible.then(name) }
    }

    /// Whether two turns can be told together.
    pub fn is_like(&self, other: &Self) -> bool {
        self.actor == other.actor && self.name.is_some() == other.name.is_some()
    }
}

/// Asks the rules about some of a line's turns.
pub(super) fn turn_names(line: &Line, rules: &mut RulesRunner, turns: Range<usize>) -> Result<Vec<TurnName>> {
    let name = |turn: usize| {
        let position = &line.positions()[turn];
        let mover = rules.mover(position)?;
        Ok(TurnName::of(line, turn, mover, rules.is_forced(position), || rules.move_name(position, line.moves()[turn])))
    };
    turns.map(name).collect()
}

impl History {
    /// Some of the turns of a line that has been named.
    pub(super) fn of(replay: &Replay, turns: Range<usize>) -> Self {
        let Replay { line, names, movers, are_forced, .. } = replay;
        let name = |turn: usize| TurnName::of(line, turn, movers[turn], are_forced[turn], || names[turn].clone());
        Self { turns: turns.map(name).collect(), has_cards: line.secrets().iter().any(|secret| secret.is_card) }
    }

    /// Whether there are no turns.
    pub fn is_empty(&self) -> bool {
        self.turns.is_empty()
    }

    /// Each turn's name, or `None` for a secret that the player may not see.
    pub fn names(&self) -> Vec<Option<String>> {
        self.turns.iter().map(|turn| turn.name.clone()).collect()
    }

    /// Who took each turn.
    pub fn actors(&self) -> Actors {
        let movers = self.turns.iter().map(|turn| mover_name(turn.actor.mover())).collect();
        let holders: Vec<_> = self.turns.iter().map(|turn| turn.actor.holder().map(seat_letter)).collect();
        Actors { movers, holders: if holders.iter().any(Option::is_some) { holders } else { Vec::new() } }
    }

    /// The same turns, with the way that records write a move after its name, where that differs.
    pub(super) fn with_notation(&self, notation: &[Option<String>]) -> Self {
        let mut noted = self.clone();
        for (turn, record) in noted.turns.iter_mut().zip(notation) {
            turn.name = turn.name.as_ref().zip(record.as_ref()).map(|(name, record)| with_record(name, record));
        }
        noted
    }

    /// For a prompt to the player in `seat`: each run of turns after who took it, with the shows in their places.
    pub(super) fn phrases(&self, seat: &str, shows: &[Shown]) -> Vec<String> {
        let mut phrases = Vec::new();
        let mut start = 0;
        for shown in shows.iter().filter(|shown| shown.turn <= self.turns.len()) {
            let round = &self.turns[start..shown.turn];
            phrases.extend(self.phrases_of(round, seat));
            phrases.push(describe_show(shown, round, seat));
            start = shown.turn;
        }
        phrases.extend(self.phrases_of(&self.turns[start..], seat));
        phrases
    }

    /// A forced move goes in brackets after the move that it answers. Otherwise the answer to one shot and the next
    /// shot would read as one event, "they miss b2".
    fn phrases_of(&self, turns: &[TurnName], seat: &str) -> Vec<String> {
        let mut phrases: Vec<String> = Vec::new();
        for run in turns.chunk_by(TurnName::is_like) {
            let phrase = self.phrase(run, seat);
            match phrases.last_mut().filter(|_| matches!(run[0].actor, Actor::Forced(_))) {
                Some(answered) => *answered += &format!(" ({phrase})"),
                None => phrases.push(phrase),
            }
        }
        phrases
    }

    fn phrase(&self, run: &[TurnName], seat: &str) -> String {
        let actor = run[0].actor;
        let what = joined_names(run.iter()).unwrap_or_else(|| actor.count_secrets(run.len()));
        let who = |of: Seat| if seat_letter(of) == seat { "you" } else { "they" };
        match actor {
            Actor::Player(of) => format!("{} {what}", who(of)),
            Actor::Forced(of) => format!("{}: {what}", who(of)),
            Actor::Hider(of) if run[0].name.is_some() => format!("{} hid {what}", who(of)),
            Actor::Hider(of) => format!("{} made {what}", who(of)),
            Actor::DealTo(of) => format!("{} got {what}", who(of)),
            Actor::Chance if self.has_cards => format!("chance gave {what}"),
            Actor::Chance => format!("rolled {what}"),
        }
    }
}

/// The hands, unless they are no more than the round's secrets, which have just been listed.
fn describe_show(Shown { yours, opponents, .. }: &Shown, round: &[TurnName], seat: &str) -> String {
    let secrets_of = |is_yours: bool| {
        let is_theirs = |holder| (seat_letter(holder) == seat) == is_yours;
        joined_names(round.iter().filter(|turn| turn.actor.holder().is_some_and(is_theirs)))
    };
    if secrets_of(true).as_ref() == Some(yours) && secrets_of(false).as_ref() == Some(opponents) {
        return "hands shown".into();
    }
    format!("you showed {yours} and they showed {opponents}")
}

/// The turns' names, unless one is a secret. Commas separate them if a name has a space of its own.
fn joined_names<'a>(turns: impl Iterator<Item = &'a TurnName>) -> Option<String> {
    let names: Vec<&str> = turns.map(|turn| turn.name.as_deref()).collect::<Option<_>>()?;
    Some(names.join(if names.iter().any(|name| name.contains(' ')) { ", " } else { " " }))
}

/// A move's name, and after it the way that records write the move, if that differs.
pub(super) fn with_record(name: &str, record: &str) -> String {
    if name == record { name.to_owned() } else { format!("{name} ({record})") }
}
