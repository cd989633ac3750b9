//! How one game's boards are drawn, from its legend and its coordinates alone.

use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{Coordinates, DEFAULT_LEGEND, RulesRunner};

/// A legend that has all of FEN's letters is drawn with their figurines.
const FIGURINES: [(&str, char, &str); 6] = [
    ("K", '♚', "king"),
    ("Q", '♛', "queen"),
    ("R", '♜', "rook"),
    ("B", '♝', "bishop"),
    ("N", '♞', "knight"),
    ("P", '♟', "pawn"),
];

pub(super) struct Look {
    pub columns: usize,
    pub rows: usize,
    pub seats: [SeatLook; 2],
    /// For each cell value from 1.
    pub pieces: Vec<Piece>,
    /// Empty, or a name for each cell.
    pub cell_names: Vec<String>,
    /// The labels of the columns and of the rows, if the cells' names are made of them.
    pub axes: Option<[Vec<String>; 2]>,
    /// Squares help the eye to follow pieces that move, which a game with several kinds of them is likely to have.
    /// Those of a dealt game are dice, cards and stacks.
    pub is_chequered: bool,
    /// Whether runs of cells share a name, as a backgammon point's do. Numbered ones are then told apart by shade.
    has_places: bool,
    /// The seat whose pieces start further up, for whom the board is turned round.
    pub top_seat: Option<usize>,
    pub how_to_play: Option<String>,
}

#[derive(Clone)]
pub(super) struct SeatLook {
    pub class: &'static str,
    pub name: String,
}

pub(super) struct Piece {
    pub seat: SeatLook,
    pub shape: Shape,
    /// For a screen reader.
    pub spoken: String,
}

pub(super) enum Shape {
    Cross,
    Ring,
    Figurine(char),
    Disc(String),
}

impl Look {
    pub fn of(rules: &mut RulesRunner) -> Self {
        let top_seat = top_seat(&rules.cells(rules.initial).unwrap_or_default(), rules.columns.into());
        let (how_to_play, diagram, legend) = (rules.how_to_play(), rules.diagram(), rules.legend());
        let seats = [("a", Seat::A), ("b", Seat::B)]
            .map(|(class, seat)| SeatLook { class, name: rules.seat_name(seat).to_owned() });
        let pieces =
            legend[1..].iter().zip(seats.iter().cycle()).map(|(symbol, seat)| Piece::new(symbol, seat, legend));
        let (cell_names, axes) = match diagram.coordinates.clone() {
            Coordinates::None => (Vec::new(), None),
            Coordinates::Cells(names) => (names, None),
            Coordinates::Axes { columns, rows } => {
                let names = rows.iter().flat_map(|row| columns.iter().map(move |column| format!("{column}{row}")));
                (names.collect(), Some([columns, rows]))
            }
        };
        let is_shared = |(name, below): (&String, &String)| !name.is_empty() && name == below;
        Self {
            columns: diagram.columns,
            rows: rules.rows.into(),
            pieces: pieces.collect(),
            seats,
            has_places: axes.is_none() && cell_names.iter().zip(cell_names.iter().skip(diagram.columns)).any(is_shared),
            cell_names,
            axes,
            is_chequered: legend.len() > DEFAULT_LEGEND.len() && !rules.is_dealt(),
            top_seat,
            how_to_play,
        }
    }

    /// The class of a cell's background.
    pub fn shade(&self, cell: &usize) -> &'static str {
        match self.is_chequered {
            false if self.has_places => match self.corner(cell).parse::<u32>() {
                Ok(number) if number.is_multiple_of(2) => "light",
                Ok(_) => "dark",
                Err(_) if self.corner(cell).is_empty() => "gap",
                Err(_) => "well",
            },
            false => "well",
            true if (cell / self.columns + cell % self.columns).is_multiple_of(2) => "light",
            true => "dark",
        }
    }

    /// The name to print in a cell, in a game that has no axes.
    pub fn corner(&self, cell: &usize) -> &str {
        self.cell_names.get(*cell).filter(|_| self.axes.is_none()).map_or("", String::as_str)
    }

    pub fn has_row_labels(&self) -> bool {
        self.axes.iter().flat_map(|[_, rows]| rows).any(|label| !label.is_empty())
    }

    pub fn row_label(&self, row: &usize) -> Option<&str> {
        self.axes.as_ref().filter(|_| self.has_row_labels())?[1].get(*row).map(String::as_str)
    }

    /// A cell and what stands on it, for a screen reader.
    pub fn spoken(&self, cell: usize, value: u8) -> String {
        let (row, column) = (cell / self.columns, cell % self.columns);
        let place = match self.cell_names.get(cell).filter(|name| !name.is_empty()) {
            Some(name) if self.axes.is_some() && !self.has_row_labels() => {
                format!("column {name}, row {}", row + 1)
            }
            Some(name) => name.clone(),
            None => format!("row {}, column {}", row + 1, column + 1),
        };
        let piece = usize::from(value).checked_sub(1).and_then(|index| self.pieces.get(index));
        format!("{place}: {}", piece.map_or("empty", |piece| &piece.spoken))
    }
}

/// The owner of the first piece, if all its pieces are in rows above any of the other's.
fn top_seat(cells: &[u8], columns: usize) -> Option<usize> {
    let owner = |value: &u8| Some(usize::from(value.checked_sub(1)? % 2));
    let top = cells.iter().find_map(owner)?;
    let last_own = cells.iter().rposition(|value| owner(value) == Some(top))?;
    let first_other = cells.iter().position(|value| owner(value) == Some(1 - top))?;
    (last_own.checked_div(columns) < first_other.checked_div(columns)).then_some(top)
}

impl Piece {
    fn new(symbol: &str, seat: &SeatLook, legend: &[String]) -> Self {
        let is_fen = FIGURINES.iter().all(|(letter, ..)| legend.iter().any(|symbol| symbol == letter));
        let (shape, kind) = match FIGURINES.iter().find(|(letter, ..)| is_fen && letter.eq_ignore_ascii_case(symbol)) {
            Some((_, glyph, kind)) => (Shape::Figurine(*glyph), *kind),
            None if legend != DEFAULT_LEGEND => (Shape::Disc(symbol.to_owned()), symbol),
            None if symbol == DEFAULT_LEGEND[1] => (Shape::Cross, symbol),
            None => (Shape::Ring, symbol),
        };
        let spoken = if kind == seat.name { kind.to_owned() } else { format!("{} {kind}", seat.name) };
        Self { seat: seat.clone(), shape, spoken }
    }
}
