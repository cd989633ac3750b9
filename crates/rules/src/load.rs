//! Creates a [`RulesRunner`], and reads the game's optional declarations: its dealing, its labels and its style.

use std::sync::Arc;

use alloy_primitives::{Bytes, U256};
use turngrid_bindings::{
    ITurnGame::{Seat, initialBoardCall},
    Rules::{
        Owner, Shape, Surface, boardAreasCall, boardStyleCall, cellNamesCall, legendCall, pieceStyleCall, seatNamesCall,
    },
    StateRules::{deckSizeCall, featuresCall},
    limits::LABEL_LIMIT,
};

use crate::{
    Area, Call, DEFAULT_LEGEND, Diagram, Features, Piece, Position, Result, RulesRunner, Style, calls,
    executor::Executor,
    labels::{AREA_LIMIT, are_cell_names, is_area_name, is_in_grid, is_label, is_legend},
    undeclared,
};

impl RulesRunner {
    /// Loads the rules from the runtime code of a `Rules` or `StateRules` contract, or of a game that has them compiled in.
    ///
    /// # Errors
    ///
    /// Fails if `boardShape` fails or the first position cannot be read, as for code that is not a game's.
    pub fn new(code: Bytes) -> Result<Self> {
        Self::load(Executor::plain(code))
    }

    /// Like [`new`](Self::new), for testing. It runs only pure code, and records what was [`executed`](Self::executed)
    /// and [logged](Self::take_logs).
    ///
    /// # Errors
    ///
    /// Fails if `boardShape` fails or the first position cannot be read.
    pub fn traced(code: Bytes) -> Result<Self> {
        Self::load(Executor::traced(code))
    }

    fn load(executor: Executor) -> Result<Self> {
        let mut rules = Self::with_defaults(executor)?;
        rules.read_dealing();
        rules.read_labels();
        Ok(rules)
    }

    fn read_dealing(&mut self) {
        if let Some(features) = self.features {
            self.is_dealt = features != Features::default();
            self.has_hands = features.hands;
            self.deck_size = if features.hands { self.ask(deckSizeCall).unwrap_or(0) } else { 0 };
            return;
        }
        let start = self.initial();
        self.is_dealt = self.call(&calls::step_of(&start)).is_ok();
        self.has_hands = self.is_dealt && self.hand_name(&start, Seat::A, &U256::ONE.into()).is_some();
    }

    fn read_labels(&mut self) {
        let legend = (self.ask(legendCall).ok())
            .filter(|legend| is_legend(legend))
            .unwrap_or_else(|| DEFAULT_LEGEND.map(String::from).into());
        self.seat_names = (self.ask(seatNamesCall).ok().map(|names| [names.a, names.b]))
            .filter(|[a, b]| a != b && is_label(a, LABEL_LIMIT) && is_label(b, LABEL_LIMIT))
            .or_else(|| self.symbols_of_seats(&legend))
            .unwrap_or_else(|| ["A", "B"].map(String::from));

        let cells = usize::from(self.columns) * usize::from(self.rows);
        let cell_names = (self.ask(cellNamesCall).ok())
            .filter(|names| are_cell_names(names, cells))
            .or_else(|| undeclared::numbered_cells(self, cells));
        self.diagram = Diagram::new(self.columns, legend, cell_names.unwrap_or_default()).into();
        let style = self.read_style();
        Arc::make_mut(&mut self.diagram).style = style;
    }

    /// A symbol can name a seat only if it stands for all of that seat's pieces, as X and O do. The symbols of cards,
    /// counts or several kinds of piece cannot.
    fn symbols_of_seats(&mut self, legend: &[String]) -> Option<[String; 2]> {
        let [_, a, b] = legend else { return None };
        let mut stands_for = |symbol: &str, value: u8, owner: Seat| {
            let declared = self.ask(pieceStyleCall::from((value,))).ok().filter(|piece| piece.shape != Shape::Usual);
            symbol.parse::<u32>().is_err() && declared.is_none_or(|piece| seat(piece.owner) == Some(owner))
        };
        (a != b && stands_for(a, 1, Seat::A) && stands_for(b, 2, Seat::B)).then(|| [a.clone(), b.clone()])
    }

    /// Reads the style that the rules declare, with the inferred style as the fallback.
    fn read_style(&mut self) -> Style {
        let mut style = undeclared::style(self);
        if let Ok(board) = self.ask(boardStyleCall)
            && !matches!(board.surface, Surface::Usual | Surface::__Invalid)
        {
            let colours = Some([board.colourA.to(), board.colourB.to()]).filter(|[a, b]| a != b);
            style = Style { surface: board.surface, top: seat(board.top), colours, ..style };
        }
        for (piece, value) in style.pieces.iter_mut().zip(1..=u8::MAX) {
            let Ok(declared) = self.ask(pieceStyleCall::from((value,))) else { break };
            if !matches!(declared.shape, Shape::Usual | Shape::__Invalid) {
                *piece = Piece { shape: declared.shape, owner: seat(declared.owner) };
            }
        }
        style.areas = self.read_areas().unwrap_or_default();
        style
    }

    /// Returns `None` unless every area is a part of the grid, with a valid name or none.
    fn read_areas(&mut self) -> Option<Vec<Area>> {
        let declared = self.ask(boardAreasCall).ok().filter(|areas| areas.len() <= AREA_LIMIT)?;
        let mut areas = Vec::new();
        for area in declared {
            if !is_in_grid(&area, self.columns, self.rows) || !is_area_name(&area.name) {
                return None;
            }
            areas.push(Area {
                name: area.name,
                owner: seat(area.owner),
                columns: area.column..area.column + area.columns,
                rows: area.row..area.row + area.rows,
            });
        }
        Some(areas)
    }
}

/// Reads the first position, and the features of a `StateRules` game. Either kind of rules may have a helper function
/// with a name that the other kind uses, so only rules that answer both of `StateRules`' calls are taken for such.
pub(crate) fn read_start(executor: &mut Executor) -> Result<(Position, Option<Features>)> {
    let state = executor.call(&calls::initial_state()).0;
    let features = executor.call(&Call::of(&featuresCall)).0;
    let state_error = match (state, features) {
        (Ok(state), Ok(declared)) => {
            let features =
                Features { rolls: declared.rolls, sealed_moves: declared.sealedMoves, hands: declared.hands };
            return Ok((state, Some(features)));
        }
        (Err(error), Ok(_)) | (Ok(_), Err(error)) => Some(error),
        (Err(_), Err(_)) => None,
    };
    match executor.call(&Call::of(&initialBoardCall)).0 {
        Ok(board) => Ok((board.into(), None)),
        Err(packed_error) => Err(state_error.unwrap_or(packed_error)),
    }
}

pub(crate) fn seat(owner: Owner) -> Option<Seat> {
    [(Owner::A, Seat::A), (Owner::B, Seat::B)].into_iter().find(|(known, _)| *known == owner).map(|(_, seat)| seat)
}
