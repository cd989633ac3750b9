use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use turngrid_bindings::ITurnGame::MatchView;

use super::{Choice, Context, Reflection, Strategy, process};
use crate::{Error, Result, memory::Rivalry, reason_name};

const PROTOCOL_VERSION: u32 = 1;
const EARLIER_MATCHES: usize = 5;

/// A program in any language. Each question is one run: a JSON document in, a JSON object out.
pub struct Engine {
    /// A command for `sh -c`. Nothing from the chain is ever put into it.
    pub command: String,
    /// The longest that one run may take.
    pub time_limit: Duration,
}

#[derive(Default, Deserialize)]
struct Answer {
    r#move: Option<u8>,
    tag: Option<String>,
    opening: Option<String>,
    retrospective: Option<String>,
    hypothesis: Option<String>,
}

impl Engine {
    fn ask(&self, request: &str, context: &Context, details: Value) -> Result<Answer> {
        let mut question = json!({
            "version": PROTOCOL_VERSION,
            "request": request,
            "contract": context.game.address,
            "columns": context.rules.columns,
            "rows": context.rules.rows,
            "you": context.me,
            "seat": format!("{:?}", context.seat),
            "opponent": Some(context.opponent).filter(|opponent| !opponent.is_zero()),
        });
        for fields in [details, memory(context)?] {
            fields.as_object().into_iter().flatten().for_each(|(key, value)| question[key] = value.clone());
        }
        let output =
            process::run(&self.command, format!("{question}\n").as_bytes(), self.time_limit.min(context.budget))?;
        match output.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&output).trim_ascii() {
            [] => Ok(Answer::default()),
            text => serde_json::from_slice(text)
                .map_err(|error| Error::Strategy(format!("the engine's answer is not the JSON expected: {error}"))),
        }
    }
}

fn memory(context: &Context) -> Result<Value> {
    let rivalry = Rivalry::read(context.game, context.me, context.opponent, EARLIER_MATCHES)?;
    let side = |index: usize| {
        let notes = rivalry.encounters.iter().map(|encounter| {
            let thoughts = &encounter.thoughts[index];
            json!({
                "match_id": encounter.view.matchId.saturating_to::<u64>(),
                "opening": thoughts.opening,
                "retrospective": thoughts.retrospective,
            })
        });
        let stance = &rivalry.sides[index];
        json!({ "doctrine": stance.doctrine, "hypothesis": stance.hypothesis, "notes": notes.collect::<Value>() })
    };
    Ok(json!({ "rivalry": rivalry.tally, "memory": { "you": side(0), "opponent": side(1) } }))
}

impl Strategy for Engine {
    fn choose(&mut self, context: &mut Context, game: &MatchView) -> Result<Choice> {
        let details = json!({
            "match_id": game.matchId.saturating_to::<u64>(),
            "turn": game.totalTurns,
            "board": game.cells,
            "legal_moves": game.legalMoves,
            "time_left_s": context.time_left.as_secs(),
        });
        let answer = self.ask("move", context, details)?;
        let chosen = answer.r#move.ok_or_else(|| Error::Strategy("the engine's answer has no \"move\"".into()))?;
        Ok(Choice { chosen, tag: answer.tag })
    }

    fn opening(&mut self, context: &mut Context) -> Result<Option<String>> {
        Ok(self.ask("opening", context, Value::Null)?.opening)
    }

    fn reflect(&mut self, context: &mut Context, game: &MatchView) -> Result<Reflection> {
        let id = game.matchId.saturating_to();
        let details = json!({
            "match_id": id,
            "board": game.cells,
            "moves": context.game.past_match(id)?.line(),
            "winner": Some(game.winner).filter(|winner| !winner.is_zero()),
            "reason": reason_name(game.reason),
        });
        let Answer { retrospective, hypothesis, .. } = self.ask("reflection", context, details)?;
        Ok(Reflection { retrospective, hypothesis })
    }
}
