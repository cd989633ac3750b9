use std::{io, thread, time::Duration};

use alloy_primitives::{Address, B256, U256};
use anyhow::{Result, ensure};
use clap::Args;
use turngrid_bindings::{ITurnGame::*, mark};
use turngrid_client::{Game, Key, Match, Rules, agent::Agent, keys, offered_or_joined, opponent_of, strategy, summary};

use crate::{
    options::{self, Place, Wallet},
    output::{self, Output},
};

const POLL: Duration = Duration::from_secs(1);

/// Play a match in the terminal: against a bot with no set-up, or against anyone on a node or a gateway.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid play --game ConnectFour --against steady
  turngrid play --rpc-url http://127.0.0.1:8545 --match 7")]
pub struct Play {
    /// Play this bot on the embedded chain. With no node or gateway named, it is `search`.
    #[arg(long, value_parser = options::strategy_names(), ignore_case = true, value_name = "STRATEGY")]
    against: Option<String>,
    /// Let the bot move first.
    #[arg(long, conflicts_with_all = ["id", "opponent"])]
    second: bool,
    /// Join or resume this match. Otherwise your own match is resumed, or the lobby is used.
    #[arg(long = "match", value_name = "ID", conflicts_with_all = ["against", "opponent"])]
    id: Option<u64>,
    /// Challenge this account.
    #[arg(long, value_name = "ADDRESS", value_parser = options::address, conflicts_with = "against")]
    opponent: Option<Address>,
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    wallet: Wallet,
}

/// A person at a game.
struct Person<'a> {
    game: &'a Game,
    key: Key,
    me: Address,
    out: &'a Output,
}

impl Play {
    pub fn run(self, out: &Output) -> Result<()> {
        let network = &self.place.network;
        let names_a_chain = network.rpc.url()?.is_some() || network.gateway.is_some();
        let names_a_match = self.id.is_some() || self.opponent.is_some() || self.place.choice.address.is_some();
        if self.against.is_none() && !self.second && (names_a_chain || names_a_match) {
            let game = self.place.open()?;
            let key = self.wallet.key(&*game.chain)?;
            let person = Person { game: &game, me: game.chain.actor(key.address())?, key, out };
            return person.play(self.find_match(&person)?, None);
        }

        let key = keys::development();
        let game = self.place.rehearsal(&key)?;
        let brain = strategy::named(self.against.as_deref().unwrap_or("search"), rand::random())?;
        let mut bot = Agent::new(&game, keys::derive(&key, "bot"), brain)?;
        let id = if self.second { bot.offer()? } else { offered_or_joined(&game.send(&key, createMatchCall)?)? };
        if self.second {
            game.send(&key, joinMatchCall { id })?;
        } else {
            bot.accept(&game.read(getMatchCall { id })?)?;
        }
        Person { game: &game, me: key.address(), key, out }.play(id, Some(bot))
    }

    fn find_match(&self, Person { game, key, me, .. }: &Person) -> Result<U256> {
        let suits = |view: &MatchView| self.opponent.is_none_or(|opponent| opponent_of(view, *me) == opponent);
        let found = match self.id {
            Some(id) => Some(game.view(id)?),
            None => {
                let mut candidates = game.read(getMatchesForCall { account: *me })?;
                candidates.sort_by_key(|view| (view.currentTurn != *me, view.status != Status::Active));
                candidates.extend(game.offers_to(Address::ZERO, 1)?.0.into_iter().filter(|_| self.opponent.is_none()));
                candidates.into_iter().find(suits)
            }
        };
        let mined = match found {
            Some(view) if view.status == Status::Open && view.creator != *me => {
                game.send(key, joinMatchCall { id: view.matchId })?
            }
            Some(view) => {
                ensure!([view.playerA, view.playerB].contains(me), "{me} does not play in match {}", view.matchId);
                return Ok(view.matchId);
            }
            None => game.send(key, issueChallengeCall::from((self.opponent.unwrap_or_default(), B256::ZERO)))?,
        };
        Ok(offered_or_joined(&mined)?)
    }
}

