//! A game's board as SVG, from what its rules declare.

use askama::Template;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{Coordinates, Counter, Diagram, RulesRunner, Shape};

use crate::{
    area::{BoardArea, CELL, Geometry},
    piece::Piece,
};

/// The space between two areas.
const GAP: f32 = 2.0;
/// The height of an area's name, as a part of the widest area's width.
const CAPTION_HEIGHT: f32 = 0.055;
/// A narrow board is scaled to fit its height, so its captions must not shrink with its width.
const LEAST_CAPTION_HEIGHT: f32 = 4.5;

/// Draws one game's positions. All text in what it returns is escaped.
pub struct Board {
    diagram: Diagram,
    cell_names: Vec<String>,
    /// From the top: the far seat's areas, nobody's, and the near seat's.
    pub(crate) areas: Vec<BoardArea>,
    /// For each cell value.
    pub(crate) pieces: Vec<DrawnPiece>,
    pub(crate) seat_names: [String; 2],
    swatches: [String; 2],
}

/// What stands for one cell value.
#[derive(Default)]
pub(crate) struct DrawnPiece {
    pub markup: String,
    /// What a screen reader says.
    pub spoken: String,
    pub symbol: String,
    pub shape: Option<Shape>,
}

#[derive(Template)]
#[template(path = "board.html")]
struct Drawing<'a> {
    /// A thumbnail has no labels, and nothing to click.
    is_full: bool,
    classes: &'static str,
    panels: Vec<Panel<'a>>,
}

/// One SVG element. A board has one, unless each seat has a large area that the page may size by itself.
struct Panel<'a> {
    size: [f32; 2],
    areas: Vec<DrawnArea<'a>>,
}

struct DrawnArea<'a> {
    area: &'a BoardArea,
    geometry: Geometry<'a>,
    /// Its middle in the panel.
    centre: [f32; 2],
    title: String,
    /// The height of the name that is printed above it, or zero.
    caption_height: f32,
    /// Whether it is upside down for the far seat.
    turns: bool,
    cells: Vec<Cell<'a>>,
    /// In a thumbnail of a lined board, the whole grid. Empty cells are then left out.
    grid: Option<String>,
}

struct Cell<'a> {
    index: usize,
    centre: [f32; 2],
    value: u8,
    shade: &'static str,
    pattern: Option<(&'static str, String)>,
    piece: &'a str,
    corner: &'a str,
    /// The cell's name, in a game whose cards show only their suit.
    rank: &'a str,
    spoken: String,
    is_changed: bool,
}

#[derive(Template)]
#[template(path = "palette.html")]
struct Palette<'a> {
    pieces: &'a [DrawnPiece],
}

#[derive(Template)]
#[template(path = "counters.html")]
struct Counters<'a> {
    counters: Vec<&'a Counter>,
}

impl Board {
    /// Prepares to draw the game with these rules.
    pub fn of(rules: &RulesRunner) -> Self {
        let diagram = rules.diagram().clone();
        let mut pieces = vec![DrawnPiece { spoken: "empty".into(), ..DrawnPiece::default() }];
        for (style, symbol) in diagram.style.pieces.iter().zip(&rules.legend()[1..]) {
            let piece = Piece::new(rules, style.shape, style.owner, symbol);
            let markup = piece.to_string();
            pieces.push(DrawnPiece { markup, spoken: piece.spoken, symbol: symbol.clone(), shape: Some(style.shape) });
        }
        let seats = [Seat::A, Seat::B];
        let mut board = Self {
            areas: BoardArea::all_of(&diagram, rules.columns, rules.rows),
            cell_names: diagram.cell_names(),
            pieces,
            seat_names: seats.map(|seat| rules.seat_name(seat).to_owned()),
            swatches: seats.map(|seat| Piece::new(rules, Shape::Stone, Some(seat), "").icon("swatch")),
            diagram,
        };
        let far = board.far_seat();
        board.areas.sort_by_key(|area| area.owner.map_or(1, |owner| if owner as usize == far { 0 } else { 2 }));
        board
    }

