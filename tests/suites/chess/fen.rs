//! Positions from FEN, packed as `contracts/games/chess/Packing.sol` says.

use alloy_primitives::aliases::U192;

/// Its letters from a8 to h1, with `.` for an empty square.
pub fn symbols(fen: &str) -> String {
    let placement = fen.chars().take_while(|c| *c != ' ').filter(|c| *c != '/');
    placement.map(|c| c.to_digit(10).map_or_else(|| c.into(), |empty| ".".repeat(empty as usize))).collect()
}

/// The count of quiet moves may be left out.
pub fn board_of(fen: &str) -> U192 {
    let fields: Vec<&str> = fen.split(' ').collect();
    let symbols = symbols(fen);
    let field = |value: usize, bit: usize| U192::from(value) << bit;
    let mut board = U192::ZERO;
    let mut digits = U192::ZERO;
    for square in (0..64).rev() {
        match char::from(symbols.as_bytes()[square ^ 56]) {
            '.' => {}
            'K' => board |= field(square, 164),
            'k' => board |= field(square, 170),
            piece => {
                board |= field(1, square);
                digits = digits * U192::from(10) + U192::from("PpBbRrQqNn".find(piece).unwrap());
            }
        }
    }
    for right in fields[2].chars().flat_map(|right| "QKqk".find(right)) {
        board |= field(1, 176 + right);
    }
    let en_passant = "-abcdefgh".find(&fields[3][..1]).unwrap();
    let quiet_moves = fields.get(4).map_or(0, |count| count.parse().unwrap());
    board | (digits << 64) | field(en_passant, 180) | field((fields[1] == "b").into(), 184) | field(quiet_moves, 185)
}
