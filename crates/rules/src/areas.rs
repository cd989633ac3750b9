//! Draws a board of several areas as text, such as two fleets or the cards on a table.

use crate::{Area, Coordinates, Diagram};

const GAP: &str = "    ";

/// Draws each of a diagram's areas under its title, unless the board reads better as one grid. `seat_names` are A's and
/// B's.
pub(crate) fn draw(diagram: &Diagram, seat_names: &[String; 2], cells: &[u8]) -> String {
    if diagram.style.areas.is_empty() || has_one_pair_of_axes(diagram) {
        return diagram.draw(cells);
    }
    let mut areas: Vec<&Area> = diagram.style.areas.iter().collect();
    areas.sort_by_key(|area| (area.rows.start, area.columns.start));
    let titled = |area: &&Area| (title(area, seat_names), draw_area(diagram, area, cells));

    let drawn: Vec<(String, String)> = areas.iter().map(titled).collect();
    if drawn.iter().all(|(_, grid)| grid.lines().count() <= 1) {
        let width = drawn.iter().map(|(title, _)| title.chars().count()).max().unwrap_or(0);
        let line = |(title, grid): &(String, String)| format!("{title:width$}  {grid}").trim_end().to_owned();
        return drawn.iter().map(line).collect::<Vec<_>>().join("\n");
    }

    let mut blocks = drawn.into_iter().map(|(title, grid)| format!("{title}\n{grid}"));
    let bands = areas.chunk_by(|one, next| one.rows.start == next.rows.start);
    let bands = bands.map(|band| side_by_side(&Vec::from_iter(blocks.by_ref().take(band.len()))));
    bands.collect::<Vec<_>>().join("\n")
}

fn title(area: &Area, seat_names: &[String; 2]) -> String {
    match area.owner.map(|seat| &seat_names[seat as usize]) {
        Some(owner) if area.name.is_empty() => owner.clone(),
        Some(owner) => format!("{} ({owner})", area.name),
        None => area.name.clone(),
    }
}

/// An area is a board of its own, so it gets its own axes.
fn draw_area(diagram: &Diagram, area: &Area, cells: &[u8]) -> String {
    let index_of = |row: u8, column: u8| usize::from(row) * diagram.columns + usize::from(column);
    let rows = area.rows.clone();
    let indexes: Vec<_> = rows.flat_map(|row| area.columns.clone().map(move |column| index_of(row, column))).collect();

    let all_names = diagram.cell_names();
    let names = indexes.iter().filter_map(|index| all_names.get(*index).cloned()).collect();
    let mut part = Diagram::new(area.columns.end - area.columns.start, diagram.legend.clone(), names);
    part.style.surface = diagram.style.surface;
    part.draw(&Vec::from_iter(indexes.iter().filter_map(|index| cells.get(*index).copied())))
}

/// Whether the same axes label all the areas, with no gap between two boards.
fn has_one_pair_of_axes(diagram: &Diagram) -> bool {
    matches!(&diagram.coordinates, Coordinates::Axes { columns, .. } if !columns.iter().any(String::is_empty))
}

fn side_by_side(blocks: &[String]) -> String {
    let height = blocks.iter().map(|block| block.lines().count()).max().unwrap_or(0);
    let padded_line = |block: &String, index: usize| {
        let width = block.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        format!("{:width$}{GAP}", block.lines().nth(index).unwrap_or(""))
    };
    let line = |index| blocks.iter().map(|block| padded_line(block, index)).collect::<String>().trim_end().to_owned();
    (0..height).map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use turngrid_bindings::ITurnGame::Seat;

    use super::*;

    fn area(name: &str, owner: Option<Seat>, columns: Range<u8>, rows: Range<u8>) -> Area {
        Area { name: name.into(), owner, columns, rows }
    }

    fn drawn(columns: u8, names: &str, areas: Vec<Area>, cells: &[u8]) -> String {
        let legend = [".", "X", "O"].map(String::from).into();
        let mut diagram = Diagram::new(columns, legend, names.split(',').map(String::from).collect());
        diagram.style.areas = areas;
        draw(&diagram, &["Red".into(), "Blue".into()], cells)
    }

    #[test]
    fn areas_in_the_same_rows_stand_side_by_side_with_their_own_axes() {
        let areas = vec![area("", Some(Seat::B), 3..5, 0..2), area("Sea", Some(Seat::A), 0..2, 0..2)];
        let text = drawn(5, "a1,b1,,a1,b1,a2,b2,,a2,b2", areas, &[1, 0, 0, 0, 0, 0, 0, 0, 0, 2]);
        assert_eq!(text, "Sea (Red)    Blue\n1 X .        1 . .\n2 . .        2 . O\n  a b          a b");
    }

    #[test]
    fn areas_that_share_their_axes_are_one_grid() {
        let areas = vec![area("Cards", Some(Seat::A), 0..2, 0..1), area("Prizes", None, 0..2, 1..2)];
        assert_eq!(drawn(2, "1,2,1,2", areas, &[1, 1, 2, 0]), "X X\nO .\n1 2");
    }

    #[test]
    fn areas_of_one_row_get_a_line_each_and_other_cells_are_left_out() {
        let areas = vec![area("Cards", Some(Seat::A), 0..1, 0..1), area("Table", None, 0..2, 1..2)];
        assert_eq!(drawn(2, "", areas, &[1, 1, 2, 0]), "Cards (Red)  X\nTable        O .");
    }
}
