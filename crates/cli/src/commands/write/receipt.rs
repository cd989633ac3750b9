//! What a command prints about the transactions that it sent.

use anyhow::{Result, anyhow};
use serde_json::json;
use turngrid_client::{DECODER, Game, WriteReceipt, chain::Mined, wire::Event};
use turngrid_domain::Phase;

use crate::output::Output;

/// The transactions that a command got mined, and any step that failed after them.
#[derive(Default)]
pub struct CommandReceipt {
    written: Option<WriteReceipt>,
    match_id: Option<u64>,
    /// The steps that needed no decision, before the action and after it.
    earlier_steps: Vec<(Phase, Mined)>,
    pub steps: Vec<(Phase, Mined)>,
    /// How the match then stands for the player.
    pub position: Option<String>,
    pub failure: Option<anyhow::Error>,
}

impl From<WriteReceipt> for CommandReceipt {
    fn from(mut written: WriteReceipt) -> Self {
        let made = written.moves_made();
        let unfinished = written.unfinished.take().map(|error| {
            anyhow!(error)
                .context(format!("the turn is played up to its move {made}, and no further: give the rest again"))
        });
        let unpublished = written.unpublished.take().map(|error| {
            anyhow!(error).context("the move is made, but its tag is not published: pass it to `turngrid note`")
        });
        let failure = match (unfinished, unpublished) {
            (Some(unfinished), Some(unpublished)) => Some(anyhow!("{unpublished:#}; {unfinished:#}")),
            (unfinished, unpublished) => unfinished.or(unpublished),
        };
        Self { match_id: written.match_id, written: Some(written), failure, ..Self::default() }
    }
}

impl CommandReceipt {
    /// For a command that sends only the steps that are due in a match.
    pub fn without_action(match_id: u64) -> Self {
        Self { match_id: Some(match_id), ..Self::default() }
    }

    /// Adds the steps that were sent before the action.
    pub fn after(self, earlier_steps: Vec<(Phase, Mined)>) -> Self {
        Self { earlier_steps, ..self }
    }

    pub fn print(self, game: &Game, out: &Output) -> Result<()> {
        let Self { written, match_id, earlier_steps, steps, position, failure } = self;
        let [before, after] =
            [&earlier_steps, &steps].map(|steps| Vec::from_iter(steps.iter().map(|(_, mined)| mined)));
        let own = written.iter().flat_map(|written| written.transactions());
        let transactions: Vec<&Mined> = before.iter().copied().chain(own).chain(after.iter().copied()).collect();
        let logs = transactions.iter().flat_map(|mined| &mined.logs).filter(|log| log.address == game.address);
        let mut text: String =
            logs.clone().filter_map(|log| DECODER.event(log)).map(|event| format!("{event}\n")).collect();
        // `IRivalryMemory` has no event for the start of a rematch.
        if let Some(id) = match_id.filter(|_| !game.is_turn_game()) {
            text += &format!("The rematch is match {id}.");
        }
        text += &position.unwrap_or_default();
        let gas_of_steps: u64 = before.iter().chain(&after).map(|mined| mined.gas_used).sum();
        let document = json!({
            "tx_hash": written.as_ref().map(|written| &written.mined).or(after.last().copied()).map(|mined| mined.hash),
            "gas_used": written.as_ref().map_or(0, |written| written.gas_used) + gas_of_steps,
            "match_id": match_id,
            "events": logs.map(Event::from).collect::<Vec<_>>(),
        });
        out.result(document, text)?;
        failure.map_or(Ok(()), Err)
    }
}