impl Person<'_> {
    fn play(&self, id: U256, mut bot: Option<Agent>) -> Result<()> {
        let (mut rules, mut shown) = (self.game.rules()?, None);
        loop {
            let view = self.game.read(getMatchCall { id })?;
            let my_mark = if view.playerA == self.me { "X" } else { "O" };
            let standing =
                || format!("\n{}\nMatch {id}, you are {my_mark}. {}.", rules.draw(&view.cells), summary(&view));
            match (view.status, &mut bot) {
                (Status::Active, _) if view.expired => drop(self.game.send(&self.key, claimTimeoutCall { id })?),
                (Status::Active, _) if view.currentTurn == self.me => {
                    if !self.take_turn(&view, &mut rules)? {
                        let resume =
                            if bot.is_some() { String::new() } else { format!(" Resume it with --match {id}.") };
                        return self.out.result(Match::from(&view), format!("You left the match.{resume}"));
                    }
                }
                (Status::Active, Some(bot)) => drop(bot.make_move(&view, Duration::MAX, Duration::MAX)?),
                (Status::Active | Status::Open, _) if !view.expired => {
                    if shown.replace((view.status, view.totalTurns)) != Some((view.status, view.totalTurns)) {
                        self.out.say(standing());
                    }
                    thread::sleep(POLL);
                }
                _ => return self.out.result(Match::from(&view), standing()),
            }
        }
    }

    /// Asks until it has sent a move or a resignation. It is `false` if the person left instead.
    fn take_turn(&self, view: &MatchView, rules: &mut Rules) -> Result<bool> {
        let (id, time_left) = (view.matchId, output::time_left(view, self.game.chain.head()?.now));
        let moves = view.legalMoves.iter().map(u8::to_string).collect::<Vec<_>>().join(" ");
        self.out.say(format!("\n{}\n{}, with {time_left} left.", with_hints(view, rules)?, summary(view)));
        loop {
            self.out.say(format!("Your move ({moves}), resign or quit:"));
            let Some(line) = io::stdin().lines().next().transpose()? else { return Ok(false) };
            let answer = line.trim().to_ascii_lowercase();
            let sent = match (answer.as_str(), answer.parse().ok().filter(|chosen| view.legalMoves.contains(chosen))) {
                ("quit" | "q", _) => return Ok(false),
                ("resign", _) => self.game.send(&self.key, resignCall { id }),
                (_, Some(r#move)) => {
                    self.game.send(&self.key, submitMoveCall { id, r#move, turn: view.totalTurns, tag: B256::ZERO })
                }
                _ => {
                    self.out.say("That is not a legal move.");
                    continue;
                }
            };
            // The match may have moved on while the person thought.
            match sent {
                Err(error) if error.is_from_contract() => self.out.say(error),
                other => drop(other?),
            }
            return Ok(true);
        }
    }
}

/// The board, with each move's number in the empty cell that it would fill.
fn with_hints(view: &MatchView, rules: &mut Rules) -> Result<String> {
    let mut labels: Vec<String> = view.cells.iter().map(|cell| mark(*cell).to_owned()).collect();
    for &chosen in &view.legalMoves {
        let (next, _) = rules.apply(view.board, chosen)?;
        let filled = view.cells.iter().zip(rules.cells(next)?).position(|(before, after)| *before == 0 && after != 0);
        filled.into_iter().for_each(|cell| labels[cell] = chosen.to_string());
    }
    let width = labels.iter().map(String::len).max().unwrap_or(1);
    let row = |labels: &[String]| labels.iter().map(|label| format!("{label:>width$}")).collect::<Vec<_>>().join(" ");
    Ok(labels.chunks(usize::from(rules.columns.max(1))).map(row).collect::<Vec<_>>().join("\n"))
}
