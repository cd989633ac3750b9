mod match_loop;
mod matchmaking;
mod player;
mod screen;
mod turn;

use alloy_primitives::Address;
use anyhow::Result;
use clap::Args;
use player::HumanPlayer;
use turngrid_agent::{Agent, strategy::Player};
use turngrid_client::{Error, chain, keys};

use crate::{
    options::{self, Place, Wallet},
    output::Output,
};

/// Play a match in the terminal, against a bot with no set-up, or against anyone on a node or a gateway.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid play --game ConnectFour --against steady
  turngrid play --game Chess --second
  turngrid play --rpc-url http://127.0.0.1:8545 --match 7")]
pub struct Play {
    /// The opponent on the embedded chain: a strategy, engine:CMD or llm:MODEL. With no node or gateway, the default is
    /// `search`.
    #[arg(long, value_name = "PLAYER")]
    against: Option<String>,
    /// Let the bot move first.
    #[arg(long, conflicts_with_all = ["id", "opponent"])]
    second: bool,
    /// Join or resume this match. Without it, `play` resumes your active match, or accepts a challenge or an open
    /// offer, or makes an offer.
    #[arg(long = "match", value_name = "ID", conflicts_with_all = ["against", "opponent"])]
    id: Option<u64>,
    /// Challenge this account on a node or a gateway: an address or a name. For a bot with no node, use --against.
    #[arg(long, value_name = "PLAYER", value_parser = options::account, conflicts_with = "against")]
    opponent: Option<String>,
    #[command(flatten)]
    player_options: options::PlayerOptions,
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    wallet: Wallet,
}

impl Play {
    pub fn run(self, out: &Output) -> Result<()> {
        let names_a_chain = self.place.network.url()?.is_some();
        let names_a_match = self.id.is_some() || self.opponent.is_some() || self.place.choice.address.is_some();
        if self.against.is_none() && !self.second && (names_a_chain || names_a_match) {
            self.play_on_chain(out)
        } else {
            self.play_against_bot(out)
        }
    }

    fn play_on_chain(self, out: &Output) -> Result<()> {
        let game = self.place.open().map_err(|error| self.suggest_against(error))?;
        let key = self.wallet.key(&*game.chain)?;
        let person = HumanPlayer { game: &game, me: game.chain.actor(key.address())?, key, out };
        let id = match self.id {
            Some(id) => person.enter(&game.read_match(id)?)?,
            None => {
                let opponent = self.opponent.as_ref().map(|typed| self.place.account(&game, typed, out)).transpose();
                let opponent = opponent.map_err(|error| self.suggest_against(error))?;
                matchmaking::find_match(&person, opponent)?
            }
        };
        match_loop::play(&person, id, None)
    }

    /// Adds a hint to a failure to find the chain, the game or the opponent, since `--against` needs none of them.
    fn suggest_against(&self, error: anyhow::Error) -> anyhow::Error {
        let is_unreachable = matches!(error.downcast_ref(), Some(Error::Chain(chain::Error::Unreachable { .. })))
            || matches!(error.downcast_ref(), Some(chain::Error::Unreachable { .. }));
        let hint = match self.opponent.as_ref().and_then(|typed| typed.parse::<Player>().ok()) {
            Some(bot) if bot.is_built_in() => {
                format!("to play this bot with no node, pass `--against {}`", bot.kind.label())
            }
            Some(_) => "to play an engine or a model, pass it to `--against`".to_owned(),
            None if is_unreachable => "start one with `turngrid devnet`, or play a bot with `--against`".to_owned(),
            None => return error,
        };
        let flag = if self.opponent.is_some() { "--opponent challenges an account on" } else { "this match needs" };
        error.context(format!("{flag} a running chain ({hint})"))
    }

    fn play_against_bot(self, out: &Output) -> Result<()> {
        let key = keys::development();
        let file = self.player_options.file()?;
        let player = options::player(&file, self.against.as_deref().unwrap_or("search"))?;
        let game = self.place.private_copy(&key)?;
        let strategy = player.strategy(&self.player_options.setup(&file)?, rand::random())?;
        // Whoever knew a player's key would know its dice and hands, and the bot may be an engine.
        let key = if game.is_dealt() { keys::derive(&key, &rand::random::<u128>().to_string()) } else { key };
        let mut bot = Agent::new(&game, keys::derive(&key, "bot"), strategy)?;
        let person = HumanPlayer { game: &game, me: key.address(), key, out };
        let id = if self.second { bot.offer()? } else { person.offer(Address::ZERO)? };
        if self.second {
            person.enter(&game.read_match(id)?)?;
        } else {
            bot.accept(&game.read_match(id)?)?;
        }
        match_loop::play(&person, id, Some(bot))
    }
}
