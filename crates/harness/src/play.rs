//! The words that a table has for games.

use alloy_primitives::{Address, U256};
use alloy_sol_types::SolCall;
use turngrid_bindings::{ITurnGame::*, Rules::cellNamesCall};
use turngrid_rules::Diagram;

use crate::{Table, story::Line};

impl Table {
    /// Starts a match through the lobby, with `a` to move first.
    #[track_caller]
    pub fn start(&mut self, a: Address, b: Address) -> U256 {
        let id = self.send(a, createMatchCall);
        self.send(b, joinMatchCall { id });
        id
    }

    /// Plays moves, each by whoever's turn it is.
    #[track_caller]
    pub fn play(&mut self, id: U256, moves: impl IntoIterator<Item = u8>) {
        for r#move in moves {
            let mover = self.view(id).currentTurn;
            self.send(mover, playMoveCall { id, r#move });
        }
    }

    /// Reads a match.
    #[track_caller]
    pub fn view(&mut self, id: U256) -> MatchView {
        self.read(getMatchCall { id })
    }

    /// Sends a call that must revert with one of a game's errors, and returns that error.
    #[track_caller]
    pub fn refusal<C: SolCall>(&mut self, from: Address, call: C) -> ITurnGameErrors {
        match self.try_send(from, call) {
            Ok(_) => panic!("{} succeeded, and should have reverted", C::SIGNATURE),
            Err(error) => error.decoded().unwrap_or_else(|| panic!("{} {error}, no error of a game", C::SIGNATURE)),
        }
    }

    /// Cells as lines of text, in the game's own symbols.
    pub(crate) fn draw(&mut self, cells: &[u8]) -> String {
        let columns = self.try_read(boardShapeCall).map_or(1, |shape| shape.columns);
        let cell_names = self.evm.read(self.rules, &cellNamesCall).unwrap_or_default();
        Diagram::new(columns, self.try_read(legendCall).unwrap_or_default(), cell_names).draw(cells)
    }

    pub(crate) fn last_board(&mut self) -> Option<String> {
        let decoder = self.decoder();
        let id = self.lines.iter().rev().find_map(|line| match line {
            Line::Call { data, .. } => decoder.call(data)?.args.get("id")?.as_str()?.parse().ok(),
            Line::Wait(_) => None,
        })?;
        let game = self.try_read(getMatchCall { id }).ok()?;
        let board = self.draw(&game.cells).replace('\n', "\n    ");
        Some(format!(
            "  Match {id} ({:?}), {} as X and {} as O:\n    {board}\n",
            game.status, game.playerA, game.playerB
        ))
    }
}
