//! The geometry of one rectangle of the grid: where its cells and its labels go.

use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{Area, Coordinates, Diagram, Shape, Surface};

/// The width of a cell.
pub const CELL: f32 = 10.0;
/// The height of a cell that holds a card.
const CARD_ROW: f32 = 14.0;
/// How far apart rows of hexagons are, and how far their tips reach beyond that.
const HEXAGON_ROW: f32 = 8.66;
const HEXAGON_TIP: f32 = 1.5;
const LABEL_HEIGHT: f32 = 5.0;
/// A board with more cells than this along a side is drawn smaller, so its labels are enlarged to stay legible.
const USUAL_SIDE: f32 = 9.0;
/// Any larger, and a label of two characters would be wider than its cell.
const LARGEST_LABEL_SCALE: f32 = 2.2;

/// One of the rules' areas, or the whole grid of a game that has none.
pub struct BoardArea {
    pub name: String,
    pub owner: Option<Seat>,
    /// The index in the whole grid of each cell, row by row.
    pub cells: Vec<usize>,
    pub columns: usize,
    pub rows: usize,
    /// Whether it is one row of cards or dice. A tray has no coordinates, and is never drawn upside down.
    pub is_tray: bool,
    /// Whether its cells have the proportions of a card.
    pub holds_cards: bool,
    surface: Surface,
    names: Vec<String>,
    /// The coordinates of this area alone.
    diagram: Diagram,
}

/// Where an area's cells and labels are, from its top left corner.
pub struct Geometry<'a> {
    pub size: [f32; 2],
    pub centres: Vec<[f32; 2]>,
    pub labels: Vec<([f32; 2], &'a str)>,
    pub label_scale: f32,
}

impl BoardArea {
    pub fn all_of(diagram: &Diagram, columns: u8, rows: u8) -> Vec<Self> {
        let whole = [Area { name: String::new(), owner: None, columns: 0..columns, rows: 0..rows }];
        let areas = if diagram.style.areas.is_empty() { &whole[..] } else { &diagram.style.areas };
        let names = diagram.cell_names();
        areas.iter().map(|area| Self::new(area, diagram, &names)).collect()
    }

    fn new(area: &Area, whole: &Diagram, all_names: &[String]) -> Self {
        let row_of =
            |row: u8| area.columns.clone().map(move |column| usize::from(row) * whole.columns + usize::from(column));
        let cells: Vec<_> = area.rows.clone().flat_map(row_of).collect();
        let names: Vec<_> = cells.iter().map(|cell| all_names.get(*cell).cloned().unwrap_or_default()).collect();
        let has = |shape| whole.style.pieces.iter().any(|piece| piece.shape == shape);
        let has_cards = has(Shape::Card) || has(Shape::CardBack);
        let is_tray = area.rows.len() == 1 && (has_cards || has(Shape::Die));
        Self {
            name: area.name.clone(),
            owner: area.owner,
            columns: area.columns.len().max(1),
            rows: area.rows.len(),
            is_tray,
            holds_cards: has_cards && (is_tray || whole.style.areas.is_empty()),
            surface: if is_tray { Surface::Plain } else { whole.style.surface },
            diagram: Diagram::new(area.columns.end - area.columns.start, Vec::new(), names.clone()),
            cells,
            names,
        }
    }

    pub fn is_hexagonal(&self) -> bool {
        self.surface == Surface::Hexagons
    }

    pub fn geometry(&self, has_labels: bool) -> Geometry<'_> {
        let has_labels = has_labels && !self.is_tray;
        let (column_labels, row_labels) = self.axes().filter(|_| has_labels).unwrap_or_default();
        let [top_labels, column_labels] = self.diagram.edges().filter(|_| has_labels).unwrap_or([&[], column_labels]);
        let label_scale = (self.columns.max(self.rows) as f32 / USUAL_SIDE).clamp(1.0, LARGEST_LABEL_SCALE);
        let label_height = LABEL_HEIGHT * label_scale;
        let top = if top_labels.is_empty() { 0.0 } else { label_height };
        let widest = row_labels.iter().map(|label| label.chars().count()).max().unwrap_or(0) as f32;
        let left = if widest == 0.0 { 0.0 } else { 3.0 + 1.8 * widest * label_scale };
        let (slant, pitch, tip) = match self.surface {
            Surface::Hexagons => (CELL / 2.0, HEXAGON_ROW, HEXAGON_TIP),
            _ => (0.0, if self.holds_cards { CARD_ROW } else { CELL }, 0.0),
        };
        let centre = |row: usize, column: usize| {
            [left + CELL * (column as f32 + 0.5) + slant * row as f32, top + tip + pitch * (row as f32 + 0.5)]
        };