    /// The seat that is drawn at the top: 0 for A and 1 for B. The class `flipped` on an ancestor draws it at the bottom.
    pub fn far_seat(&self) -> usize {
        self.diagram.style.top.unwrap_or(Seat::B) as usize
    }

    /// A small picture of a position.
    pub fn thumbnail(&self, cells: &[u8]) -> String {
        let areas = self.areas.iter().map(|area| self.draw_area(area, cells, None)).collect();
        let panel = if self.is_pair() { Panel::side_by_side(areas) } else { Panel::stacked(areas, false) };
        Drawing { is_full: false, classes: "", panels: vec![panel] }.to_string()
    }

    /// A position with its coordinates, and with the cells marked that differ from `before`.
    pub fn full(&self, cells: &[u8], before: &[u8]) -> String {
        let areas = self.areas.iter().map(|area| self.draw_area(area, cells, Some(before)));
        let panels = match self.is_pair() {
            true => areas.map(|area| Panel::stacked(vec![area], false)).collect(),
            false => vec![Panel::stacked(areas.collect(), true)],
        };
        let classes = match self.areas.as_slice() {
            _ if self.is_pair() => "pair",
            areas if areas.iter().any(|area| area.holds_cards) => "felt",
            _ => "",
        };
        Drawing { is_full: true, classes, panels }.to_string()
    }

    /// Every piece in a hidden element, for a script that changes the board.
    pub fn palette(&self) -> String {
        Palette { pieces: &self.pieces }.to_string()
    }

    /// The counters of A, of B and of nobody.
    pub fn counters(&self, counters: &[Counter]) -> [String; 3] {
        [Some(Seat::A), Some(Seat::B), None]
            .map(|owner| Counters { counters: counters.iter().filter(|it| it.owner == owner).collect() }.to_string())
    }

    /// A dot in a seat's colour. The seat is 0 for A and 1 for B.
    pub fn swatch(&self, seat: &usize) -> &str {
        &self.swatches[*seat]
    }

    /// A cell value in words, such as "White queen".
    pub fn spoken(&self, value: u8) -> &str {
        &self.piece(value).spoken
    }

    /// The seat in whose area a cell is, if any.
    pub fn owner_of(&self, cell: usize) -> Option<Seat> {
        self.areas.iter().find(|area| area.cells.contains(&cell))?.owner
    }

    /// What the area that holds a cell is called, such as "Red’s fleet", if a seat owns it.
    pub fn owned_area_at(&self, cell: usize) -> Option<String> {
        self.areas.iter().find(|area| area.owner.is_some() && area.cells.contains(&cell)).map(|it| self.title_of(it))
    }

    pub(crate) fn piece(&self, value: u8) -> &DrawnPiece {
        self.pieces.get(usize::from(value)).unwrap_or(&self.pieces[0])
    }

    /// Such as "Red’s fleet".
    pub(crate) fn title_of(&self, area: &BoardArea) -> String {
        match area.owner.map(|seat| &self.seat_names[seat as usize]) {
            Some(seat) if area.name.is_empty() => seat.clone(),
            Some(seat) => format!("{seat}’s {}", area.name.to_lowercase()),
            None => area.name.clone(),
        }
    }

    /// Whether the board is one large area for each seat, and nothing else.
    fn is_pair(&self) -> bool {
        let is_large = |area: &BoardArea| area.owner.is_some() && area.rows > 3;
        matches!(self.areas.as_slice(), [far, near] if is_large(far) && is_large(near) && far.owner != near.owner)
    }

