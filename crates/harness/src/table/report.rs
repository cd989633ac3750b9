//! What a table tells the author of a failing test: the calls so far, the decoded errors and the board.

use std::thread;

use alloy_primitives::B256;
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    Artifact,
    ITurnGame::{Seat, getMatchCall},
};
use turngrid_evm::{Decoder, Error};

use crate::{
    Table,
    call_log::{self, CallLogEntry},
};

impl Table {
    /// Describes the calls and waits so far. For a game, it also draws the board of the last match that a call named.
    pub fn story(&mut self) -> String {
        let story = call_log::render(&self.call_log, &self.decoder()) + &self.last_board().unwrap_or_default();
        self.with_names(story)
    }

    pub(crate) fn decoder(&self) -> Decoder {
        decoder_of(self.artifact)
    }

    pub(crate) fn with_names(&self, text: String) -> String {
        self.players.iter().fold(text.replace(&B256::ZERO.to_string(), "0"), |text, (address, (name, _))| {
            text.replace(&address.to_string(), name).replace(&format!("{address:?}"), name)
        })
    }

    /// Draws the board of the last match that a call named.
    fn last_board(&mut self) -> Option<String> {
        let decoder = self.decoder();
        let id = self.call_log.iter().rev().find_map(|entry| match entry {
            CallLogEntry::Call { data, .. } => decoder.call(data)?.args.get("id")?.as_str()?.parse().ok(),
            CallLogEntry::Wait(_) => None,
        })?;
        let game = self.try_read(getMatchCall { id }).ok()?;
        let rules = self.runner().ok()?;
        let board = rules.diagram().grid(&game.cells).replace('\n', "\n    ");
        let [a, b] = [Seat::A, Seat::B].map(|seat| rules.seat_name(seat));
        Some(format!(
            "  Match {id} ({:?}), {} as {a} and {} as {b}:\n    {board}\n",
            game.status, game.playerA, game.playerB
        ))
    }

    #[track_caller]
    pub(super) fn expect_success<C: SolCall>(&self, result: Result<C::Return, Error>) -> C::Return {
        match result {
            Ok(value) => value,
            Err(error) => panic!("{} {}", C::SIGNATURE, self.with_names(call_log::explain(&error, &self.decoder()))),
        }
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("What happened at the {} table:\n{}", self.artifact.name, self.story());
        }
    }
}

pub(super) fn decoder_of(artifact: &Artifact) -> Decoder {
    Decoder::new([&**artifact.abi, &**artifact.front().abi])
}
