// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Squares} from "./Squares.sol";

/// @dev A piece other than a king is one decimal digit: its kind, plus `BLACK` if it is Black's. A queen is a bishop
/// and a rook at once.
uint256 constant BLACK = 1;
uint256 constant PAWN = 0;
uint256 constant BISHOP = 2;
uint256 constant ROOK = 4;
uint256 constant QUEEN = BISHOP | ROOK;
uint256 constant KNIGHT = 8;

/// @dev The numbers are sets of `Squares`, but for `quietMoves`. "Ours" is the side to move's.
struct Position {
    bool whiteToMove;
    uint256 ours;
    uint256 theirs;
    uint256 kings;
    uint256 pawns;
    uint256 knights;
    /// @dev Bishops and queens.
    uint256 diagonalMovers;
    /// @dev Rooks and queens.
    uint256 straightMovers;
    /// @dev The rooks that keep the right to castle.
    uint256 castlers;
    /// @dev Where a pawn may capture en passant. It is empty unless such a capture is legal.
    uint256 enPassant;
    /// @dev The moves of both sides since a capture or a pawn's move.
    uint256 quietMoves;
}

struct Move {
    uint256 from;
    uint256 to;
    /// @dev The kind that a pawn becomes. In any other move it is `PAWN`.
    uint256 promotion;
}

/// @title What a move does to a position
library Positions {
    using Squares for uint256;

    // slither-disable-start too-many-digits
    function start() internal pure returns (Position memory position) {
        position.whiteToMove = true;
        position.ours = 0x000000000000ffff;
        position.theirs = 0xffff000000000000;
        position.kings = 0x1000000000000010;
        position.pawns = 0x00ff00000000ff00;
        position.knights = 0x4200000000000042;
        position.diagonalMovers = 0x2c0000000000002c;
        position.straightMovers = 0x8900000000000089;
        position.castlers = 0x8100000000000081;
    }

    // slither-disable-end too-many-digits

    /// @notice Makes a legal move, in place. A pawn's double step sets `enPassant`, whether or not it can be taken.
    function play(Position memory position, Move memory move) internal pure {
        (uint256 from, uint256 to) = (move.from, move.to);
        uint256 passed = 0;
        unchecked {
            ++position.quietMoves;
        }
        if (position.theirs & to != 0) _capture(position, to);

        if (position.pawns & from != 0) {
            position.quietMoves = 0;
            if (to == position.enPassant) _capture(position, to.ahead(!position.whiteToMove));
            if (to == from << 16 || to == from >> 16) passed = from.ahead(position.whiteToMove);
            position.pawns ^= from;
            _putPawn(position, to, move.promotion);
        } else if (position.kings & from != 0) {
            position.kings ^= from | to;
            position.castlers &= position.theirs;
            if (to == from << 2) _moveCastler(position, to << 1, to >> 1);
            if (to == from >> 2) _moveCastler(position, to >> 2, to << 1);
        } else {
            if (position.knights & from != 0) position.knights ^= from | to;
            if (position.diagonalMovers & from != 0) position.diagonalMovers ^= from | to;
            if (position.straightMovers & from != 0) position.straightMovers ^= from | to;
            position.castlers &= ~from;
        }

        (position.ours, position.theirs) = (position.theirs, position.ours ^ (from | to));
        position.whiteToMove = !position.whiteToMove;
        position.enPassant = passed;
    }

    /// @notice Whether the kings have only one knight between them, or only bishops on squares of one colour, or
    /// nothing.
    function lacksMatingMaterial(Position memory position) internal pure returns (bool) {
        if (position.pawns | position.straightMovers != 0) return false;
        uint256 bishops = position.diagonalMovers;
        if (position.knights != 0) return bishops == 0 && position.knights.withoutFirst() == 0;
        return bishops & Squares.LIGHT == 0 || bishops & ~Squares.LIGHT == 0;
    }

    function white(Position memory position) internal pure returns (uint256) {
        return position.whiteToMove ? position.ours : position.theirs;
    }

    function black(Position memory position) internal pure returns (uint256) {
        return position.whiteToMove ? position.theirs : position.ours;
    }

    function _capture(Position memory position, uint256 square) private pure {
        uint256 kept = ~square;
        position.theirs &= kept;
        position.pawns &= kept;
        position.knights &= kept;
        position.diagonalMovers &= kept;
        position.straightMovers &= kept;
        position.castlers &= kept;
        position.quietMoves = 0;
    }

    function _putPawn(Position memory position, uint256 square, uint256 kind) private pure {
        if (kind == PAWN) {
            position.pawns |= square;
        } else if (kind == KNIGHT) {
            position.knights |= square;
        } else {
            if (kind & BISHOP != 0) position.diagonalMovers |= square;
            if (kind & ROOK != 0) position.straightMovers |= square;
        }
    }

    function _moveCastler(Position memory position, uint256 from, uint256 to) private pure {
        position.straightMovers ^= from | to;
        position.ours ^= from | to;
    }
}
