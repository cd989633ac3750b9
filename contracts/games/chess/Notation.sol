// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {BISHOP, BLACK, KNIGHT, Move, PAWN, Position, Positions, ROOK} from "./Position.sol";
import {Squares} from "./Squares.sol";

/// @title Moves as UCI writes them, and pieces as FEN does
library Notation {
    using Positions for Position;
    using Squares for uint256;

    /// @dev A piece's letter is at its digit plus one, which is also its cell's value.
    bytes13 private constant LETTERS = ".PpBbRrQqNnKk";
    uint256 private constant KING = 10;

    function nameOf(Move memory move) internal pure returns (string memory name) {
        name = string.concat(_squareName(move.from.index()), _squareName(move.to.index()));
        if (move.promotion != PAWN) name = string.concat(name, _letter(move.promotion + BLACK + 1));
    }

    function legend() internal pure returns (string[] memory letters) {
        letters = new string[](LETTERS.length);
        for (uint256 cell; cell < LETTERS.length; ++cell) {
            letters[cell] = _letter(cell);
        }
    }

    function cellNames() internal pure returns (string[] memory names) {
        names = new string[](64);
        for (uint256 square; square < 64; ++square) {
            names[_cellAt(square)] = _squareName(square);
        }
    }

    function cellsOf(Position memory position) internal pure returns (uint8[] memory cells) {
        cells = new uint8[](64);
        uint256 black = position.black();
        for (uint256 pieces = position.ours | position.theirs; pieces != 0; pieces = pieces.withoutFirst()) {
            uint256 square = pieces.first();
            uint256 digit = square & black != 0 ? BLACK : 0;
            if (square & position.diagonalMovers != 0) digit |= BISHOP;
            if (square & position.straightMovers != 0) digit |= ROOK;
            if (square & position.knights != 0) digit |= KNIGHT;
            if (square & position.kings != 0) digit |= KING;
            // forge-lint: disable-next-line(unsafe-typecast)
            cells[_cellAt(square.index())] = uint8(digit + 1);
        }
    }

    /// @dev Squares count from the bottom rank, and cells from the top.
    function _cellAt(uint256 square) private pure returns (uint256) {
        // slither-disable-next-line incorrect-exp
        return square ^ 56;
    }

    function _squareName(uint256 square) private pure returns (string memory) {
        (bytes8 files, bytes8 ranks) = ("abcdefgh", "12345678");
        return string(bytes.concat(files[square % 8], ranks[square / 8]));
    }

    function _letter(uint256 cell) private pure returns (string memory) {
        return string(bytes.concat(LETTERS[cell]));
    }
}
