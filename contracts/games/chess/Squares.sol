// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

// The long numbers are sets of squares, and the divisions are exact.
// slither-disable-start too-many-digits,divide-before-multiply

/// @title Sets of squares, and the geometry of the board
/// @dev Bit 0 of a set is a1, bit 7 is h1 and bit 63 is h8. A square is a set with one bit. Arithmetic here is bit
/// manipulation, which wraps on purpose.
library Squares {
    uint256 internal constant ALL = 0xffffffffffffffff;
    uint256 internal constant LIGHT = 0x55aa55aa55aa55aa;
    uint256 internal constant RANK_1 = 0xff;
    uint256 internal constant RANK_3 = RANK_1 << 16;
    uint256 internal constant RANK_6 = RANK_1 << 40;
    uint256 internal constant END_RANKS = 0xff000000000000ff;
    uint256 internal constant FILE_A = 0x0101010101010101;

    uint256 private constant NOT_A = 0xfefefefefefefefe;
    uint256 private constant NOT_AB = 0xfcfcfcfcfcfcfcfc;
    uint256 private constant NOT_H = 0x7f7f7f7f7f7f7f7f;
    uint256 private constant NOT_GH = 0x3f3f3f3f3f3f3f3f;
    uint256 private constant A1_TO_H8 = 0x8040201008040201;
    uint256 private constant H1_TO_A8 = 0x0102040810204080;

    function first(uint256 set) internal pure returns (uint256 square) {
        unchecked {
            return set & (0 - set);
        }
    }

    function withoutFirst(uint256 set) internal pure returns (uint256) {
        unchecked {
            return set & (set - 1);
        }
    }

    function count(uint256 set) internal pure returns (uint256) {
        unchecked {
            // Sums of two bits, of four, of eight, and then of all the bytes.
            set -= (set >> 1) & 0x5555555555555555;
            set = (set & 0x3333333333333333) + ((set >> 2) & 0x3333333333333333);
            return ((set + (set >> 4)) & 0x0f0f0f0f0f0f0f0f) % 255;
        }
    }

    /// @return From 0 for a1 to 63 for h8.
    function index(uint256 square) internal pure returns (uint256) {
        unchecked {
            return count(square - 1);
        }
    }

    /// @notice The set, moved one rank in the direction of a side's pawns.
    function ahead(uint256 set, bool white) internal pure returns (uint256) {
        return white ? (set << 8) & ALL : set >> 8;
    }

    /// @notice The squares to the left and to the right of the set's.
    function beside(uint256 set) internal pure returns (uint256) {
        return ((set << 1) & NOT_A) | ((set >> 1) & NOT_H);
    }

    function kingSteps(uint256 square) internal pure returns (uint256) {
        uint256 row = square | beside(square);
        return ((row | (row << 8) | (row >> 8)) & ALL) ^ square;
    }

    function knightLeaps(uint256 square) internal pure returns (uint256) {
        uint256 oneAside = beside(square);
        uint256 twoAside = ((square << 2) & NOT_AB) | ((square >> 2) & NOT_GH);
        return ((oneAside << 16) | (oneAside >> 16) | (twoAside << 8) | (twoAside >> 8)) & ALL;
    }

    /// @notice The rank and the file through a square.
    function straights(uint256 square) internal pure returns (uint256 rank, uint256 file) {
        unchecked {
            // Modulo 255, every rank falls onto the first.
            uint256 onFirstRank = square % 255;
            return (RANK_1 * (square / onFirstRank), FILE_A * onFirstRank);
        }
    }

    /// @notice The two diagonals through a square.
    function diagonals(uint256 square) internal pure returns (uint256 rising, uint256 falling) {
        unchecked {
            // Each is a long diagonal, moved up or down by whole ranks: a factor of 256 for each.
            uint256 onFirstRank = square % 255;
            uint256 byRank = square / onFirstRank;
            uint256 byFile = onFirstRank ** 8;
            return (((A1_TO_H8 * byRank) / byFile) & ALL, ((H1_TO_A8 * byRank * byFile) >> 56) & ALL);
        }
    }

    /// @notice The whole line through two squares that share one.
    function lineThrough(uint256 a, uint256 b) internal pure returns (uint256) {
        (uint256 one, uint256 other) = straights(a);
        if ((one | other) & b == 0) (one, other) = diagonals(a);
        return one & b != 0 ? one : other;
    }

    /// @notice The squares between two that share a line.
    function between(uint256 a, uint256 b) internal pure returns (uint256) {
        unchecked {
            return lineThrough(a, b) & (a < b ? b - (2 * a) : a - (2 * b));
        }
    }

    /// @notice What a rook sees: its lines, up to and with the first piece each way.
    function rookRays(uint256 square, uint256 occupied) internal pure returns (uint256) {
        (uint256 rank, uint256 file) = straights(square);
        return _seen(rank ^ square, 1, square, occupied) | _seen(file ^ square, 8, square, occupied);
    }

    function bishopRays(uint256 square, uint256 occupied) internal pure returns (uint256) {
        (uint256 rising, uint256 falling) = diagonals(square);
        return _seen(rising ^ square, 9, square, occupied) | _seen(falling ^ square, 7, square, occupied);
    }

    /// @param stride How many bits apart the line's squares are.
    function _seen(uint256 line, uint256 stride, uint256 square, uint256 occupied) private pure returns (uint256) {
        unchecked {
            uint256 above = line & occupied & (0 - square);
            uint256 hiddenBelow = (line & occupied & (square - 1)) >> stride;
            hiddenBelow |= hiddenBelow >> stride;
            hiddenBelow |= hiddenBelow >> (2 * stride);
            hiddenBelow |= hiddenBelow >> (4 * stride);
            return line & (above ^ (above - 1)) & ~hiddenBelow;
        }
    }
}
// slither-disable-end too-many-digits,divide-before-multiply
