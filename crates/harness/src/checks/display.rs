//! Checks what pages and prompts show beside the cells: the areas, the counters and the sentences about moves. Clients
//! drop whatever is invalid, so only these checks show the problem to the game's author.

use turngrid_bindings::{
    Rules::{Area, boardAreasCall},
    limits::LABEL_LIMIT,
};
use turngrid_rules::{
    Call, Position, calls,
    labels::{AREA_LIMIT, COUNTER_LIMIT, is_area_name, is_in_grid, is_label},
};

use super::{
    checker::{Checker, first_duplicate},
    flaw::{Check, CheckError, fail},
    solidity::assert_value_changes,
};

/// `eventText` is tried for this many of a position's moves.
const EVENTS_TRIED: usize = 8;

impl Checker {
    pub(super) fn areas(&mut self) -> Result<(), CheckError> {
        let call = Call::of(&boardAreasCall);
        let areas = self.call_if_implemented(&call)?.unwrap_or_default();
        let mut problems = areas.iter().enumerate().filter_map(|(index, area)| self.area_problem(index, area));
        let too_many = format!("boardAreas gives {} areas, and may give {AREA_LIMIT}", areas.len());
        let Some(problem) = problems.next().or((areas.len() > AREA_LIMIT).then_some(too_many)) else { return Ok(()) };
        fail(Check::Declarations, &call, problem, assert_value_changes("rules.boardAreas()", &areas))
    }

    fn area_problem(&self, index: usize, area: &Area) -> Option<String> {
        let Area { name, column, row, columns, rows, .. } = area;
        if !is_in_grid(area, self.rules.columns, self.rules.rows) {
            return Some(format!(
                "area {index} of boardAreas has {columns} by {rows} cells from column {column} and row {row}, which \
                 is not a part of boardShape's {} by {}. Columns and rows count from 0",
                self.rules.columns, self.rules.rows
            ));
        }
        (!is_area_name(name)).then(|| {
            format!(
                "area {index} of boardAreas is named {name:?}, but a name has up to {LABEL_LIMIT} visible characters"
            )
        })
    }

    /// Checks what `cellsOf` or `cellsFor` returns. `expression` is that call in Solidity.
    pub(super) fn cells_of_call(
        &mut self,
        check: Check,
        call: &Call<Vec<u8>>,
        expression: &str,
    ) -> Result<(), CheckError> {
        let Some(cells) = self.call_if_implemented(call)? else { return Ok(()) };
        let function = call.function;
        if cells.len() != self.cell_count() {
            let columns = self.rules.columns;
            let rows = self.rules.rows;
            let problem = format!("{function} gives {} cells, but boardShape is {columns} by {rows}", cells.len());
            let assertion = format!(
                "(uint256 columns, uint256 rows) = rules.boardShape();\nassert({expression}.length == columns * rows);"
            );
            return fail(check, call, problem, assertion);
        }
        if let Some(cell) = cells.iter().position(|value| usize::from(*value) >= self.rules.legend().len()) {
            let problem = format!("{function} gives {} for cell {cell}, for which legend has no symbol", cells[cell]);
            return fail(check, call, problem, format!("assert({expression}[{cell}] < rules.legend().length);"));
        }
        let Some(cell) = (0..cells.len()).find(|cell| cells[*cell] != 0 && !self.is_drawn(*cell)) else {
            return Ok(());
        };
        let problem = format!(
            "{function} gives {} for cell {cell}, which lies outside every area of boardAreas, so no page would show it",
            cells[cell]
        );
        let areas = self.rules.ask(boardAreasCall)?;
        let assertion =
            format!("if ({expression}[{cell}] == 0) return;\n{}", assert_value_changes("rules.boardAreas()", &areas));
        fail(check, call, problem, assertion)
    }

    fn is_drawn(&self, cell: usize) -> bool {
        let width = usize::from(self.rules.columns);
        let column = (cell % width) as u8;
        let row = (cell / width) as u8;
        let areas = &self.rules.diagram().style.areas;
        areas.is_empty() || areas.iter().any(|area| area.columns.contains(&column) && area.rows.contains(&row))
    }

    pub(super) fn counters(&mut self, position: &Position) -> Result<(), CheckError> {
        let call = calls::counters_of(position);
        let counters = self.call_if_implemented(&call)?.unwrap_or_default();
        let labels: Vec<_> = counters.iter().map(|counter| (&counter.name, counter.owner as u8)).collect();
        let problem = if counters.len() > COUNTER_LIMIT {
            format!("countersOf gives {} counters, and may give {COUNTER_LIMIT}", counters.len())
        } else if let Some(index) = counters.iter().position(|counter| !is_label(&counter.name, LABEL_LIMIT)) {
            format!(
                "counter {index} of countersOf is named {:?}, but a name is 1 to {LABEL_LIMIT} visible characters",
                counters[index].name
            )
        } else if let Some(large) = counters.iter().find(|counter| i64::try_from(counter.value).is_err()) {
            format!("the counter {:?} is {}, but clients show only what fits in an int64", large.name, large.value)
        } else if let Some((first, second)) = first_duplicate(&labels) {
            format!(
                "counters {first} and {second} of countersOf have the same owner, and are both named {:?}",
                counters[first].name
            )
        } else {
            return Ok(());
        };
        fail(Check::Texts, &call, problem, assert_value_changes("rules.countersOf(board)", &counters))
    }

    /// Each position tries other moves, so over many positions every kind of move comes up.
    pub(super) fn events(&mut self, position: &Position) -> Result<(), CheckError> {
        let moves = self.rules.turn(position)?.1;
        let first = (position.board().as_limbs()[0] as usize).checked_rem(moves.len()).unwrap_or(0);
        for &chosen in moves.iter().cycle().skip(first).take(EVENTS_TRIED.min(moves.len())) {
            let expression = format!("rules.eventText(board, {chosen})");
            self.text(Check::Events, &calls::event_text(position, chosen), &expression)?;
        }
        Ok(())
    }
}
