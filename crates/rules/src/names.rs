//! What a game calls its moves, pieces, cells and seats.
//!
//! All of it is optional, and a game that lacks a function, or fails in it, is shown with the default. So is a label
//! that would not stay one short piece of a line, since any contract can supply one.

use alloy_sol_types::SolCall;
use turngrid_bindings::{
    ITurnGame::{MatchView, Seat},
    Rules::{
        cellNamesCall, howToPlayCall, legendCall, moveAliasesCall, moveNameCall, positionNameCall, seatNamesCall,
        statusTextCall,
    },
    limits::LABEL_LIMIT,
};
use turngrid_evm::Error::Halted;

use crate::{
    DEFAULT_LEGEND, Diagram, Position, Result, RulesRunner, Spellings,
    labels::{ALIAS_LIMIT, TEXT_LIMIT, are_cell_names, is_label, is_legend},
    summary,
};

impl RulesRunner {
    /// What a legal move is called. By default, its number.
    pub fn move_name(&mut self, position: Position, chosen: u8) -> String {
        self.names_of([(position, chosen)]).remove(0)
    }

    /// The names of an unfinished position's moves, in the order of the legal moves.
    pub fn move_names(&mut self, position: Position) -> Result<Vec<String>> {
        let moves = self.turn(position)?.1;
        Ok(self.names_of(moves.into_iter().map(|chosen| (position, chosen))))
    }

    /// Once `moveName` has looped, the rest of the moves get their numbers unasked.
    pub(crate) fn names_of(&mut self, moves: impl IntoIterator<Item = (Position, u8)>) -> Vec<String> {
        let mut has_looped = false;
        let name = |(position, chosen): (Position, u8)| {
            let name = self.ask_unless(&mut has_looped, moveNameCall::from((position.board(), chosen)));
            name.filter(|name| is_label(name, LABEL_LIMIT)).unwrap_or_else(|| chosen.to_string())
        };
        moves.into_iter().map(name).collect()
    }

    /// The other ways in which people write a legal move. The first is the one for records.
    pub fn move_aliases(&mut self, position: Position, chosen: u8) -> Vec<String> {
        self.aliases_unless(&mut false, position, chosen)
    }

    /// The names and the aliases of an unfinished position's moves.
    pub fn spellings(&mut self, position: Position) -> Result<Spellings> {
        let (moves, names) = (self.turn(position)?.1, self.move_names(position)?);
        let (mut aliases, mut has_looped) = (Vec::new(), false);
        for &chosen in &moves {
            aliases.extend(self.aliases_unless(&mut has_looped, position, chosen).into_iter().map(|it| (chosen, it)));
        }
        Ok(Spellings { names: moves.into_iter().zip(names).collect(), aliases })
    }

    /// The legal move that a text means: [by a name or an alias](Spellings::find), or else by its number.
    pub fn find_move(&mut self, position: Position, text: &str) -> Result<Option<u8>> {
        Ok(self.spellings(position)?.find_or_number(text))
    }

    /// What the grid does not show of a position, finished or not, such as check or the score.
    pub fn status_text(&mut self, position: Position) -> Option<String> {
        self.ask(statusTextCall::from((position.board(),))).ok().filter(|text| is_label(text, TEXT_LIMIT))
    }

    /// A position, finished or not, in the game's usual notation.
    pub fn position_name(&mut self, position: Position) -> Option<String> {
        self.ask(positionNameCall::from((position.board(),))).ok().filter(|text| is_label(text, TEXT_LIMIT))
    }

    /// The rules and the notation in the game's own words, if it has any. They are a stranger's text.
    pub fn how_to_play(&mut self) -> Option<String> {
        self.ask(howToPlayCall).ok().filter(|text| !text.is_empty())
    }

    /// The symbol of each cell value. 0 is empty, odd values are A's and even ones B's.
    pub fn legend(&self) -> &[String] {
        &self.diagram.legend
    }

    /// The symbols and the coordinates.
    pub fn diagram(&self) -> &Diagram {
        &self.diagram
    }

    /// Cells as lines of text, with their coordinates.
    pub fn draw(&self, cells: &[u8]) -> String {
        self.diagram.draw(cells)
    }

    /// What people call a seat: `White`, or by default the symbol of its first piece.
    pub fn seat_name(&self, seat: Seat) -> &str {
        &self.seat_names[usize::from(seat == Seat::B)]
    }

