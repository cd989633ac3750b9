use std::{env, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;
use turngrid_client::{Catalog, NamedGame, Secrets, keys::Environment};
use turngrid_mcp::Session;

use crate::{
    options::{self, Network, Wallet},
    output::Output,
    service::{LOOPBACK, Service, listen},
};

const TOKEN_VARIABLE: &str = "TURNGRID_MCP_TOKEN";
const SHORTEST_TOKEN: usize = 16;

/// Run an MCP server through which a language model plays, on standard input and output or over HTTP. With no node or
/// gateway, the model plays bots on an embedded chain.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid mcp
  turngrid mcp --http 8788
  turngrid mcp --gateway http://127.0.0.1:8787 --account agent --password-file password")]
pub struct Mcp {
    /// A game that the model may play: its name, its .sol file or its forge artifact [default: every game].
    #[arg(long = "game", value_name = "GAME", help_heading = "Chain")]
    games: Vec<String>,
    /// Serve over HTTP on this localhost port, or on any free port for 0. Clients need a bearer token:
    /// TURNGRID_MCP_TOKEN if that is set, or else a random one that is printed.
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
    /// The folder that has deployments/, .env and any files that other options name. MCP clients may start the server
    /// in any folder.
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    wallet: Wallet,
}

impl Mcp {
    pub fn run(self, out: &Output) -> Result<()> {
        if let Some(root) = &self.root {
            env::set_current_dir(root).with_context(|| root.display().to_string())?;
        }
        let session = match self.network.url()? {
            Some(url) => self.on_chain(&url, out)?,
            None if self.games.is_empty() => Session::against_bots(turngrid_bindings::games())?,
            None => Session::against_bots(options::games(&self.games)?)?,
        };
        let service = Service::start()?;
        let Some(port) = self.http else { return service.run(async { Ok(turngrid_mcp::serve(session).await?) }) };
        let listener = listen(LOOPBACK, port, "--http")?;
        let given = Environment::read()?.get(TOKEN_VARIABLE);
        let token =
            given.clone().map_or_else(|| format!("{:032x}", rand::random::<u128>()), |token| token.trim().to_owned());
        ensure!(token.len() >= SHORTEST_TOKEN, "{TOKEN_VARIABLE} needs at least {SHORTEST_TOKEN} characters");
        let url = format!("http://{}/mcp", listener.local_addr()?);
        let shown = given.is_none().then_some(&token);
        let header = format!("Authorization: Bearer {}", shown.map_or(TOKEN_VARIABLE, String::as_str));
        out.result(json!({ "url": url, "token": shown }), format!("MCP is at {url}, with the header\n{header}"))?;
        service.run(async {
            Ok(turngrid_mcp::serve_http(session.with_secret("the MCP token", &token), listener, token).await?)
        })
    }

    fn on_chain(&self, url: &str, out: &Output) -> Result<Session> {
        let catalog = self.network.catalog()?;
        let unlocked = self.wallet.unlock(&*catalog.chain())?;
        let mut secrets = Secrets::of(&unlocked, &Environment::read()?);
        secrets.add_url(url);
        Ok(Session::new(&*catalog.chain(), self.open_games(&catalog, out)?, unlocked.key, secrets)?
            .with_bots(catalog.bots()?))
    }

    fn open_games(&self, catalog: &Catalog, out: &Output) -> Result<Vec<NamedGame>> {
        let mut games = Vec::new();
        for game in &self.games {
            games.extend(NamedGame::open(catalog, &options::game_ref(game)?)?);
        }
        if self.games.is_empty() {
            if let Catalog::Recorded(_, record) = catalog
                && record.contracts.is_empty()
            {
                out.notice(
                    "warning: there is no deployment record here, so only built-in games are found: pass --root",
                );
            }
            for opened in NamedGame::open_all(catalog)? {
                match opened {
                    Ok(deployments) => games.extend(deployments),
                    Err(error) => out.notice(format!("warning: {error}")),
                }
            }
        }
        ensure!(
            !games.is_empty(),
            "this chain has no games: pass --root with the folder that has deployments/, or run `turngrid deploy`"
        );
        Ok(games)
    }
}
