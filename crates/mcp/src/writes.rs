//! The tools that sign. Each is one of a game's writes, and none takes an address to call, calldata or a value.

use alloy_primitives::Address;
use serde_json::json;
use turngrid_client::{Note, Result, Venue, Write};
use turngrid_rules::Position;

use crate::{
    Session,
    arguments::{AtTurn, Entering, InMatch, Move, MoveName, Offer, Reflection},
    refusal::Refusal,
    session::{Answer, Reply},
};

impl Session {
    pub(crate) fn make_move(&self, Move { when: AtTurn { at, turn }, r#move, tag }: Move) -> Reply {
        let (game, id) = (&self.venue(&at.game)?.game, at.match_id);
        let (view, mut rules) = (game.view(id)?, game.rules()?);
        if view.currentTurn != self.me || view.expired {
            return Err(Refusal::NoMoveDue(rules.summary(&view)));
        }
        if view.totalTurns != turn {
            return Err(Refusal::OtherTurn(view.totalTurns));
        }
        let name = match r#move {
            MoveName::Text(name) => name,
            MoveName::Number(number) => number.to_string(),
        };
        match rules.find_move(Position::of(&view), &name)? {
            Some(chosen) => self.write(&at, Write::Move { id, chosen, turn, tag: self.note(tag)? }),
            None => Err(Refusal::IllegalMove(rules.move_names(Position::of(&view))?)),
        }
    }

    pub(crate) fn offer(&self, Offer { game, opponent, opening }: Offer) -> Reply {
        let opponent =
            opponent.filter(|name| !name.trim().is_empty()).map_or(Ok(Address::ZERO), |name| self.account(&name))?;
        self.write(&InMatch { game, match_id: 0 }, Write::Offer { opponent, opening: self.note(opening)? })
    }

    pub(crate) fn accept(&self, Entering { at, opening }: Entering) -> Reply {
        self.write(&at, Write::Accept { id: at.match_id, opening: self.note(opening)? })
    }

    pub(crate) fn rematch(&self, Entering { at, opening }: Entering) -> Reply {
        self.write(&at, Write::Rematch { id: at.match_id, opening: self.note(opening)? })
    }

    pub(crate) fn reflect(&self, Reflection { at, retrospective, hypothesis }: Reflection) -> Reply {
        let (retrospective, hypothesis) = (self.note(Some(retrospective))?, self.note(hypothesis)?);
        self.write(&at, Write::Conclude { id: at.match_id, retrospective, hypothesis, rematch: None })
    }

    /// Makes a write, and shows the match that it concerns. Once it is mined, nothing may make it look refused.
    pub(crate) fn write(&self, at: &InMatch, write: Write) -> Reply {
        let venue = self.venue(&at.game)?;
        let written = venue.game.write(&self.key, &write)?;
        let id = written.match_id.unwrap_or(at.match_id);
        let mut answer = self.follow_up(venue, id).unwrap_or_else(|error| {
            Answer::of(
                json!({ "match_id": id }),
                &format!("It is done, but cannot be shown: {error}. Next: get_match."),
            )
        });
        if let Some(error) = written.unpublished {
            answer.text += &format!("\nThe move is made, but its tag is not published: {error}.");
        }
        answer.data["tx_hash"] = json!(written.mined.hash);
        Ok(answer)
    }

    fn follow_up(&self, venue: &Venue, id: u64) -> turngrid_agent::Result<Answer> {
        if let Some(bots) = &self.bots {
            bots.respond(&venue.game, self.me, id)?;
        }
        Ok(self.show(venue, &venue.game.view(id)?)?)
    }

    fn note(&self, text: Option<String>) -> Result<Note> {
        let text = text.unwrap_or_default();
        self.secrets.check(&text)?;
        Note::text(&text)
    }
}
