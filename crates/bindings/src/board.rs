/// How a value of `cellsOf` is shown: `X` for A, `O` for B and `.` for an empty cell.
pub fn mark(cell: u8) -> &'static str {
    [".", "X", "O"].get(usize::from(cell)).unwrap_or(&"?")
}

/// The cells of any game as lines of text.
///
/// ```
/// assert_eq!(turngrid_bindings::draw_board(&[1, 0, 0, 2], 2), "X .\n. O");
/// ```
pub fn draw_board(cells: &[u8], columns: u8) -> String {
    let row = |cells: &[u8]| cells.iter().copied().map(mark).collect::<Vec<_>>().join(" ");
    cells.chunks(usize::from(columns.max(1))).map(row).collect::<Vec<_>>().join("\n")
}
