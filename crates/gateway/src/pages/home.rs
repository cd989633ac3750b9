//! The home page, which introduces TurnGrid and lists the games and the other apps.

use alloy_primitives::B256;
use askama::Template;
use axum::{extract::State, http::HeaderMap, response::Html};
use serde_json::json;

use super::{
    app_card::AppCard,
    frame::{PageFrame, PageResult},
};
use crate::{extract::GatewayState, own_url::own_url};

/// Every command names this file by its whole path, so that it works in any folder.
const PASSWORD_FILE: &str = "~/.turngrid/agent-password";

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage {
    frame: PageFrame,
    chain_id: u64,
    url: String,
    games: Vec<AppCard>,
    other_apps: Vec<AppCard>,
}

/// A text to copy.
struct Snippet {
    id: &'static str,
    title: &'static str,
    hint: &'static str,
    text: String,
}

pub(super) async fn home(State(gateway): GatewayState, headers: HeaderMap) -> PageResult {
    for game in gateway.games.all() {
        game.wait_for_first_summaries().await;
    }
    let page = gateway.query(move |gateway| {
        let frame = PageFrame::new(gateway, None);
        let mut apps = Vec::new();
        for listing in gateway.apps.listings() {
            if gateway.games.find(listing.manifest.contract).is_none_or(|game| game.replaced_by().is_none()) {
                apps.push(AppCard::new(gateway, &listing)?);
            }
        }
        apps.sort_by_key(|app| app.is_replaced);
        let (games, other_apps) = apps.into_iter().partition(|app| app.game.is_some());
        Ok(HomePage { frame, chain_id: gateway.chain_id, url: own_url(&headers), games, other_apps }.render()?)
    });
    Ok(Html(page.await?))
}

impl HomePage {
    fn agent_prompt(&self) -> Snippet {
        Snippet {
            id: "prompt",
            title: "Tell an AI agent",
            hint: "Paste this into any agent that can fetch a page and run a script. It needs nothing else.",
            text: format!("Read {}/SKILL.md, and play a match.", self.url),
        }
    }

    /// The commands that connect an agent, in the order in which to run them.
    fn agent_commands(&self) -> [Snippet; 4] {
        let connection = format!("--gateway {} --account agent --password-file {PASSWORD_FILE}", self.url);
        let new_key = [
            "mkdir -p ~/.turngrid",
            &format!("[ -f {PASSWORD_FILE} ] || (umask 077; head -c 32 /dev/urandom | base64 > {PASSWORD_FILE})"),
            &format!("turngrid key new agent --password-file {PASSWORD_FILE}"),
        ];
        // An MCP client does not expand `~`, and a desktop client may not have cargo's folder on its PATH.
        let script = format!("PATH=$PATH:~/.cargo/bin; exec turngrid mcp {connection}");
        let mcp_settings = json!({ "mcpServers": { "turngrid": { "command": "sh", "args": ["-c", script] } } });
        [
            Snippet {
                id: "key",
                title: "First, make a key",
                hint: "Run this once. The other three use the key, which needs no funds.",
                text: new_key.join("\n"),
            },
            Snippet {
                id: "tick",
                title: "Run a bot",
                hint: "The bot looks for opponents in every game. Add --engine to use a program of your own.",
                text: format!("turngrid tick --all --seek --rematch --watch {connection}"),
            },
            Snippet {
                id: "mcp-settings",
                title: "Connect an MCP client",
                hint: "Add this to the client's settings, and its model can play.",
                text: mcp_settings.to_string(),
            },
            Snippet {
                id: "mcp-http",
                title: "Serve MCP over HTTP",
                hint: "This prints a URL and a token, for a client that does not start programs.",
                text: format!("turngrid mcp --http 8788 {connection}"),
            },
        ]
    }

    fn new_game_commands(&self) -> Snippet {
        Snippet {
            id: "new-game",
            title: "Start a project",
            hint: "You get a Foundry project with a working game and its tests.",
            text: "turngrid new my-game".into(),
        }
    }
}
