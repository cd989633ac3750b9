//! The methods of [`Table`] for starting and playing matches.

use alloy_primitives::{Address, U256};
use alloy_sol_types::SolCall;
use turngrid_bindings::ITurnGame::*;

use crate::Table;

impl Table {
    /// Starts a match through the lobby, with `a` to move first.
    ///
    /// # Panics
    ///
    /// Panics if either call reverts.
    #[track_caller]
    pub fn start(&mut self, a: Address, b: Address) -> U256 {
        let id = self.send(a, createMatchCall);
        self.send(b, joinMatchCall { id });
        id
    }

    /// Plays moves, each sent by the player whose turn it is. In a dealt game, list each roll as a move, and the table
    /// makes that roll come up. List the two moves of a simultaneous round together, in the order in which the rules
    /// apply them. List hidden moves too, but no cards: [`Table::fix_deck`] chooses those.
    ///
    /// # Panics
    ///
    /// Panics if a move is refused, or if a listed roll is not possible.
    #[track_caller]
    pub fn play(&mut self, id: U256, moves: impl IntoIterator<Item = u8>) {
        if self.is_dealt {
            return self.play_dealt(id, moves.into_iter().collect());
        }
        for r#move in moves {
            let mover = self.view(id).currentTurn;
            self.send(mover, playMoveCall { id, r#move });
        }
    }

    /// Reads a match.
    ///
    /// # Panics
    ///
    /// Panics if there is no such match.
    #[track_caller]
    pub fn view(&mut self, id: U256) -> MatchView {
        self.read(getMatchCall { id })
    }

    /// Sends a call that must revert with one of a game's errors, and returns that error.
    ///
    /// # Panics
    ///
    /// Panics if the call succeeds, or fails with anything other than one of `ITurnGame`'s errors.
    #[track_caller]
    pub fn refusal<C: SolCall>(&mut self, from: Address, call: C) -> ITurnGameErrors {
        match self.try_send(from, call) {
            Ok(_) => panic!("{} succeeded, and should have reverted", C::SIGNATURE),
            Err(error) => error
                .decoded()
                .unwrap_or_else(|| panic!("{} {error}, which is not one of a game's errors", C::SIGNATURE)),
        }
    }
}
