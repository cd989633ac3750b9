// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @dev The sets have a bit for each dark square, from square 1. After every eighth square one bit stays empty. So
/// each diagonal step is 4 or 5 bits, and a step over the side lands on no square.
struct Position {
    bool blackToMove;
    /// @dev The pieces of the side to move.
    uint256 ours;
    uint256 theirs;
    uint256 kings;
    /// @dev The piece that has jumped and must jump again, if any.
    uint256 jumper;
    /// @dev The moves of both sides since a capture or a man's move.
    uint256 quietMoves;
}

uint256 constant SET_BITS = 35;
uint256 constant SQUARES = ((uint256(1) << SET_BITS) - 1) ^ ((1 << 8) | (1 << 17) | (1 << 26));

/// @title A position in 192 bits
/// @dev
///   147     141       140       139  105   104  70   69   35   34    0
/// | quiet moves | White moves |  jumper  |  kings  |  White  |  Black  |
library Packing {
    uint256 private constant WHITE_MOVES = 140;
    uint256 private constant QUIET_MOVES = 141;
    uint192 private constant BELOW_QUIET_MOVES = (1 << 141) - 1;

    function blackToMove(uint256 board) internal pure returns (bool) {
        return (board >> WHITE_MOVES) & 1 == 0;
    }

    function withoutQuietMoves(uint192 board) internal pure returns (uint192) {
        return board & BELOW_QUIET_MOVES;
    }

    function unpack(uint256 board) internal pure returns (Position memory position) {
        (uint256 black, uint256 white) = (board & SQUARES, (board >> SET_BITS) & SQUARES);
        position.blackToMove = blackToMove(board);
        (position.ours, position.theirs) = position.blackToMove ? (black, white) : (white, black);
        position.kings = (board >> (2 * SET_BITS)) & SQUARES;
        position.jumper = (board >> (3 * SET_BITS)) & SQUARES;
        position.quietMoves = board >> QUIET_MOVES;
    }

    function pack(Position memory position) internal pure returns (uint192) {
        uint256 board = position.blackToMove
            ? position.ours | (position.theirs << SET_BITS)
            : position.theirs | (position.ours << SET_BITS) | (uint256(1) << WHITE_MOVES);
        board |= (position.kings << (2 * SET_BITS)) | (position.jumper << (3 * SET_BITS));
        // The match ends at 80 quiet moves.
        // forge-lint: disable-next-line(unsafe-typecast)
        return uint192(board | (position.quietMoves << QUIET_MOVES));
    }
}
