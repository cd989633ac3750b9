//! Boards as text.

use crate::{Style, Surface};

/// The symbols of a game that has no legend of its own: an empty cell, A's and B's.
pub const DEFAULT_LEGEND: [&str; 3] = [".", "X", "O"];
/// Stands for a value that the legend lacks.
const UNKNOWN: &str = "?";

/// How the cells of a board are labelled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coordinates {
    /// The cells have no labels.
    None,
    /// A cell's name is its column's label and then its row's.
    Axes {
        /// From the left. A gap between two boards has an empty label, and its cells have no names.
        columns: Vec<String>,
        /// From the top. They are all empty in a game that names only its columns.
        rows: Vec<String>,
    },
    /// Each cell has a name of its own, or an empty one.
    Cells(Vec<String>),
}

impl Coordinates {
    fn of(names: Vec<String>, width: usize) -> Self {
        if names.iter().all(String::is_empty) || !names.len().is_multiple_of(width) {
            return Self::None;
        }
        let columns: Vec<String> =
            (0..width).map(|column| common_prefix(names[column..].iter().step_by(width))).collect();
        let rows: Vec<String> = names.chunks(width).map(|row| row[0][columns[0].len()..].to_owned()).collect();
        if names_on_axes(&columns, &rows) == names { Self::Axes { columns, rows } } else { Self::Cells(names) }
    }
}

/// How one game's boards are drawn.
///
/// ```
/// let strings = |words: &str| words.split(' ').map(String::from).collect();
/// let diagram = turngrid_rules::Diagram::new(2, strings(". K k"), strings("a2 b2 a1 b1"));
/// assert_eq!(diagram.draw(&[0, 2, 1, 0]), "2 . k\n1 K .\n  a b");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagram {
    /// The width of the board. It is at least 1.
    pub columns: usize,
    /// The symbol of each cell value.
    pub legend: Vec<String>,
    /// What the cells are called.
    pub coordinates: Coordinates,
    /// How the board and the pieces look.
    pub style: Style,
}

impl Diagram {
    /// Creates a diagram from the results of a game's `boardShape`, `legend` and `cellNames`.
    pub fn new(columns: u8, legend: Vec<String>, cell_names: Vec<String>) -> Self {
        let columns = usize::from(columns.max(1));
        Self { columns, legend, coordinates: Coordinates::of(cell_names, columns), style: Style::default() }
    }

    /// A name for each cell, or none at all.
    pub fn cell_names(&self) -> Vec<String> {
        match &self.coordinates {
            Coordinates::None => Vec::new(),
            Coordinates::Cells(names) => names.clone(),
            Coordinates::Axes { columns, rows } => names_on_axes(columns, rows),
        }
    }

    /// How a value of `cellsOf` is shown.
    pub fn symbol(&self, cell: u8) -> &str {
        self.legend.get(usize::from(cell)).map_or(UNKNOWN, String::as_str)
    }

    /// The [`grid`](Self::grid), with the [`key`](Self::key) beside it if it needs one.
    pub fn draw(&self, cells: &[u8]) -> String {
        let grid = self.grid(cells);
        let Some(key) = self.key() else { return grid };
        let width = widest(grid.lines());
        let beside = |(row, names)| format!("{row:width$}    {names}").trim_end().to_owned();
        grid.lines().zip(key.lines()).map(beside).collect::<Vec<_>>().join("\n")
    }

    /// The cells as lines of text, with the axes if the game has any. Where only some cells have names, the other
    /// empty ones are left blank.
    pub fn grid(&self, cells: &[u8]) -> String {
        let unused = |index: usize| match &self.coordinates {
            Coordinates::Cells(names) => names.get(index).is_some_and(String::is_empty),
            Coordinates::Axes { columns, .. } => is_gap(columns, index % self.columns),
            Coordinates::None => false,
        };
        let symbol = |(index, cell): (usize, &u8)| if *cell == 0 && unused(index) { "" } else { self.symbol(*cell) };
        let mut labels: Vec<&str> = cells.iter().enumerate().map(symbol).collect();
        if let Some([top, bottom]) = self.edges() {
            labels.splice(..0, top.iter().map(String::as_str));
            labels.extend(bottom.iter().map(String::as_str));
        }
        let Coordinates::Axes { columns, rows } = &self.coordinates else { return self.lay_out(&labels) };

        labels.extend(columns.iter().map(String::as_str));
        let margin = widest(rows.iter().map(String::as_str));
        let labelled = |(index, line): (usize, &str)| match margin {
            0 => line.to_owned(),
            _ => format!("{:>margin$} {line}", rows.get(index).map_or("", String::as_str)),
        };
        self.lay_out(&labels).lines().enumerate().map(labelled).collect::<Vec<_>>().join("\n")
    }

