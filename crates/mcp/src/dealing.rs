//! The player's side of the commit-reveal protocol. The server sends commitments, reveals, deck messages, forced moves
//! and audits by itself, so the model is asked only for real decisions.

use std::time::{Duration, Instant};

use serde_json::json;
use turngrid_bindings::IDealer::Phase;
use turngrid_client::{
    DealOutcome, Game, NamedGame,
    chain::{self, Chain},
    dealing::{SafeWait, is_resignation},
};
use turngrid_domain::{Match, Status, WaitingFor};

use crate::{answer::ToolAnswer, presentation::must_wait, session::Session};

const RESIGNED_AFTER_CHEAT: &str =
    "the opponent's messages left you no possible step, so you have resigned. A cheat loses at the closing audit.";

/// A match after every step that needs no decision has been sent.
#[derive(Clone)]
pub(crate) struct DealtMatch {
    /// It waits for the player's move only if the player may choose one now.
    pub state: Match,
    pub held_secret: Option<HeldSecret>,
}

/// A secret that waits for a safe block.
#[derive(Clone)]
pub(crate) struct HeldSecret {
    game: String,
    match_id: u64,
    wait: SafeWait,
    estimated_at: Instant,
}

/// Lets the bots answer, and sends the player's secrets, until the player has a choice or must wait. If more secrets may
/// become due in the meantime, the session follows the match, so that they are sent even if the model stops calling.
pub(crate) fn advance(session: &Session, venue: &NamedGame, state: Match) -> turngrid_agent::Result<DealtMatch> {
    let id = state.id;
    let is_own_dealt_match = venue.game.is_dealt() && state.status == Status::Active && state.has_player(session.me);
    let advanced = send_due_steps(session, venue, state);
    let needs_model = advanced.as_ref().is_ok_and(|dealt| !must_wait(session, &dealt.state));
    if is_own_dealt_match && !needs_model {
        session.follow(venue.game.address, id);
    }
    advanced
}

fn send_due_steps(session: &Session, venue: &NamedGame, mut state: Match) -> turngrid_agent::Result<DealtMatch> {
    let game = &venue.game;
    let match_id = state.id;
    loop {
        if let Some(bots) = &session.bots {
            bots.respond(game, session.me, match_id)?;
            state = game.read_match(match_id)?;
        }
        let mut sent = Vec::new();
        let due = game.deal(&session.key, &state, &mut |phase, mined| {
            sent.push(phase);
            if is_resignation(&mined) {
                session.add_notice(format!("In match {match_id}, {RESIGNED_AFTER_CHEAT}"));
            }
        });
        // Against the bots of this process, nobody else can see the chain.
        if sent.contains(&Phase::Commit) && session.bots.is_none() {
            for warning in game.dealing_warnings(&session.key)? {
                session.add_notice(format!("A warning to pass on to your operator: {warning}."));
            }
        }
        match due? {
            DealOutcome::Choice(turn) => return Ok(DealtMatch { state: turn.state, held_secret: None }),
            DealOutcome::NotYetSafe(wait) => {
                let secret = HeldSecret { game: venue.name.clone(), match_id, wait, estimated_at: Instant::now() };
                let mut state = game.read_match(match_id)?;
                // Answering a sealed move reveals a secret too, so the player is not asked for that move yet.
                if let WaitingFor::Move(seat) = state.waiting_for {
                    state.waiting_for = WaitingFor::Secret(seat);
                }
                return Ok(DealtMatch { state, held_secret: Some(secret) });
            }
            DealOutcome::Nothing if sent.is_empty() => return Ok(DealtMatch { state, held_secret: None }),
            DealOutcome::Nothing => state = game.read_match(match_id)?,
        }
    }
}

/// A match for a tool that sends nothing. A forced move that is due is shown as a step for `wait_for_turn`, unless the
/// model could accept a draw instead.
pub(crate) fn without_forced_choice(game: &Game, mut state: Match) -> turngrid_client::Result<Match> {
    if let WaitingFor::Move(seat) = state.waiting_for
        && game.rules()?.is_forced(&state.position)
        && game.reader().draw_offered_by(state.id)?.is_none_or(|offerer| offerer == state.player(seat))
    {
        state.waiting_for = WaitingFor::Secret(seat);
    }
    Ok(state)
}

impl HeldSecret {
    pub fn needs_more_time(&self, chain: &dyn Chain) -> chain::Result<bool> {
        Ok(!self.wait.is_over(chain)?)
    }

    pub fn is_late_by(&self, time: Duration) -> bool {
        self.estimated_at.elapsed() >= self.wait.estimate + time
    }

    /// The wait that is left. An unfinished wait is reported as at least one second.
    fn remaining(&self) -> SafeWait {
        let mut wait = self.wait;
        wait.estimate = wait.estimate.saturating_sub(self.estimated_at.elapsed()).max(Duration::from_secs(1));
        wait
    }
}

/// Says why secrets are held back, and for about how long. The shortest waits come first.
pub(crate) fn explain_held_secrets(mut answer: ToolAnswer, mut secrets: Vec<HeldSecret>) -> ToolAnswer {
    const MAX_EXPLAINED: usize = 5;
    if secrets.is_empty() {
        return answer;
    }
    secrets.sort_by_key(|secret| secret.remaining().estimate);
    let mut entries = Vec::new();
    for secret @ HeldSecret { game, match_id, .. } in secrets.iter().take(MAX_EXPLAINED) {
        let wait = secret.remaining();
        entries.push(json!({ "game": game, "match_id": match_id, "about_s": wait.estimate.as_secs() }));
        answer = answer.with_advice(&format!("In match {match_id} of {game}, {wait}."));
    }
    answer.data["waiting_for_safe_block"] = json!(entries);
    answer.with_advice("Keep calling wait_for_turn, which sends a secret when it is safe.")
}