    /// Where a match stands, in a few words, with the seats under their names.
    pub fn summary(&self, game: &MatchView) -> String {
        summary::summary_with(game, [Seat::A, Seat::B].map(|seat| self.seat_name(seat)))
    }

    pub(crate) fn read_labels(&mut self) {
        let legend = (self.ask(legendCall).ok())
            .filter(|legend| is_legend(legend))
            .unwrap_or_else(|| DEFAULT_LEGEND.map(String::from).into());
        self.seat_names = (self.ask(seatNamesCall).ok().map(|names| [names.a, names.b]))
            .filter(|names| names.iter().all(|name| is_label(name, LABEL_LIMIT)))
            .unwrap_or_else(|| [legend[1].clone(), legend[2].clone()]);

        let cells = usize::from(self.columns) * usize::from(self.rows);
        let cell_names = (self.ask(cellNamesCall).ok())
            .filter(|names| are_cell_names(names, cells))
            .or_else(|| self.numbered_cells(cells));
        self.diagram = Diagram::new(self.columns, legend, cell_names.unwrap_or_default()).into();
    }

    fn aliases_unless(&mut self, has_looped: &mut bool, position: Position, chosen: u8) -> Vec<String> {
        let aliases =
            self.ask_unless(has_looped, moveAliasesCall::from((position.board(), chosen))).unwrap_or_default();
        aliases.into_iter().take(ALIAS_LIMIT).filter(|alias| is_label(alias, LABEL_LIMIT)).collect()
    }

    fn ask_unless<C: SolCall>(&mut self, has_looped: &mut bool, call: C) -> Option<C::Return> {
        let answer = (!*has_looped).then(|| self.ask(call))?;
        answer.inspect_err(|error| *has_looped = matches!(error.cause, Halted(_))).ok()
    }

    /// Coordinates for a game that gives none, if its opening moves show that a move is a cell's or a column's number.
    fn numbered_cells(&mut self, cells: usize) -> Option<Vec<String>> {
        let (start, before) = (self.initial, self.cells(self.initial).ok()?);
        let mut filled = Vec::new();
        for chosen in self.turn(start).ok()?.1 {
            if self.move_name(start, chosen) != chosen.to_string() {
                return None;
            }
            let after = self.apply(start, chosen).and_then(|(next, _)| self.cells(next)).ok()?;
            let cell = before.iter().zip(after).position(|(before, after)| *before == 0 && after != 0)?;
            filled.push((usize::from(chosen), cell));
        }
        let mut periods = [cells, self.columns.into()].into_iter().filter(|period| *period != 0);
        let period = periods.find(|period| filled.iter().all(|(chosen, cell)| cell % period == *chosen))?;
        Some((0..cells).map(|cell| (cell % period).to_string()).collect())
    }
}

#[cfg(test)]
mod tests {
    use turngrid_bindings::{Artifact, ConnectFour, TurnGrid};

    use super::*;
    use crate::Line;

    fn rules_of(game: &Artifact) -> RulesRunner {
        RulesRunner::new(game.runtime_code.into()).unwrap()
    }

    #[test]
    fn a_game_without_names_gets_numbers_for_its_moves_and_coordinates() {
        let mut grid = rules_of(&TurnGrid::ARTIFACT);
        let line = Line::replay(&mut grid, [4, 0]).unwrap();
        assert_eq!(line.names(&mut grid), ["4", "0"]);
        let cells = grid.cells(line.end()).unwrap();
        assert_eq!(grid.draw(&cells), "O . .    0 1 2\n. X .    3 4 5\n. . .    6 7 8");
        let board = grid.apply(grid.initial, 4).unwrap().0;
        let found = [" 3\r\n", "4", "9", "", "three"].map(|text| grid.find_move(board, text).unwrap());
        assert_eq!(found, [Some(3), None, None, None, None]);

        let mut four = rules_of(&ConnectFour::ARTIFACT);
        let after = Line::replay(&mut four, [3]).unwrap().end();
        let cells = four.cells(after).unwrap();
        assert!(four.draw(&cells).ends_with(". . . X . . .\n0 1 2 3 4 5 6"));
        assert_eq!([Seat::A, Seat::B].map(|seat| four.seat_name(seat)), ["X", "O"]);
    }
}