    /// `before` is `None` for a thumbnail.
    fn draw_area<'a>(&'a self, area: &'a BoardArea, values: &[u8], before: Option<&[u8]>) -> DrawnArea<'a> {
        let is_full = before.is_some();
        let geometry = area.geometry(is_full);
        let grid = area.grid_path().filter(|_| !is_full);
        let mut cells = Vec::new();
        for (cell, &index) in area.cells.iter().enumerate() {
            let Some(&value) = values.get(index).filter(|value| grid.is_none() || **value != 0) else { continue };
            let piece = self.piece(value);
            let is_changed = before.is_some_and(|before| self.is_moved(before.get(index).copied(), value));
            let mark = if is_changed { ", last move" } else { "" };
            cells.push(Cell {
                index,
                centre: geometry.centres[cell],
                value,
                shade: area.shade(cell),
                pattern: area.pattern(cell).filter(|_| grid.is_none()),
                piece: &piece.markup,
                corner: if is_full { area.corner(cell) } else { "" },
                rank: if area.holds_cards && self.has_bare_suits() { area.cell_name(cell) } else { "" },
                spoken: if is_full { format!("{}: {}{mark}", self.place(index), piece.spoken) } else { String::new() },
                is_changed,
            });
        }
        let turns = self.diagram.style.top.is_some() && !area.is_tray;
        DrawnArea {
            area,
            geometry,
            centre: [0.0; 2],
            title: self.title_of(area),
            caption_height: 0.0,
            turns,
            cells,
            grid,
        }
    }

    /// Dice come and go with each roll, and marks on them would distract from the pieces that moved.
    fn is_moved(&self, before: Option<u8>, value: u8) -> bool {
        let is_die = |value| self.piece(value).shape == Some(Shape::Die);
        before.is_some_and(|before| before != value && !is_die(before) && !is_die(value))
    }

    fn has_bare_suits(&self) -> bool {
        self.pieces
            .iter()
            .filter(|piece| piece.shape == Some(Shape::Card))
            .all(|card| Piece::is_bare_suit(&card.symbol))
    }

    fn place(&self, cell: usize) -> String {
        let row = cell / self.diagram.columns + 1;
        let column = cell % self.diagram.columns + 1;
        let names_columns =
            matches!(&self.diagram.coordinates, Coordinates::Axes { rows, .. } if rows.iter().all(String::is_empty));
        match self.cell_names.get(cell).map_or("", String::as_str) {
            "" => format!("row {row}, column {column}"),
            name if names_columns => format!("column {name}, row {row}"),
            name => name.to_owned(),
        }
    }
}

impl<'a> Panel<'a> {
    /// An area that a seat owns needs no name above it, since it is drawn beside its player.
    fn stacked(mut areas: Vec<DrawnArea<'a>>, has_captions: bool) -> Self {
        let width = areas.iter().map(|area| area.geometry.size[0]).fold(0.0, f32::max);
        let mut top = 0.0;
        for drawn in &mut areas {
            if has_captions && drawn.area.owner.is_none() && !drawn.title.is_empty() {
                drawn.caption_height = (CAPTION_HEIGHT * width).max(LEAST_CAPTION_HEIGHT);
            }
            drawn.centre = [width / 2.0, top + drawn.height() / 2.0];
            top += drawn.height() + GAP;
        }
        Self { size: [width, top - GAP], areas }
    }

    fn side_by_side(mut areas: Vec<DrawnArea<'a>>) -> Self {
        let height = areas.iter().map(DrawnArea::height).fold(0.0, f32::max);
        let mut left = 0.0;
        for drawn in areas.iter_mut().rev() {
            drawn.centre = [left + drawn.geometry.size[0] / 2.0, height / 2.0];
            left += drawn.geometry.size[0] + CELL;
        }
        Self { size: [left - CELL, height], areas }
    }
}

impl DrawnArea<'_> {
    fn height(&self) -> f32 {
        self.caption_height + self.geometry.size[1]
    }

    /// The top left corner of its cells and labels, from its centre.
    fn origin(&self) -> [f32; 2] {
        [-self.geometry.size[0] / 2.0, self.caption_height - self.height() / 2.0]
    }
}
