//! Infers the look of a game that declares none. Deployed games cannot change, so those that predate `boardStyle`
//! always rely on this.

use turngrid_bindings::{
    ITurnGame::Seat,
    Rules::{Shape, Surface},
};

use crate::{DEFAULT_LEGEND, Piece, RulesRunner, Style};

const FEN: [(&str, Shape); 6] = [
    ("K", Shape::King),
    ("Q", Shape::Queen),
    ("R", Shape::Rook),
    ("B", Shape::Bishop),
    ("N", Shape::Knight),
    ("P", Shape::Pawn),
];
const NAMED_COLOURS: [(&str, u32); 2] = [("White", 0xffffff), ("Black", 0x1d2127)];

pub fn style(rules: &mut RulesRunner) -> Style {
    let top = top_seat(&rules.cells(&rules.initial()).unwrap_or_default(), rules.columns.into());
    let colour = |name: &str| NAMED_COLOURS.iter().find(|(known, _)| *known == name).map(|(_, colour)| *colour);
    let colours = colour(rules.seat_name(Seat::A)).zip(colour(rules.seat_name(Seat::B))).map(Into::into);
    let legend = rules.legend();
    if legend[1..].iter().all(|symbol| symbol.parse::<u32>().is_ok()) && legend.len() > DEFAULT_LEGEND.len() {
        let pieces = vec![Piece { shape: Shape::Count, owner: None }; legend.len() - 1];
        return Style { pieces, colours, ..Style::default() };
    }

    let is_fen = FEN.iter().all(|(letter, _)| legend.iter().any(|symbol| symbol == letter));
    let piece = |(symbol, seat): (&String, Seat)| {
        let shape = match FEN.iter().find(|(letter, _)| is_fen && letter.eq_ignore_ascii_case(symbol)) {
            Some((_, shape)) => *shape,
            None if legend != DEFAULT_LEGEND => Shape::Disc,
            None if colours.is_some() => Shape::Stone,
            None if seat == Seat::A => Shape::Cross,
            None => Shape::Ring,
        };
        Piece { shape, owner: Some(seat) }
    };
    let has_kinds = legend.len() > DEFAULT_LEGEND.len() && !rules.is_dealt();
    let pieces = legend[1..].iter().zip([Seat::A, Seat::B].into_iter().cycle()).map(piece).collect();
    Style {
        surface: if has_kinds { Surface::Chequered } else { Surface::Plain },
        top,
        colours,
        pieces,
        areas: Vec::new(),
    }
}

/// The owner of the first piece, if all its pieces are in rows above any of the other's.
fn top_seat(cells: &[u8], columns: usize) -> Option<Seat> {
    let owner = |value: &u8| Some(value.checked_sub(1)? % 2);
    let top = cells.iter().find_map(owner)?;
    let last_own = cells.iter().rposition(|value| owner(value) == Some(top))?;
    let first_other = cells.iter().position(|value| owner(value) == Some(1 - top))?;
    Seat::try_from(top).ok().filter(|_| last_own.checked_div(columns) < first_other.checked_div(columns))
}

/// Coordinates for a game that gives none, if its opening moves show that a move is a cell's or a column's number.
pub fn numbered_cells(rules: &mut RulesRunner, cells: usize) -> Option<Vec<String>> {
    let start = rules.initial();
    let before = rules.cells(&rules.initial()).ok()?;
    let mut filled = Vec::new();
    for chosen in rules.turn(&start).ok()?.1 {
        if rules.move_name(&start, chosen) != chosen.to_string() {
            return None;
        }
        let after = rules.apply(&start, chosen).and_then(|(next, _)| rules.cells(&next)).ok()?;
        let cell = before.iter().zip(after).position(|(before, after)| *before == 0 && after != 0)?;
        filled.push((usize::from(chosen), cell));
    }
    // A match that starts with a deal has no opening moves.
    if filled.is_empty() {
        return None;
    }
    let mut periods = [cells, rules.columns.into()].into_iter().filter(|period| *period != 0);
    let period = periods.find(|period| filled.iter().all(|(chosen, cell)| cell % period == *chosen))?;
    Some((0..cells).map(|cell| (cell % period).to_string()).collect())
}
