use anyhow::{Result, ensure};
use clap::Args;
use turngrid_client::{Catalog, Secrets, Venue, keys::Environment};
use turngrid_mcp::Session;

use crate::{
    options::{self, Network, Wallet},
    output::Output,
    service::Service,
};

/// Let an MCP client play, on standard input and output. With no node or gateway named, it plays bots.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid mcp
  turngrid mcp --gateway http://127.0.0.1:8787 --account agent --password-file password")]
pub struct Mcp {
    /// A game that it may play: its name, its .sol file or its forge artifact [default: every game].
    #[arg(long = "game", value_name = "GAME", help_heading = "Chain")]
    games: Vec<String>,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    wallet: Wallet,
}

impl Mcp {
    pub fn run(self, out: &Output) -> Result<()> {
        let session = match self.network.gateway.clone().or(self.network.rpc.url()?) {
            Some(url) => self.on_chain(&url, out)?,
            None if self.games.is_empty() => Session::against_bots(turngrid_bindings::games())?,
            None => {
                Session::against_bots(self.games.iter().map(|game| options::game(game)).collect::<Result<Vec<_>>>()?)?
            }
        };
        Service::start()?.run(async { Ok(turngrid_mcp::serve(session).await?) })
    }

    fn on_chain(&self, url: &str, out: &Output) -> Result<Session> {
        let catalog = self.network.catalog()?;
        let unlocked = self.wallet.unlock(&*catalog.chain())?;
        let mut secrets = Secrets::of(&unlocked, &Environment::read()?);
        secrets.add_url(url);
        Ok(Session::new(&*catalog.chain(), self.venues(&catalog, out)?, unlocked.key, secrets)?)
    }

    fn venues(&self, catalog: &Catalog, out: &Output) -> Result<Vec<Venue>> {
        let mut venues = Vec::new();
        for game in &self.games {
            venues.extend(Venue::open(catalog, &options::game_ref(game)?)?);
        }
        if self.games.is_empty() {
            for opened in Venue::open_all(catalog)? {
                venues.extend(opened.inspect_err(|error| out.notice(format!("warning: {error}"))).unwrap_or_default());
            }
        }
        ensure!(!venues.is_empty(), "this chain has no games: run this in the folder that has their record, or deploy");
        Ok(venues)
    }
}
