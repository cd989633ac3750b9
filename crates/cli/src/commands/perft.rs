use anyhow::Result;
use clap::Args;
use serde_json::json;
use turngrid_harness::perft;

use crate::{
    options,
    output::{self, Output},
};

/// Count a game's lines of play to each depth, to compare with published perft numbers.
#[derive(Args)]
#[command(after_help = "Examples:\n  turngrid perft src/Corners.sol 2\n  turngrid perft Chess 3 --moves e2e4 e7e5")]
pub struct Perft {
    /// A .sol file, a forge artifact, or a built-in game's name.
    game: String,
    /// How deep to count. One level is a whole turn, or one roll, card or hidden move.
    #[arg(value_parser = clap::value_parser!(u8).range(1..))]
    depth: u8,
    /// Start after these moves: names or numbers, with spaces or commas between them.
    #[arg(long, num_args = 1.., value_name = "MOVE")]
    moves: Vec<String>,
}

impl Perft {
    pub fn run(self, out: &Output) -> Result<()> {
        let game = options::game(&self.game)?;
        let nodes = perft::count(game, &self.moves, self.depth)?;
        let rows = nodes.iter().zip(1..).map(|(nodes, depth)| [depth, *nodes]);
        out.result(json!({ "game": game.name, "nodes": nodes }), output::table(&["Depth", "Nodes"], rows))
    }
}
