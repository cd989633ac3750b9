//! Sorts the legal moves by how a visitor picks them: with a button, with a slider, or on the board.

use turngrid_domain::{Position, Seat};
use turngrid_html::Board;
use turngrid_rules::{Result, RulesRunner};

use super::clicks::{self, ClickableMove};

/// With fewer moves than this, buttons are quicker than a slider.
const SHORTEST_RANGE: usize = 6;

#[derive(Default)]
pub(super) struct Choices {
    /// The moves that have no cell to click.
    pub buttons: Vec<ClickableMove>,
    pub ranges: Vec<MoveRange>,
    pub on_board: Vec<ClickableMove>,
}

/// Moves with no cell whose names differ only in the number at their end, such as "raise 4" to "raise 50".
pub(super) struct MoveRange {
    /// The words before the number.
    pub label: String,
    /// By their numbers, from the lowest.
    pub moves: Vec<ClickableMove>,
    /// A name in words for the highest, such as "all in", if the rules have one.
    pub highest: Option<String>,
}

impl Choices {
    pub fn of(rules: &mut RulesRunner, board: &Board, position: &Position, seat: Seat) -> Result<Self> {
        let mut moves = clicks::clickable_moves(rules, board, position, seat)?;
        // A forced move answers the opponent's, so a cell that it changes is not one that its player would click.
        if rules.is_forced(position) {
            moves.iter_mut().for_each(|it| it.clicks.clear());
        }
        let (mut buttons, on_board): (Vec<_>, _) = moves.into_iter().partition(|it| it.clicks.is_empty());
        let own = rules.position_for(position, seat)?;
        let mut ranges = Vec::new();
        while let Some(label) = first_long_range(&buttons) {
            let mut moves: Vec<_> = buttons.extract_if(.., |it| label_of(it) == Some(&label)).collect();
            moves.sort_by_key(|it| split_number(&it.name).map(|(_, number)| number));
            let aliases = moves.last().map(|it| rules.move_aliases(&own, it.number)).unwrap_or_default();
            let highest = aliases.into_iter().find(|alias| !alias.contains(char::is_numeric));
            ranges.push(MoveRange { label, moves, highest });
        }
        // Amounts come last, as a slider does, so that the other buttons keep their order from turn to turn.
        buttons.sort_by_key(|it| label_of(it).is_some());
        Ok(Self { buttons, ranges, on_board })
    }

    pub fn is_empty(&self) -> bool {
        !self.has_buttons() && self.on_board.is_empty()
    }

    pub fn has_buttons(&self) -> bool {
        !self.buttons.is_empty() || !self.ranges.is_empty()
    }
}

fn first_long_range(moves: &[ClickableMove]) -> Option<String> {
    let labels = || moves.iter().filter_map(label_of);
    labels().find(|label| labels().filter(|other| other == label).count() >= SHORTEST_RANGE).map(String::from)
}

fn label_of(choice: &ClickableMove) -> Option<&str> {
    split_number(&choice.name).map(|(label, _)| label)
}

/// A bare number is left alone: it is what a game with no `moveName` calls every move, and need not be an amount.
fn split_number(name: &str) -> Option<(&str, u64)> {
    let (label, number) = name.rsplit_once(' ')?;
    Some((label, number.parse().ok()?))
}
