use anyhow::Result;
use clap::Args;
use serde_json::json;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_client::{
    Match,
    memory::{self, Thoughts},
};
use turngrid_rules::Mover;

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
        let view = game.view(self.id).map_err(|error| self.place.point_to_earlier(error))?;
        let (played, mut rules) = (game.past_match(self.id)?, game.rules()?);
        let line = played.replay(&mut rules)?;
        let mut document = json!(Match::named(&view, Some(&line), &mut rules)?);
        let mut text = format!("Match {}: {}", self.id, rules.summary(&view));
        if !view.deadline.is_zero() && !view.expired {
            text += &format!(", with {} left", output::time_left(&view, game.chain.head()?.now));
        }
        if !view.rematchOf.is_zero() {
            text += &format!(" (the rematch of match {})", view.rematchOf);
        }

        let (names, after) = (line.names(&mut rules), &line.positions()[1..]);
        let (mut frames, mut tags, mut tag_text) = (Vec::new(), Vec::new(), String::new());
        for (((made, name), position), turn) in played.moves.iter().zip(&names).zip(after).zip(0..) {
            let cells = rules.cells(*position)?;
            let seat = if let Mover::Seat(seat) = made.by { rules.seat_name(seat) } else { "Chance" };
            frames.push(format!("{}. {seat} {name}\n{}", turn + 1, rules.diagram().grid(&cells)));
            let tag = memory::note(&game, played.tag_of(turn))?;
            tag_text += &quote(&format!("Move {}", turn + 1), &tag);
            tags.extend(tag.map(|text| json!({ "turn": turn, "text": text })));
        }
        if frames.is_empty() {
            frames.push(format!("Start\n{}", rules.diagram().grid(&view.cells)));
        }
        frames.extend(rules.diagram().key().map(|key| format!("Cells\n{key}")));
        text += &format!("\n\n{}{tag_text}\n", output::side_by_side(&frames));
        document["tags"] = json!(tags);

        for (key, seat, player) in [("thoughts_a", Seat::A, view.playerA), ("thoughts_b", Seat::B, view.playerB)] {
            let said = Thoughts::read(&game, view.matchId, player)?;
            let name = if player.is_zero() { "anyone".into() } else { player.to_string() };
            text += &format!(
                "{} {name}\n{}{}",
                rules.seat_name(seat),
                quote("Opening", &said.opening),
                quote("Retrospective", &said.retrospective)
            );
            document[key] = json!(said);
        }
        out.result(document, text)
    }
}
