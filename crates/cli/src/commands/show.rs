use anyhow::Result;
use clap::Args;
use serde_json::json;
use turngrid_client::{
    Match,
    memory::{self, Thoughts},
    summary,
};

use crate::{
    options::Place,
    output::{self, Output, quote},
};

/// Replay a match, with what its players said.
#[derive(Args)]
#[command(after_help = "Example:\n  turngrid show 1")]
pub struct Show {
    /// The match.
    id: u64,
    #[command(flatten)]
    place: Place,
}

impl Show {
    pub fn run(self, out: &Output) -> Result<()> {
        let game = self.place.open()?;
        let (view, played, mut rules) = (game.view(self.id)?, game.past_match(self.id)?, game.rules()?);
        let mut document = json!(Match { moves: Some(played.line()), ..Match::from(&view) });
        let mut text = format!("Match {}: {}", self.id, summary(&view));
        if !view.deadline.is_zero() && !view.expired {
            text += &format!(", with {} left", output::time_left(&view, game.chain.head()?.now));
        }
        if !view.rematchOf.is_zero() {
            text += &format!(" (the rematch of match {})", view.rematchOf);
        }

        let (mut frames, mut tags, mut tag_text) = (Vec::new(), Vec::new(), String::new());
        for ((made, cells), turn) in played.moves.iter().zip(rules.replay(played.line())?).zip(0..) {
            frames.push(format!(
                "{}. {} {}\n{}",
                turn + 1,
                if made.by_a { "X" } else { "O" },
                made.chosen,
                rules.draw(&cells)
            ));
            let tag = memory::note(&game, played.tag_of(turn))?;
            tag_text += &quote(&format!("Move {}", turn + 1), &tag);
            tags.extend(tag.map(|text| json!({ "turn": turn, "text": text })));
        }
        text += &format!("\n\n{}{tag_text}\n", output::side_by_side(&frames));
        document["tags"] = json!(tags);

        for (key, mark, player) in [("thoughts_a", "X", view.playerA), ("thoughts_b", "O", view.playerB)] {
            let said = Thoughts::read(&game, view.matchId, player)?;
            let name = if player.is_zero() { "anyone".into() } else { player.to_string() };
            text += &format!(
                "{mark} {name}\n{}{}",
                quote("Opening", &said.opening),
                quote("Retrospective", &said.retrospective)
            );
            document[key] = json!(said);
        }
        out.result(document, text)
    }
}
