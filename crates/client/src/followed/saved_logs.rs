//! A copy on disk of an active match's logs. All of it is public, and none of it is trusted or needed: the logs are
//! checked against the contract whenever they are used, and a file that cannot be read or written is done without.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    time::Duration,
};

use alloy_primitives::Log;
use serde::{Deserialize, Serialize};
use turngrid_evm::TimedLog;
use turngrid_index::FollowedMatch;

use crate::{Result, chain::BlockId, contract::GameContract, state_files::StateFolder};

/// Within the chain's state folder. The number is the format's version.
const FOLDER: &str = "match-logs-v1";

/// The file of one match.
pub(super) struct SavedLogs {
    id: u64,
    folder: StateFolder,
    path: PathBuf,
    /// A player acts at least this often. After longer, a search finds the logs sooner than reading every block since.
    useful_for: Duration,
}

#[derive(Serialize, Deserialize)]
struct Content {
    block: BlockId,
    logs: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    log: Log,
    block: u64,
    time: u64,
}

impl SavedLogs {
    /// `None` if a file would save no request: a gateway serves all of a match's logs in one.
    pub fn of(contract: &GameContract, id: u64) -> Result<Option<Self>> {
        let chain = &contract.chain;
        let Some(state_folder) = chain.state_folder().filter(|_| contract.is_audited() && chain.blocks().is_some())
        else {
            return Ok(None);
        };
        let folder = StateFolder::new(state_folder.join(FOLDER));
        let path = folder.path().join(format!("{}-{:#x}-{id}.json", chain.chain_id()?, contract.address));
        let useful_for = Duration::from_secs(contract.game_clocks()?.turn.saturating_mul(2));
        Ok(Some(Self { id, folder, path, useful_for }))
    }

    pub fn load(&self) -> Option<FollowedMatch> {
        if fs::metadata(&self.path).ok()?.modified().ok()?.elapsed().is_ok_and(|age| age > self.useful_for) {
            return None;
        }
        let Content { block, logs } = serde_json::from_slice(&fs::read(&self.path).ok()?).ok()?;
        let logs = logs.into_iter().map(|Entry { log, block, time }| TimedLog { log, block, time });
        FollowedMatch::from_logs(self.id, logs.collect(), block)
    }

    pub fn save(&self, followed: &FollowedMatch) {
        // A match's last steps may be the opponent's, so that nothing else removes its file.
        if !self.path.exists() {
            self.folder.remove_old_files();
        }
        self.write(followed).ok();
    }

    pub fn remove(&self) {
        fs::remove_file(&self.path).ok();
    }

    fn write(&self, followed: &FollowedMatch) -> io::Result<()> {
        let logs = followed.logs.iter().cloned().map(|TimedLog { log, block, time }| Entry { log, block, time });
        let mut draft = self.folder.draft()?;
        draft.write_all(&serde_json::to_vec(&Content { block: followed.block, logs: logs.collect() })?)?;
        draft.persist(&self.path)?;
        Ok(())
    }
}
