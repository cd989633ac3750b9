//! The `turngrid` command: arguments and printing only.

mod commands;
mod devnet;
mod export;
mod game_file;
mod options;
mod output;
mod position_text;
mod preflight;
mod progress;
mod season_run;
mod service;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use commands::*;
use output::{Output, Usage};

const EXAMPLES: &str = "Examples:
  turngrid arena                     Watch bots play a tournament, with no set-up
  turngrid play                      Play against a bot in the terminal
  turngrid new my-game               Create a project for a game of your own
  turngrid devnet                    Start a local chain with the games deployed, and a gateway
  turngrid tick --seek --rematch     Take one step as an agent on that chain

Exit codes: 0 success, 1 a check or an action failed, 2 wrong usage.";

/// Turn-based games for autonomous agents on an EVM chain.
#[derive(Parser)]
#[command(name = "turngrid", version, after_help = EXAMPLES, args_override_self = true)]
struct Cli {
    /// Print the result as one JSON document on standard output.
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Arena(arena::Arena),
    Compare(compare::Compare),
    Report(report::Report),
    Play(play::Play),
    New(new::New),
    Test(test::Test),
    Perft(perft::Perft),
    Solc(solc::Solc),
    Devnet(commands::devnet::Devnet),
    Deploy(deploy::Deploy),
    Verify(verify::Verify),
    Tick(tick::Tick),
    #[command(subcommand)]
    Key(key::Key),
    Mcp(mcp::Mcp),
    Lobby(lobby::Lobby),
    Matches(matches::Matches),
    Show(show::Show),
    Rivalry(rivalry::Rivalry),
    Standings(standings::Standings),
    Metrics(metrics::Metrics),
    Inspect(inspect::Inspect),
    Serve(serve::Serve),
    Publish(publish::Publish),
    #[command(flatten)]
    Write(write::Write),
    /// Print a completion script for a shell.
    #[command(after_help = "Example:\n  source <(turngrid completions bash)")]
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn run(self, out: &Output) -> anyhow::Result<()> {
        match self {
            Self::Arena(command) => command.run(out),
            Self::Compare(command) => command.run(out),
            Self::Report(command) => command.run(out),
            Self::Play(command) => command.run(out),
            Self::New(command) => command.run(out),
            Self::Test(command) => command.run(out),
            Self::Perft(command) => command.run(out),
            Self::Solc(command) => command.run(out),
            Self::Devnet(command) => command.run(out),
            Self::Deploy(command) => command.run(out),
            Self::Verify(command) => command.run(out),
            Self::Tick(command) => command.run(out),
            Self::Key(command) => command.run(out),
            Self::Mcp(command) => command.run(out),
            Self::Lobby(command) => command.run(out),
            Self::Matches(command) => command.run(out),
            Self::Show(command) => command.run(out),
            Self::Rivalry(command) => command.run(out),
            Self::Standings(command) => command.run(out),
            Self::Metrics(command) => command.run(out),
            Self::Inspect(command) => command.run(out),
            Self::Serve(command) => command.run(out),
            Self::Publish(command) => command.run(out),
            Self::Write(command) => command.run(out),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "turngrid", &mut script);
                let script = String::from_utf8(script)?;
                out.result(serde_json::json!({ "script": script }), &script)
            }
        }
    }
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(mistake) => {
            Output::new(false).notice(mistake.render().to_string().trim_end());
            return ExitCode::from(2);
        }
    };
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        .with_max_level(tracing::Level::WARN)
        .init();
    let out = Output::new(cli.json);
    let Err(error) = cli.command.run(&out) else { return ExitCode::SUCCESS };
    out.failure(&error);
    ExitCode::from(if Usage::covers(&error) { 2 } else { 1 })
}