    /// Each cell's name in its place, for a game whose grid does not show the names.
    pub fn key(&self) -> Option<String> {
        let (Coordinates::Cells(names), None) = (&self.coordinates, self.edges()) else { return None };
        Some(self.lay_out(&names.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    /// The names along the top and along the bottom, if the board is two halves that each name only their columns, as
    /// in backgammon.
    pub fn edges(&self) -> Option<[&[String]; 2]> {
        let Coordinates::Cells(names) = &self.coordinates else { return None };
        let mut rows: Vec<_> = names.chunks(self.columns).filter(|row| !row.iter().all(String::is_empty)).collect();
        let repeats = rows.len() > 2;
        rows.dedup();
        rows.try_into().ok().filter(|_| repeats)
    }

    /// Lays out one label for each cell, in aligned columns.
    pub fn lay_out(&self, labels: &[&str]) -> String {
        let width = widest(labels.iter().copied());
        let row = |labels: &[&str]| labels.iter().map(|label| format!("{label:>width$}")).collect::<Vec<_>>().join(" ");
        let slant = if self.style.surface == Surface::Hexagons { width.div_ceil(2) } else { 0 };
        let line = |(index, labels)| (" ".repeat(index * slant) + &row(labels)).trim_end().to_owned();
        labels.chunks(self.columns).enumerate().map(line).collect::<Vec<_>>().join("\n")
    }
}

fn names_on_axes(columns: &[String], rows: &[String]) -> Vec<String> {
    let name =
        |column: usize, row| if is_gap(columns, column) { String::new() } else { format!("{}{row}", columns[column]) };
    rows.iter().flat_map(|row| (0..columns.len()).map(move |column| name(column, row))).collect()
}

/// Whether a column has no label although others have. A game may also name only its rows.
fn is_gap(columns: &[String], column: usize) -> bool {
    columns.get(column).is_some_and(String::is_empty) && columns.iter().any(|label| !label.is_empty())
}

fn widest<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    texts.map(|text| text.chars().count()).max().unwrap_or(0)
}

fn common_prefix<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let shared = |prefix: String, name: String| {
        prefix.chars().zip(name.chars()).take_while(|(ours, theirs)| ours == theirs).map(|(c, _)| c).collect()
    };
    names.cloned().reduce(shared).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diagram(columns: u8, names: &str) -> Diagram {
        Diagram::new(columns, DEFAULT_LEGEND.map(String::from).into(), names.split(',').map(String::from).collect())
    }

    #[test]
    fn coordinates_take_the_shortest_form_that_the_names_allow() {
        assert_eq!(diagram(2, "0,1,0,1").draw(&[0, 0, 1, 2]), ". .\nX O\n0 1");
        assert_eq!(diagram(2, "a10,b10,a9,b9").draw(&[0, 0, 1, 2]), "10 . .\n 9 X O\n   a b");
        assert_eq!(diagram(2, "0,1,2,3").draw(&[0, 0, 1, 2]), ". .    0 1\nX O    2 3");
        assert_eq!(diagram(2, ",1,2,").draw(&[0, 0, 1, 0]), "  .      1\nX      2");
    }

    #[test]
    fn two_boards_with_a_gap_between_them_share_their_axes() {
        let names = "a1,b1,,a1,b1,a2,b2,,a2,b2";
        let seas = diagram(5, names);
        assert_eq!(seas.draw(&[1, 0, 0, 0, 0, 0, 0, 0, 0, 2]), "1 X .   . .\n2 . .   . O\n  a b   a b");
        assert_eq!(seas.cell_names().join(","), names);
    }

    #[test]
    fn halves_that_name_their_columns_are_labelled_above_and_below() {
        let halves = diagram(2, "3,4,3,4,,,2,1,2,1");
        assert_eq!(halves.draw(&[1, 0, 1, 0, 0, 0, 0, 0, 0, 2]), "3 4\nX .\nX .\n\n. .\n. O\n2 1");
        assert!(diagram(2, "3,4,2,1,3,4").key().is_some());
    }

    #[test]
    fn names_and_cells_that_do_not_fit_the_board_are_still_drawn() {
        assert_eq!(diagram(2, "é1,é2,x").draw(&[0, 9, 1]), ". ?\nX");
        assert_eq!(diagram(0, "é,è").draw(&[1, 2]), "é X\nè O");
    }
}
