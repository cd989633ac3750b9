//! The rules' answers to `moveName` and `moveAliases`, shared by all the forks of a runner.
//!
//! Every observation and every match page names all the moves so far, and an alias such as SAN costs as much as listing
//! the legal moves. Without this cache, a match would cost the rules the square of its length.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use alloy_primitives::Bytes;
use alloy_sol_types::SolCall;
use turngrid_bindings::{Rules, StateRules};
use turngrid_evm::Error as Cause;

use crate::cache::Cache;

const NAMING_FUNCTIONS: [[u8; 4]; 4] = [
    Rules::moveNameCall::SELECTOR,
    Rules::moveAliasesCall::SELECTOR,
    StateRules::moveNameCall::SELECTOR,
    StateRules::moveAliasesCall::SELECTOR,
];
/// Enough for about 10,000 moves of a packed game. A gateway has one cache for each game.
const HEAP_BYTE_LIMIT: usize = 4 << 20;

/// A call's output and its gas, or `None` if the call could not be run.
type Answer = Option<(Result<Bytes, Cause>, u64)>;

/// Outputs by calldata. A clone is the same cache.
#[derive(Clone)]
pub(crate) struct NameCache(Arc<Mutex<Cache<Bytes, Bytes>>>);

impl NameCache {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Cache::with_heap_byte_limit(HEAP_BYTE_LIMIT))))
    }

    /// Returns what `run` answers for this calldata. A naming function that has succeeded before is not run again.
    pub fn get_or_run(&self, calldata: &Bytes, run: impl FnOnce() -> Answer) -> Answer {
        if !NAMING_FUNCTIONS.iter().any(|selector| calldata.starts_with(selector)) {
            return run();
        }
        if let Some((output, gas)) = self.lock().get(calldata) {
            return Some((Ok(output.clone()), *gas));
        }
        let answer = run();
        if let Some((Ok(output), gas)) = &answer {
            self.lock().insert(calldata.clone(), output.clone(), *gas, calldata.len() + output.len());
        }
        answer
    }

    fn lock(&self) -> MutexGuard<'_, Cache<Bytes, Bytes>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use alloy_primitives::aliases::U192;

    use super::*;
    use crate::{Position, calls};

    #[test]
    fn a_move_is_named_once_and_any_other_call_is_run_each_time() {
        let position = Position::Packed(U192::ZERO);
        let answer = |text: &'static str| Some((Ok(Bytes::from(text)), 7));
        let cache = NameCache::new();
        let output_of = |calldata: &Bytes, text| {
            let (output, gas) = cache.clone().get_or_run(calldata, || answer(text)).unwrap();
            assert_eq!(gas, 7);
            output.unwrap()
        };

        let name = calls::move_name(&position, 1).calldata;
        assert!(cache.get_or_run(&name, || None).is_none());
        assert_eq!(output_of(&name, "first"), Bytes::from("first"));
        assert_eq!(output_of(&name, "second"), Bytes::from("first"));
        assert_eq!(output_of(&calls::move_name(&position, 2).calldata, "other"), Bytes::from("other"));

        let evaluate = calls::evaluate(&position).calldata;
        output_of(&evaluate, "first");
        assert_eq!(output_of(&evaluate, "second"), Bytes::from("second"));
    }
}
