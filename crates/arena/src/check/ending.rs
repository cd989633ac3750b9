//! How a match ended, and which endings an arena can have.

use turngrid_rules::{DrawCause, Line, RulesRunner, Step};

use crate::Exported;

pub const UNCHECKED: &str = "whether the resignations, timeouts, agreed draws and failed audits took place";

/// A seat is 0 for A and 1 for B.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The moves alone prove the result.
    ByTheRules,
    Resignation {
        seat: usize,
    },
    Forfeit {
        seat: usize,
    },
    AgreedDraw,
    Timeout,
    /// The loser failed an audit.
    Cheating,
}

pub fn of(exported: &Exported, line: &Line, rules: &mut RulesRunner) -> Result<Ending, String> {
    let played = &exported.transcript.played;
    let loser = usize::from(played.winner == Some(played.player_a));
    let is_forfeit = played.forfeit == Some(true);
    let cause_of_draw = line.draw_cause(rules).map_err(|error| error.to_string())?;
    match &*played.reason {
        "Resignation" if is_forfeit => Ok(Ending::Forfeit { seat: loser }),
        _ if is_forfeit => Err("it is marked as a forfeit, but nobody resigned".into()),
        "Resignation" => Ok(Ending::Resignation { seat: loser }),
        "Timeout" => Ok(Ending::Timeout),
        "Cheating" => Ok(Ending::Cheating),
        "Draw" if cause_of_draw == Some(DrawCause::RulesFailed) && show_fails(line, rules) => Ok(Ending::ByTheRules),
        "Draw" if matches!(cause_of_draw, Some(DrawCause::Agreement | DrawCause::RulesFailed)) => {
            Ok(Ending::AgreedDraw)
        }
        _ => Ok(Ending::ByTheRules),
    }
}

/// Whether `applyShow` fails on the hands that were revealed at the end of a line. The referee then draws the match.
fn show_fails(line: &Line, rules: &mut RulesRunner) -> bool {
    line.closing_hands().is_some_and(|hands| rules.apply_show(line.end(), hands).is_err())
}

/// An arena writes every field, rates no timeout, and lets a player end a match only when asked for a move.
pub fn check_arena_match(
    exported: &Exported,
    ending: Ending,
    line: &Line,
    rules: &mut RulesRunner,
) -> Result<(), String> {
    let played = &exported.transcript.played;
    let fields = [
        ("names", exported.transcript.names.is_some()),
        ("move_names", played.move_names.is_some()),
        ("movers", played.movers.is_some()),
        ("shows", played.shows.is_some()),
        ("closing_show", played.closing_show.is_some() || line.closing_names(rules).is_none()),
        ("forfeit", played.forfeit.is_some()),
    ];
    if let Some((missing, _)) = fields.iter().find(|(_, is_there)| !is_there) {
        return Err(format!("it lacks `{missing}`, which an arena always writes"));
    }
    let mut is_asked = |seat: usize| -> turngrid_rules::Result<bool> {
        Ok(match rules.step(line.end())? {
            Step::Both => true,
            Step::Move | Step::Hide => rules.seat(line.end())? as usize == seat && !rules.is_forced(line.end()),
            _ => false,
        })
    };
    match ending {
        Ending::Timeout => Err("it ends on time, and an arena rates no such match".into()),
        Ending::Cheating => Err("it ends with a failed audit, and no player in an arena can cheat".into()),
        Ending::Resignation { seat } | Ending::Forfeit { seat }
            if !is_asked(seat).map_err(|error| error.to_string())? =>
        {
            Err("the loser resigns when it is not to move, which no player in an arena can do".into())
        }
        _ => Ok(()),
    }
}
