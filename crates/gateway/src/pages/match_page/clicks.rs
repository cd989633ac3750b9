//! Finds the cells to click for each legal move: those in the move's name, or else those that the move changes.

use turngrid_domain::{Move, Outcome, Seat, Step};
use turngrid_html::Board;
use turngrid_rules::{Position, Result, RulesRunner};

/// A legal move.
pub(super) struct ClickableMove {
    pub number: Move,
    pub name: String,
    /// For each click in order, the cells that are accepted. If it is empty, the move can be played only by its button.
    pub clicks: Vec<Vec<usize>>,
    /// Whether its two cells may be clicked in either order, as the ends of a ship may.
    pub is_reversible: bool,
    /// The cell value that the move leaves on its last cell, when other moves have the same clicks, as promotions do.
    pub piece: Option<u8>,
    /// Whether the mover's own roll follows it.
    pub rolls: bool,
}

/// The legal moves of a seat, which may be the second of two that move at once.
pub(super) fn clickable_moves(
    rules: &mut RulesRunner,
    board: &Board,
    position: &Position,
    seat: Seat,
) -> Result<Vec<ClickableMove>> {
    let step = rules.step(position)?;
    let position = &rules.position_for(position, seat)?;
    let before = rules.cells(position).unwrap_or_default();
    let cell_names = rules.diagram().cell_names();
    let has_areas = !rules.diagram().style.areas.is_empty();
    // What a hidden or a sealed move does to the board is not known yet.
    let is_open = step == Step::Move;
    let cells_after =
        |rules: &mut RulesRunner, number| rules.apply(position, number).and_then(|(next, _)| rules.cells(&next)).ok();

    let mut choices = Vec::new();
    for number in rules.turn(position)?.1 {
        let name = rules.move_name(position, number);
        let mut clicks = cells_named_in(&name, &cell_names);
        let is_reversible = step == Step::Hide && is_reversible(rules, position, number, &cell_names, &clicks);
        // A name with two cells, such as `e2e4`, is trusted. A lone `3` may be a cell, a column or neither, so it is
        // checked against the board. In a dealt game it is trusted too, since a sealed move changes no cell.
        let is_trusted = clicks.len() >= if rules.is_dealt() { 1 } else { 2 };
        let is_ambiguous = has_areas && clicks.iter().any(|cells| cells.len() > 1);
        let needs_result = step != Step::Hide && (!is_trusted || (is_ambiguous && is_open));
        let after = if needs_result { cells_after(rules, number) } else { None };
        let differs = |cell: &usize| after.as_ref().is_some_and(|after| before.get(*cell) != after.get(*cell));
        // A move that only selects a piece, as in Amazons, changes no cell at all.
        let only_selects = after.as_ref() == Some(&before);
        if !is_trusted && !only_selects && !clicks.iter().flatten().any(differs) {
            clicks = cells_moved_between(&before, after.as_deref().unwrap_or_default(), seat == Seat::A);
        } else if is_ambiguous {
            clicks.iter_mut().for_each(|cells| keep_one_area(cells, board, seat, differs));
        }
        let rolls = is_open && clicks.is_empty() && leads_to_own_roll(rules, position, number, seat);
        choices.push(ClickableMove { number, name, clicks, is_reversible, piece: None, rolls });
    }
    for index in 0..choices.len() {
        let ClickableMove { number, clicks, .. } = &choices[index];
        if let (Some([cell]), 2..) =
            (clicks.last().map(Vec::as_slice), choices.iter().filter(|it| it.clicks == *clicks).count())
        {
            choices[index].piece = cells_after(rules, *number).and_then(|cells| cells.get(*cell).copied());
        }
    }
    Ok(choices)
}

/// Several areas may have a cell of the same name. A move means the cell that it changes, and otherwise the mover's own.
fn keep_one_area(cells: &mut Vec<usize>, board: &Board, seat: Seat, is_changed: impl Fn(&usize) -> bool) {
    let best = cells.iter().max_by_key(|cell| (is_changed(cell), board.owner_of(**cell) == Some(seat))).copied();
    if let Some(best) = best.filter(|cell| is_changed(cell) || board.owner_of(*cell) == Some(seat)) {
        cells.retain(|cell| board.owner_of(*cell) == board.owner_of(best));
    }
}

/// Whether one of a move's aliases names its two cells in the other order.
fn is_reversible(
    rules: &mut RulesRunner,
    position: &Position,
    number: Move,
    cell_names: &[String],
    clicks: &[Vec<usize>],
) -> bool {
    let is_reversed = |alias: &String| cells_named_in(alias, cell_names).iter().eq(clicks.iter().rev());
    clicks.len() == 2 && rules.move_aliases(position, number).iter().any(is_reversed)
}

fn leads_to_own_roll(rules: &mut RulesRunner, position: &Position, number: Move, seat: Seat) -> bool {
    let Ok((next, Outcome::Ongoing)) = rules.apply(position, number) else { return false };
    rules.step(&next) == Ok(Step::Roll) && rules.seat(&next) == Ok(seat)
}

/// The cells that a move's name spells out, if it begins with one.
fn cells_named_in(name: &str, cell_names: &[String]) -> Vec<Vec<usize>> {
    let mut clicks = Vec::new();
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        let fitting = cell_names.iter().filter(|cell| !cell.is_empty() && rest.starts_with(*cell));
        let longest = fitting.max_by_key(|cell| cell.len());
        match longest {
            Some(found) => clicks.push((0..cell_names.len()).filter(|cell| cell_names[*cell] == *found).collect()),
            None if clicks.is_empty() => break,
            None => {}
        }
        rest = &rest[longest.map_or(first.len_utf8(), String::len)..];
    }
    clicks
}

/// The cell that a player's piece left, if one did, and the one that it came to.
fn cells_moved_between(before: &[u8], after: &[u8], by_a: bool) -> Vec<Vec<usize>> {
    let is_own = |value: u8| value != 0 && (value % 2 == 1) == by_a;
    let only = |fits: &dyn Fn(u8, u8) -> bool| {
        let mut fitting = before.iter().zip(after).enumerate().filter(|(_, (was, is))| fits(**was, **is));
        fitting.next().filter(|_| fitting.next().is_none()).map(|(cell, _)| cell)
    };
    let left = only(&|was, is| is_own(was) && !is_own(is));
    let reached = only(&|was, is| was == 0 && is_own(is)).or_else(|| only(&|was, is| !is_own(was) && is_own(is)));
    reached.map_or_else(Vec::new, |reached| left.into_iter().chain([reached]).map(|cell| vec![cell]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_as_the_cells_that_it_spells() {
        let cells = |name, names: &str| cells_named_in(name, &names.split(',').map(String::from).collect::<Vec<_>>());
        assert_eq!(cells("a1a2q", "a2,b2,a1,b1"), [[2], [0]]);
        assert_eq!(cells("11x1", ",1,,11"), [[3], [1]]);
        assert_eq!(cells("1", "0,1,0,1"), [[1, 3]]);
        assert!(cells("take 1", "0,1").is_empty() && cells("é", "").is_empty());
    }

    #[test]
    fn without_names_a_move_is_clicked_where_it_changes_the_board() {
        // A disc that turns another, a capture, and counters taken from a heap.
        assert_eq!(cells_moved_between(&[1, 2, 0], &[1, 1, 1], true), [[2]]);
        assert_eq!(cells_moved_between(&[1, 4, 0], &[4, 0, 0], false), [[1], [0]]);
        assert!(cells_moved_between(&[1, 1, 1], &[1, 0, 0], true).is_empty());
    }
}
