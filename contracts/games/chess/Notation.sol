// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Text} from "../../libraries/Text.sol";
import {BISHOP, BLACK, KNIGHT, Move, PAWN, Position, Positions, ROOK} from "./Position.sol";
import {Squares} from "./Squares.sol";

/// @title Moves as UCI writes them, and pieces and positions as FEN does
library Notation {
    using Positions for Position;
    using Squares for uint256;

    /// @dev A piece's letter is at its digit plus one, which is also its cell's value.
    bytes13 private constant LETTERS = ".PpBbRrQqNnKk";
    uint256 private constant KING = 10;

    function nameOf(Move memory move) internal pure returns (string memory name) {
        name = string.concat(squareName(move.from), squareName(move.to));
        if (move.promotion != PAWN) name = string.concat(name, letter(move.promotion + BLACK + 1));
    }

    /// @notice Such as "White's knight takes the pawn on e5."
    function describe(Position memory position, Move memory move) internal pure returns (string memory text) {
        string memory side = position.whiteToMove ? "White" : "Black";
        uint256 kind = kindOn(position, move.from);
        if (kind == KING && (move.to == move.from << 2 || move.to == move.from >> 2)) {
            return string.concat(side, move.to > move.from ? " castles kingside." : " castles queenside.");
        }
        if (move.to & position.theirs != 0) {
            text = string.concat(" takes the ", _kindName(kindOn(position, move.to)), " on ");
        } else {
            text = kind == PAWN && move.to == position.enPassant ? " takes en passant on " : " moves to ";
        }
        text = string.concat(side, "'s ", _kindName(kind), text, squareName(move.to));
        if (move.promotion != PAWN) text = string.concat(text, " and becomes a ", _kindName(move.promotion));
        return string.concat(text, ".");
    }

    function legend() internal pure returns (string[] memory letters) {
        letters = new string[](LETTERS.length);
        for (uint256 cell; cell < LETTERS.length; ++cell) {
            letters[cell] = letter(cell);
        }
    }

    function cellNames() internal pure returns (string[] memory names) {
        names = new string[](64);
        for (uint256 square; square < 64; ++square) {
            names[_cellAt(square)] = squareName(uint256(1) << square);
        }
    }

    function cellsOf(Position memory position) internal pure returns (uint8[] memory cells) {
        cells = new uint8[](64);
        uint256 black = position.black();
        for (uint256 pieces = position.ours | position.theirs; pieces != 0; pieces = pieces.withoutFirst()) {
            uint256 square = pieces.first();
            uint256 digit = kindOn(position, square) | (square & black != 0 ? BLACK : 0);
            // forge-lint: disable-next-line(unsafe-typecast)
            cells[_cellAt(square.index())] = uint8(digit + 1);
        }
    }

    /// @notice A position does not hold the number of the move, so that is always 1.
    function fen(Position memory position) internal pure returns (string memory text) {
        uint8[] memory cells = cellsOf(position);
        uint256 gap = 0;
        for (uint256 cell; cell < 64; ++cell) {
            if (cells[cell] == 0) ++gap;
            if (cells[cell] == 0 && cell % 8 != 7) continue;
            text = string.concat(text, gap == 0 ? "" : Text.decimal(gap), cells[cell] == 0 ? "" : letter(cells[cell]));
            if (cell % 8 == 7) text = string.concat(text, cell == 63 ? " " : "/");
            gap = 0;
        }
        text = string.concat(text, position.whiteToMove ? "w " : "b ", position.castlers == 0 ? "-" : "");
        for (uint256 i; i < 4; ++i) {
            if ((position.castlers >> [7, 0, 63, 56][i]) & 1 != 0) text = string.concat(text, ["K", "Q", "k", "q"][i]);
        }
        string memory passed = position.enPassant == 0 ? "-" : squareName(position.enPassant);
        return string.concat(text, " ", passed, " ", Text.decimal(position.quietMoves), " 1");
    }

    /// @notice The digit of the piece on a square, as if it were White's.
    function kindOn(Position memory position, uint256 square) internal pure returns (uint256 digit) {
        if (square & position.diagonalMovers != 0) digit |= BISHOP;
        if (square & position.straightMovers != 0) digit |= ROOK;
        if (square & position.knights != 0) digit |= KNIGHT;
        if (square & position.kings != 0) digit |= KING;
    }

    function squareName(uint256 square) internal pure returns (string memory) {
        (bytes8 files, bytes8 ranks, uint256 index) = ("abcdefgh", "12345678", square.index());
        return string(bytes.concat(files[index % 8], ranks[index / 8]));
    }

    function letter(uint256 cell) internal pure returns (string memory) {
        return string(bytes.concat(LETTERS[cell]));
    }

    function _kindName(uint256 kind) private pure returns (string memory) {
        return ["pawn", "bishop", "rook", "queen", "knight", "king"][kind / 2];
    }

    /// @dev Squares count from the bottom rank, and cells from the top.
    function _cellAt(uint256 square) private pure returns (uint256) {
        // slither-disable-next-line incorrect-exp
        return square ^ 56;
    }
}