        let last_row = self.rows.saturating_sub(1);
        let bottom = top + 2.0 * tip + pitch * self.rows as f32;
        let mut labels = Vec::new();
        for (row, label) in row_labels.iter().enumerate() {
            labels.push(([left / 2.0 + slant * row as f32, centre(row, 0)[1]], label.as_str()));
        }
        for (column, label) in top_labels.iter().enumerate() {
            labels.push(([centre(0, column)[0], top / 2.0], label.as_str()));
        }
        for (column, label) in column_labels.iter().enumerate() {
            labels.push(([centre(last_row, column)[0], bottom + label_height / 2.0], label.as_str()));
        }
        labels.retain(|(_, label)| !label.is_empty());
        let width = centre(last_row, self.columns - 1)[0] + CELL / 2.0;
        let height = bottom + if column_labels.is_empty() { 0.0 } else { label_height };
        let centres = (0..self.cells.len()).map(|cell| centre(cell / self.columns, cell % self.columns)).collect();
        Geometry { size: [width, height], centres, labels, label_scale }
    }

    /// The class of a cell's background. Here and below, `cell` counts within the area.
    pub fn shade(&self, cell: usize) -> &'static str {
        match self.surface {
            _ if self.is_tray || self.holds_cards => "slot",
            Surface::Chequered => ["light", "dark"][(cell / self.columns + cell % self.columns) % 2],
            Surface::Points if self.point_number(cell).is_none() && !self.names[cell].is_empty() => "rail",
            Surface::Points => "light",
            Surface::Lines => "wood",
            _ => "well",
        }
    }

    /// What is painted on a cell's background, as a class and an SVG path.
    pub fn pattern(&self, cell: usize) -> Option<(&'static str, String)> {
        match self.surface {
            Surface::Lines => Some(("lines", self.lines_through(cell))),
            Surface::Points => {
                Some((["even-point", "odd-point"][self.point_number(cell)? % 2], self.slice_of_point(cell)))
            }
            _ => None,
        }
    }

    /// On a lined board, all the lines as one path. A page may have dozens of thumbnails, of hundreds of cells each.
    pub fn grid_path(&self) -> Option<String> {
        let centre = |index: usize| CELL * (index as f32 + 0.5);
        let start = centre(0);
        let right = centre(self.columns - 1);
        let bottom = centre(self.rows.saturating_sub(1));
        let across = (0..self.rows).map(|row| format!("M{start} {}H{right}", centre(row)));
        let down = (0..self.columns).map(|column| format!("M{} {start}V{bottom}", centre(column)));
        (self.surface == Surface::Lines).then(|| across.chain(down).collect())
    }

    pub fn cell_name(&self, cell: usize) -> &str {
        &self.names[cell]
    }

    /// The name to print in a cell, on a board that has no labels around it.
    pub fn corner(&self, cell: usize) -> &str {
        let has_labels = self.axes().is_some() || self.diagram.edges().is_some();
        if has_labels || self.is_tray { "" } else { self.cell_name(cell) }
    }

    fn axes(&self) -> Option<(&[String], &[String])> {
        if let Coordinates::Axes { columns, rows } = &self.diagram.coordinates { Some((columns, rows)) } else { None }
    }

    fn point_number(&self, cell: usize) -> Option<usize> {
        self.names[cell].parse().ok()
    }

    fn lines_through(&self, cell: usize) -> String {
        let row = cell / self.columns;
        let column = cell % self.columns;
        let arms = [
            (row > 0, "M0 0v-5"),
            (row + 1 < self.rows, "M0 0v5"),
            (column > 0, "M0 0h-5"),
            (column + 1 < self.columns, "M0 0h5"),
        ];
        arms.iter().filter(|(has, _)| *has).map(|(_, arm)| *arm).collect()
    }

    /// The cells of a column that share a name make one triangle, which points to the middle of the board.
    fn slice_of_point(&self, cell: usize) -> String {
        let row = cell / self.columns;
        let is_in_point = |other: &usize| self.names[other * self.columns + cell % self.columns] == self.names[cell];
        let above = (0..row).rev().take_while(is_in_point).count();
        let below = (row + 1..self.rows).take_while(is_in_point).count();
        let hangs_down = 2 * row + 1 + below - above <= self.rows;
        let [at_top, at_bottom] = if hangs_down { [below + 1, below] } else { [above, above + 1] }
            .map(|cells_to_tip| CELL / 2.0 * cells_to_tip as f32 / (above + below + 1) as f32);
        format!("M-{at_top} -5H{at_top}L{at_bottom} 5H-{at_bottom}z")
    }
}
