//! What a game calls its moves, pieces, cells and seats.
//!
//! All of these functions are optional. A default is used if a game lacks one, if the call fails, or if the text is not
//! a short single line, since any contract can supply it.

use turngrid_bindings::{ITurnGame::Seat, Rules::howToPlayCall, limits::LABEL_LIMIT};
use turngrid_domain::{Match, Move};
use turngrid_evm::Error::Halted;

use crate::{
    Call, Diagram, Position, Result, RulesRunner, Spellings, areas, calls,
    labels::{ALIAS_LIMIT, COUNTER_LIMIT, TEXT_LIMIT, is_label},
    load, summary,
};

/// A number that is shown beside the board, such as a pot or a score.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counter {
    /// What it counts.
    pub name: String,
    /// The seat beside which it is shown, if any.
    pub owner: Option<Seat>,
    /// Its value.
    pub value: i64,
}

impl RulesRunner {
    /// What a legal move is called, or at `Deal` and `Flip` a card. By default, its number.
    pub fn move_name(&mut self, position: &Position, chosen: Move) -> String {
        self.names_of([(position, chosen)]).remove(0)
    }

    /// The names of an unfinished position's moves, in the order of the legal moves.
    ///
    /// # Errors
    ///
    /// Fails if the rules cannot list the position's legal moves.
    pub fn move_names(&mut self, position: &Position) -> Result<Vec<String>> {
        let moves = self.turn(position)?.1;
        Ok(self.names_of(moves.into_iter().map(|chosen| (position, chosen))))
    }

    /// Names moves. After one `moveName` call runs out of gas, the remaining moves get their numbers without a call.
    pub(crate) fn names_of<'a>(&mut self, moves: impl IntoIterator<Item = (&'a Position, Move)>) -> Vec<String> {
        let mut has_looped = false;
        let name = |(position, chosen): (&Position, Move)| {
            if self.is_card_due(position) {
                return self.card_name(chosen);
            }
            let name = self.call_unless(&mut has_looped, &calls::move_name(position, chosen));
            name.filter(|name| is_label(name, LABEL_LIMIT)).unwrap_or_else(|| chosen.to_string())
        };
        moves.into_iter().map(name).collect()
    }

    /// The other ways in which people write a legal move. The first is the one for records. A card has none.
    pub fn move_aliases(&mut self, position: &Position, chosen: Move) -> Vec<String> {
        self.aliases_unless(&mut false, position, chosen)
    }

    /// How records write a legal move: its first alias, or else its name.
    pub fn record_name(&mut self, position: &Position, chosen: Move) -> String {
        self.move_aliases(position, chosen).into_iter().next().unwrap_or_else(|| self.move_name(position, chosen))
    }

    /// The names and the aliases of an unfinished position's moves.
    ///
    /// # Errors
    ///
    /// Fails if the rules cannot list the position's legal moves.
    pub fn spellings(&mut self, position: &Position) -> Result<Spellings> {
        let moves = self.turn(position)?.1;
        let names = self.move_names(position)?;
        let mut aliases = Vec::new();
        let mut has_looped = false;
        for &chosen in &moves {
            aliases.extend(self.aliases_unless(&mut has_looped, position, chosen).into_iter().map(|it| (chosen, it)));
        }
        Ok(Spellings { names: moves.into_iter().zip(names).collect(), aliases })
    }

    /// What the grid does not show of a position, finished or not, such as check or the score.
    pub fn status_text(&mut self, position: &Position) -> Option<String> {
        self.call(&calls::status_text(position)).ok().filter(|text| is_label(text, TEXT_LIMIT))
    }

    /// One sentence on what a legal move does in a position, if the rules have one. Never pass a move that is secret.
    pub fn event_text(&mut self, position: &Position, chosen: Move) -> Option<String> {
        self.call(&calls::event_text(position, chosen)).ok().filter(|text| is_label(text, TEXT_LIMIT))
    }

    /// The numbers of a position, finished or not. A counter with an invalid name, or a value beyond 64 bits, is left out.
    pub fn counters(&mut self, position: &Position) -> Vec<Counter> {
        let declared = self.call(&calls::counters_of(position)).unwrap_or_default();
        let named = declared.into_iter().take(COUNTER_LIMIT).filter(|counter| is_label(&counter.name, LABEL_LIMIT));
        named
            .filter_map(|it| {
                Some(Counter { value: it.value.try_into().ok()?, owner: load::seat(it.owner), name: it.name })
            })
            .collect()
    }

    /// A position, finished or not, in the game's usual notation.
    pub fn position_name(&mut self, position: &Position) -> Option<String> {
        self.call(&calls::position_name(position)).ok().filter(|text| is_label(text, TEXT_LIMIT))
    }

    /// Returns the game's own description of its rules and notation, if it has one. Treat it as untrusted text.
    pub fn how_to_play(&mut self) -> Option<String> {
        self.ask(howToPlayCall).ok().filter(|text| !text.is_empty())
    }

    /// The symbol of each cell value. 0 is empty.
    pub fn legend(&self) -> &[String] {
        &self.diagram.legend
    }

    /// The symbols and the coordinates.
    pub fn diagram(&self) -> &Diagram {
        &self.diagram
    }

    /// Cells as lines of text, with their coordinates. Areas such as two fleets are drawn apart, under their titles.
    pub fn draw(&self, cells: &[u8]) -> String {
        areas::draw(&self.diagram, &self.seat_names, cells)
    }

    /// What people call a seat: `White`, or by default the symbol of its only kind of piece, or else `A` or `B`.
    pub fn seat_name(&self, seat: Seat) -> &str {
        &self.seat_names[usize::from(seat == Seat::B)]
    }

    /// Where a match stands, in a few words, with the seats under their names.
    pub fn summary(&self, state: &Match) -> String {
        summary::summary_with(state, [Seat::A, Seat::B].map(|seat| self.seat_name(seat)))
    }

    fn aliases_unless(&mut self, has_looped: &mut bool, position: &Position, chosen: Move) -> Vec<String> {
        // `moveAliases` would take a card's number for a move's.
        if self.is_card_due(position) {
            return Vec::new();
        }
        let aliases = self.call_unless(has_looped, &calls::move_aliases(position, chosen)).unwrap_or_default();
        aliases.into_iter().take(ALIAS_LIMIT).filter(|alias| is_label(alias, LABEL_LIMIT)).collect()
    }

    fn call_unless<R>(&mut self, has_looped: &mut bool, call: &Call<R>) -> Option<R> {
        let answer = (!*has_looped).then(|| self.call(call))?;
        answer.inspect_err(|error| *has_looped = matches!(error.cause, Halted(_))).ok()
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
        let board = grid.apply(&grid.initial(), 4).unwrap().0;
        let found = [" 3\r\n", "4", "9", "", "three"].map(|text| grid.find_move(&board, text).unwrap());
        assert_eq!(found, [Some(3), None, None, None, None]);

        let mut four = rules_of(&ConnectFour::ARTIFACT);
        let after = Line::replay(&mut four, [3]).unwrap().end().clone();
        let cells = four.cells(&after).unwrap();
        assert!(four.draw(&cells).ends_with(". . . X . . .\n0 1 2 3 4 5 6"));
        assert_eq!([Seat::A, Seat::B].map(|seat| grid.seat_name(seat)), ["X", "O"]);
    }
}
