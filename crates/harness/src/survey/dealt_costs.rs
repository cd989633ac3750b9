//! Measures the gas of a dealt game.
//!
//! Hands are hashes, so a playout's hands cannot be dealt again on chain. These figures come from separate matches.

use alloy_primitives::U256;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::{
    GAS_CAP,
    IDealer::{Phase, dealOfCall},
    ITurnGame::*,
    limits::AUDIT_GAS_LIMIT,
};

use super::{
    costs::GasMeter,
    report::{Gas, Range, View},
};
use crate::{Fault, fault::ensure};

/// A `StateRules` game plays no further match once its matches have cost this much gas.
const STATE_MATCHES_GAS: u64 = 150_000_000;
const FEWEST_MATCHES: usize = 3;

pub(super) struct DealtCosts {
    pub gas: Gas,
    pub view: View,
    /// The gas of each call of each audit.
    pub audits: Vec<Vec<u64>>,
}

impl GasMeter {
    /// Plays up to `matches` through the dealer, with honest players who choose at random.
    pub(super) fn dealt(&mut self, matches: usize, seed: u64) -> Result<DealtCosts, Fault> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut steps = Vec::new();
        let mut totals = Vec::new();
        let mut view = View { function: "getMatch", gas: 0 };
        let mut audits = Vec::new();
        for played in 0..matches {
            let is_expensive = self.table.artifact.has_state() && totals.iter().sum::<u64>() > STATE_MATCHES_GAS;
            if played >= FEWEST_MATCHES && is_expensive {
                break;
            }
            let (id, opening) = self.open()?;
            let gas = self.play_out(id, &mut rng, &mut view, &mut audits)?;
            totals.push(opening + gas.iter().sum::<u64>());
            steps.extend(gas);
        }
        let matches = totals.len();
        let r#move = Range::of(steps);
        let whole_match = Range::of(totals);
        ensure!(
            r#move.most <= GAS_CAP,
            "the most expensive step needs {} gas, and a transaction may have {GAS_CAP}",
            r#move.most
        );
        let worst = audits.iter().flatten().copied().max().unwrap_or(0);
        ensure!(
            worst < AUDIT_GAS_LIMIT,
            "a call of the audit needs {worst} gas, and must stay below {AUDIT_GAS_LIMIT}. An audit pauses between \
             steps and then stores the state, so make the costliest of movesFor, applyMove and applyShow cheaper, or \
             the state smaller"
        );
        let gas = Gas { deployment: self.table.deployment_gas, matches, r#move, whole_match };
        Ok(DealtCosts { gas, view, audits })
    }

    /// Plays a match to its end, and returns the gas of each transaction.
    fn play_out(
        &mut self,
        id: U256,
        rng: &mut ChaCha8Rng,
        costliest: &mut View,
        audits: &mut Vec<Vec<u64>>,
    ) -> Result<Vec<u64>, Fault> {
        let mut gas = Vec::new();
        loop {
            let deal = self.table.try_read(dealOfCall { id })?;
            if matches!(deal.phase, Phase::Move | Phase::Seal | Phase::Answer | Phase::Hide) {
                costliest.gas = costliest.gas.max(self.view("getMatch", getMatchCall { id })?.1.gas);
            }
            let Some((from, call)) = self.table.random_call(id, rng)? else { break };
            let receipt = self.table.send_or_explain(from, &call)?;
            gas.push(receipt.gas_used);
            match (deal.phase, audits.last_mut()) {
                (Phase::Show, _) if deal.isSecond && self.table.is_audited => audits.push(vec![receipt.gas_spent]),
                (Phase::Audit, Some(calls)) => calls.push(receipt.gas_spent),
                _ => {}
            }
        }
        let has_cheated = self.table.try_read(getBareMatchCall { id })?.reason == Reason::Cheating;
        ensure!(!has_cheated, "an honest player failed the audit\n\nThe calls:\n{}", self.table.story());
        Ok(gas)
    }
}
