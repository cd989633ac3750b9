//! Matches in Portable Game Notation.

use turngrid_arena::Exported;
use turngrid_rules::{Line, RulesRunner};

/// Chess's starting position, in FEN.
const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
const LINE_WIDTH: usize = 79;

/// Whether a game starts from the position that PGN assumes.
pub fn is_chess(rules: &mut RulesRunner) -> bool {
    rules.position_name(&rules.initial()).is_some_and(|name| name.starts_with(START))
}

pub fn game(Exported { transcript, .. }: &Exported, line: &Line, rules: &mut RulesRunner) -> String {
    let played = &transcript.played;
    let [white, black] = transcript.names.clone().unwrap_or_default();
    let result = played.winner.map_or("1/2-1/2", |winner| if winner == played.player_a { "1-0" } else { "0-1" });
    let termination = match (played.forfeit, &*played.reason) {
        (Some(true), _) => "rules infraction",
        (_, "Timeout") => "time forfeit",
        _ => "normal",
    };
    let round = played.id.to_string();
    let date = "????.??.??";
    let roster = [
        ("Event", "TurnGrid season"),
        ("Site", "?"),
        ("Date", date),
        ("Round", &round),
        ("White", &white),
        ("Black", &black),
    ];
    let tags = roster.into_iter().chain([("Result", result), ("Termination", termination)]);
    let escape = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"").replace(char::is_control, " ");
    let mut text: String = tags.map(|(name, value)| format!("[{name} \"{}\"]\n", escape(value))).collect();

    let numbered =
        |(turn, name): (usize, String)| if turn % 2 == 0 { format!("{}. {name}", turn / 2 + 1) } else { name };
    let mut width = LINE_WIDTH;
    for word in line.record(rules).into_iter().enumerate().map(numbered).chain([result.to_owned()]) {
        let fits = width + 1 + word.len() <= LINE_WIDTH;
        width = word.len() + if fits { width + 1 } else { 0 };
        text += &format!("{}{word}", if fits { ' ' } else { '\n' });
    }
    text + "\n\n"
}
