//! Plays one match: gives the person their turns, and waits for the opponent.

use std::time::Duration;

use anyhow::Result;
use turngrid_agent::Agent;
use turngrid_client::MatchJson;
use turngrid_domain::NextStep;

use super::{player::HumanPlayer, screen::Screen, turn::take_turn};

pub fn play(player: &HumanPlayer, id: u64, mut bot: Option<Agent>) -> Result<()> {
    let mut screen = Screen::new(player)?;
    let mut shown = None;
    loop {
        let state = player.game.read_match(id)?;
        let last_words = match (NextStep::of(&state, player.me), &mut bot) {
            (NextStep::Claim, _) => {
                player.claim(id)?;
                continue;
            }
            (NextStep::Move, _) => match player.send_due_steps(&state, &mut screen.rules)? {
                Some(seen) if !take_turn(&mut screen, &seen)? => match bot {
                    Some(_) => "You left the match.".to_owned(),
                    None => format!("You left the match. Resume it with --match {id}."),
                },
                _ => continue,
            },
            (NextStep::Wait, Some(bot)) => {
                bot.make_move(&state, Duration::MAX, Duration::MAX)?;
                continue;
            }
            (NextStep::Wait, None) => {
                if shown.as_ref() != Some(&state) {
                    screen.show_waiting(&state)?;
                }
                shown = Some(state);
                player.sleep_for_a_block()?;
                continue;
            }
            _ => screen.describe_end(&state),
        };
        return player.out.result(MatchJson::named(&state, None, &mut screen.rules)?, last_words);
    }
}
