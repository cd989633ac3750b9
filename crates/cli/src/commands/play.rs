use std::{io, thread, time::Duration};

use alloy_primitives::{Address, B256, U256};
use anyhow::{Result, ensure};
use clap::Args;
use turngrid_agent::{
    Agent,
    strategy::{Mind, Player},
};
use turngrid_bindings::ITurnGame::*;
use turngrid_client::{Game, Key, Match, keys, offered_or_joined, opponent_of, seat_of};
use turngrid_rules::{Line, Position, RulesRunner};

use crate::{
    options::{self, Place, Wallet},
    output::{self, Output},
};

const POLL: Duration = Duration::from_secs(1);

/// Play a match in the terminal: against a bot with no set-up, or against anyone on a node or a gateway.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid play --game ConnectFour --against steady
  turngrid play --game Chess --second
  turngrid play --rpc-url http://127.0.0.1:8545 --match 7")]
pub struct Play {
    /// Play this on the embedded chain: a strategy, engine:CMD or llm:MODEL. With no node or gateway named, it is
    /// `search`.
    #[arg(long, value_parser = options::player, value_name = "PLAYER")]
    against: Option<Player>,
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
    thinking: options::Thinking,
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
        let player = self.against.unwrap_or_else(|| Mind::BuiltIn("search").into());
        let strategy = player.strategy(&self.thinking.setup()?, rand::random())?;
        let mut bot = Agent::new(&game, keys::derive(&key, "bot"), strategy)?;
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
            let standing = || {
                let (board, seat) = (rules.draw(&view.cells), rules.seat_name(seat_of(&view, self.me)));
                format!("\n{board}\nMatch {id}, you are {seat}. {}.", rules.summary(&view))
            };
            match (view.status, &mut bot) {
                (Status::Active, _) if view.expired => {
                    self.game.send(&self.key, claimTimeoutCall { id })?;
                }
                (Status::Active, _) if view.currentTurn == self.me => {
                    if !self.take_turn(&view, &mut rules)? {
                        let resume =
                            if bot.is_some() { String::new() } else { format!(" Resume it with --match {id}.") };
                        return self
                            .out
                            .result(Match::named(&view, None, &mut rules)?, format!("You left the match.{resume}"));
                    }
                }
                (Status::Active, Some(bot)) => bot.make_move(&view, Duration::MAX, Duration::MAX)?,
                (Status::Active | Status::Open, _) if !view.expired => {
                    if shown.replace((view.status, view.totalTurns)) != Some((view.status, view.totalTurns)) {
                        self.out.say(standing());
                    }
                    thread::sleep(POLL);
                }
                _ => {
                    let text = standing();
                    return self.out.result(Match::named(&view, None, &mut rules)?, text);
                }
            }
        }
    }

    /// Asks until it has sent a move, an offer of a draw or a resignation. It is `false` if the person left instead.
    fn take_turn(&self, view: &MatchView, rules: &mut RulesRunner) -> Result<bool> {
        let (id, time_left) = (view.matchId, output::time_left(view, self.game.chain.head()?.now));
        let names = rules.move_names(Position::of(view))?;
        // The person can move without it, and a clock is running.
        let reply =
            self.latest_reply(view, rules).unwrap_or_else(|error| format!("The last move is unknown: {error}\n"));
        let board = with_hints(view, &names, rules)?;
        self.out.say(format!("\n{reply}{board}\n{}, with {time_left} left.", rules.summary(view)));
        let draw_offer = self.game.read(drawOfferedByCall { id });
        // Games of the first release lack the function.
        let has_draws = !draw_offer.as_ref().is_err_and(|error| error.is_from_contract());
        match draw_offer.unwrap_or_default() {
            Address::ZERO => {}
            player if player == self.me => self.out.say("You have offered a draw. It is still your move."),
            _ => self.out.say("Your opponent offers a draw. Type draw to accept it."),
        }
        loop {
            self.out.say(format!("Your move ({}), help, draw, resign or quit:", names.join(" ")));
            let Some(line) = io::stdin().lines().next().transpose()? else { return Ok(false) };
            // A game may have a move called "q" or "help".
            let sent = match (rules.find_move(Position::of(view), &line)?, line.trim().to_ascii_lowercase().as_str()) {
                (Some(r#move), _) => {
                    self.game.send(&self.key, submitMoveCall { id, r#move, turn: view.totalTurns, tag: B256::ZERO })
                }
                (None, "quit" | "q") => return Ok(false),
                (None, "resign") => self.game.send(&self.key, resignCall { id }),
                (None, "draw") if !has_draws => {
                    self.out.say("This game has no offers of a draw.");
                    continue;
                }
                (None, "draw") => self.game.send(&self.key, offerDrawCall { id, turn: view.totalTurns }),
                (None, "help" | "?") => {
                    let words = rules.how_to_play().unwrap_or_else(|| "Type one of the moves listed.".into());
                    self.out.say(output::quote("How to play", &Some(words)).trim_end());
                    continue;
                }
                (None, _) => {
                    self.out.say("That is not a legal move.");
                    continue;
                }
            };
            // The match may have moved on while the person thought.
            match sent {
                Err(error) if error.is_from_contract() => self.out.say(error),
                Err(error) => return Err(error.into()),
                Ok(_) => {}
            }
            return Ok(true);
        }
    }

    /// A line with what the opponent has played since the person's last move, or nothing.
    fn latest_reply(&self, view: &MatchView, rules: &mut RulesRunner) -> Result<String> {
        let played = self.game.past_match(view.matchId.saturating_to())?;
        let (names, i_am_a) = (Line::replay(rules, played.line())?.names(rules), view.playerA == self.me);
        let since = played.moves.iter().rposition(|made| made.by_a == i_am_a).map_or(0, |mine| mine + 1);
        let opponent = rules.seat_name(if i_am_a { Seat::B } else { Seat::A });
        Ok(match &names[since..] {
            [] => String::new(),
            reply => format!("{opponent} played {}.\n", reply.join(" ")),
        })
    }
}

/// The board with its coordinates or, where moves have only numbers, with each in the empty cell that it would fill.
fn with_hints(view: &MatchView, names: &[String], rules: &mut RulesRunner) -> Result<String> {
    if names.iter().any(|name| name.parse::<u8>().is_err()) {
        return Ok(rules.draw(&view.cells));
    }
    let mut hints = vec![None; view.cells.len()];
    for (&chosen, name) in view.legalMoves.iter().zip(names) {
        let (next, _) = rules.apply(Position::of(view), chosen)?;
        let filled = view.cells.iter().zip(rules.cells(next)?).position(|(before, after)| *before == 0 && after != 0);
        if let Some(cell) = filled {
            hints[cell] = Some(name.as_str());
        }
    }
    let diagram = rules.diagram();
    let labels = hints.into_iter().zip(&view.cells).map(|(hint, cell)| hint.unwrap_or(diagram.symbol(*cell)));
    Ok(diagram.lay_out(&labels.collect::<Vec<_>>()))
}
