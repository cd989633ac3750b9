//! What a game calls its moves, pieces, cells and seats.
//!
//! All of it is optional, and a game that lacks a function, or fails in it, is shown with the default. So is a label
//! that would not stay one short piece of a line, since any contract can supply one.

use turngrid_bindings::{
    ITurnGame::{MatchView, Seat},
    Rules::{cellNamesCall, howToPlayCall, legendCall, moveNameCall, seatNamesCall},
    limits::{LABEL_LIMIT, SYMBOL_LIMIT},
};

use crate::{DEFAULT_LEGEND, Diagram, Position, Result, RulesRunner, summary};

impl RulesRunner {
    /// What a legal move is called. By default, its number.
    pub fn move_name(&mut self, position: Position, chosen: u8) -> String {
        let name = self.ask(moveNameCall::from((position.board(), chosen))).ok();
        name.filter(|name| is_label(name, LABEL_LIMIT)).unwrap_or_else(|| chosen.to_string())
    }

    /// The names of an unfinished position's moves, in the order of the legal moves.
    pub fn move_names(&mut self, position: Position) -> Result<Vec<String>> {
        Ok(self.turn(position)?.1.into_iter().map(|chosen| self.move_name(position, chosen)).collect())
    }

    /// The legal move that a text means: [by its name](move_named), or else by its number.
    pub fn find_move(&mut self, position: Position, text: &str) -> Result<Option<u8>> {
        let (moves, names) = (self.turn(position)?.1, self.move_names(position)?);
        Ok(move_named(text, &moves, &names)
            .or_else(|| text.trim().parse().ok().filter(|number| moves.contains(number))))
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
        let is_symbol = |symbol: &String| is_label(symbol, SYMBOL_LIMIT);
        let legend = (self.ask(legendCall).ok())
            .filter(|legend| (DEFAULT_LEGEND.len()..=256).contains(&legend.len()) && legend.iter().all(is_symbol))
            .unwrap_or_else(|| DEFAULT_LEGEND.map(String::from).into());
        self.seat_names = (self.ask(seatNamesCall).ok().map(|names| [names.a, names.b]))
            .filter(|names| names.iter().all(|name| is_label(name, LABEL_LIMIT)))
            .unwrap_or_else(|| [legend[1].clone(), legend[2].clone()]);

        let cells = usize::from(self.columns) * usize::from(self.rows);
        let cell_names = (self.ask(cellNamesCall).ok())
            .filter(|names| names.len() == cells && names.iter().all(|name| name.is_empty() || is_symbol(name)))
            .or_else(|| self.numbered_cells(cells));
        self.diagram = Diagram::new(self.columns, legend, cell_names.unwrap_or_default());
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

/// The one of `moves` that has a name, in other letter case too if only one fits. Space around it does not matter.
pub fn move_named(text: &str, moves: &[u8], names: &[String]) -> Option<u8> {
    let text = text.trim();
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut fitting = moves.iter().zip(names).filter(|(_, name)| fits(name)).map(|(chosen, _)| *chosen);
        fitting.next().filter(|_| fitting.next().is_none())
    };
    only(&|name| name == text).or_else(|| only(&|name| name.to_lowercase() == text.to_lowercase()))
}

fn is_label(text: &str, limit: usize) -> bool {
    let breaks_line = |c: char| c.is_control() || (c.is_whitespace() && c != ' ');
    (1..=limit).contains(&text.chars().count()) && text.trim() == text && !text.contains(breaks_line)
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

    #[test]
    fn a_label_is_a_short_piece_of_one_line() {
        for good in ["e2e4", "take 2", "♞"] {
            assert!(is_label(good, SYMBOL_LIMIT), "{good}");
        }
        for bad in ["", " ", "a\nb", "a\u{2028}b", "\u{1b}[2J", "e2 ", "123456789"] {
            assert!(!is_label(bad, SYMBOL_LIMIT), "{bad:?}");
        }
    }
}
