//! The moves that have left this machine in games with sealed moves or hands.
//!
//! A relay that refuses a move has still seen it. If the player then chose again, the relay could collect several
//! moves, learn from them, and pass on the one that suits it. So a move is recorded before it is sent, and no other
//! is sent for that turn.

use std::{
    collections::HashMap,
    fs,
    io::{self, Write},
    path::Path,
    sync::Once,
};

use alloy_primitives::{Address, B256, U256, keccak256_uncached};
use alloy_sol_types::SolValue;
use parking_lot::Mutex;
use turngrid_domain::Match;

use crate::{Key, state_files::StateFolder};

/// Within the chain's state folder. The number is the format's version.
const FOLDER: &str = "sent-moves-v1";

/// Names one player's turn in one match. Only a holder of the key can work it out, so a record tells others nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TurnSecret(B256);

impl TurnSecret {
    /// `run` tells apart the runs of a development chain, whose matches repeat. It is zero on any other.
    pub fn new(key: &Key, chain_id: u64, game: Address, state: &Match, run: U256) -> Self {
        let position = (state.total_turns, U256::from(state.position.board()));
        let turn = (chain_id, game, state.id, state.due_player().unwrap_or_default(), position, run).abi_encode();
        Self(keccak256_uncached([key.to_bytes().as_slice(), b"turngrid sent move v1", &turn].concat()))
    }

    fn file_name(self) -> String {
        format!("{:x}", keccak256_uncached(self.0))
    }

    fn record_of(self, chosen: u8) -> String {
        format!("{:x}", keccak256_uncached([self.0.as_slice(), &[chosen]].concat()))
    }
}

/// A file for each move.
pub(super) struct SentMoves {
    folder: StateFolder,
    /// Those for which no file could be made, since play must not depend on the disk.
    unsaved: Mutex<HashMap<TurnSecret, u8>>,
    pruned: Once,
}

impl SentMoves {
    pub fn new(state_folder: &Path) -> Self {
        Self { folder: StateFolder::new(state_folder.join(FOLDER)), unsaved: Mutex::default(), pruned: Once::new() }
    }

    pub fn folder(&self) -> &StateFolder {
        &self.folder
    }

    /// The move that was sent for a turn, if any was.
    pub fn get(&self, turn: TurnSecret) -> Option<u8> {
        self.saved(turn).or_else(|| self.unsaved.lock().get(&turn).copied())
    }

    /// Records a move unless the turn has one already, and returns the one that may be sent.
    pub fn record(&self, turn: TurnSecret, chosen: u8) -> u8 {
        if let Some(earlier) = self.get(turn) {
            return earlier;
        }
        self.pruned.call_once(|| self.folder.remove_old_files());
        match self.save(turn, chosen) {
            Ok(()) => chosen,
            // Another process may have recorded its move first.
            Err(_) => self.saved(turn).unwrap_or_else(|| *self.unsaved.lock().entry(turn).or_insert(chosen)),
        }
    }

    fn save(&self, turn: TurnSecret, chosen: u8) -> io::Result<()> {
        let mut draft = self.folder.draft()?;
        draft.write_all(turn.record_of(chosen).as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(self.folder.path().join(turn.file_name()))?;
        Ok(())
    }

    fn saved(&self, turn: TurnSecret) -> Option<u8> {
        let record = fs::read_to_string(self.folder.path().join(turn.file_name())).ok()?;
        (0..=u8::MAX).find(|chosen| turn.record_of(*chosen) == record)
    }
}

#[cfg(test)]
mod tests {
    use std::{
        fs::File,
        thread,
        time::{Duration, SystemTime},
    };

    use tempfile::TempDir;
    use turngrid_bindings::{Clocks, ITurnGame::createMatchCall, TurnGrid};

    use super::*;
    use crate::{Game, chain::Embedded, keys};

    fn turn(number: u16) -> TurnSecret {
        let key = keys::development();
        let game = Game::deploy(std::sync::Arc::new(Embedded::new()), &key, &TurnGrid::ARTIFACT, Clocks::default());
        let game = game.unwrap();
        game.send(&key, createMatchCall).unwrap();
        let state = Match {
            total_turns: number,
            waiting_for: turngrid_domain::WaitingFor::Move(turngrid_domain::Seat::A),
            ..game.read_match(1).unwrap()
        };
        TurnSecret::new(&key, 8453, Address::repeat_byte(7), &state, U256::ZERO)
    }

    #[test]
    fn a_record_in_the_first_format_is_read() {
        let state = TempDir::new().unwrap();
        let folder = state.path().join("sent-moves-v1");
        fs::create_dir(&folder).unwrap();
        let name = "e0db87924a1e138878fb955e8fc6ed2053a9e562b4933873b32bcfecb79484b2";
        fs::write(folder.join(name), "b71bf80599c89b0bf6fa0044074644f7261bc6d251c3a79c1035a38582fc8951").unwrap();
        assert_eq!(SentMoves::new(state.path()).get(turn(3)), Some(5));
        assert_eq!(SentMoves::new(state.path()).get(turn(4)), None);
    }

    #[test]
    fn of_processes_that_choose_at_once_all_send_the_same_move() {
        let state = TempDir::new().unwrap();
        let folder = state.path();
        let turn = turn(1);
        let sent: Vec<u8> = thread::scope(|scope| {
            let start = |chosen| scope.spawn(move || SentMoves::new(folder).record(turn, chosen));
            let racers: Vec<_> = (0..8).map(start).collect();
            racers.into_iter().map(|racer| racer.join().unwrap()).collect()
        });
        assert_eq!(sent, [sent[0]; 8]);
    }

    #[test]
    fn with_a_damaged_record_or_no_folder_the_process_itself_remembers() {
        let state = TempDir::new().unwrap();
        let turn = turn(1);
        let damaged = SentMoves::new(state.path());
        damaged.record(turn, 9);
        let file = damaged.folder().path().join(turn.file_name());
        fs::write(&file, "torn").unwrap();
        for moves in [damaged, SentMoves::new(&file)] {
            assert_eq!([moves.record(turn, 2), moves.record(turn, 3)], [2, 2]);
        }
    }

    #[test]
    fn a_record_is_removed_after_thirty_days() {
        let state = TempDir::new().unwrap();
        let moves = SentMoves::new(state.path());
        let [old, recent, new] = [1, 2, 3].map(turn);
        for (turn, days) in [(old, 31), (recent, 29)] {
            moves.record(turn, 1);
            let file = File::open(moves.folder().path().join(turn.file_name())).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(days * 24 * 3600)).unwrap();
        }
        SentMoves::new(state.path()).record(new, 1);
        assert_eq!([old, recent, new].map(|turn| moves.get(turn)), [None, Some(1), Some(1)]);
    }
}
