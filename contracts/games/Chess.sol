// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Defaults, Outcome, Owner, Rules, Seat, Shape, Surface} from "../Rules.sol";
import {Algebraic} from "./chess/Algebraic.sol";
import {Evaluation} from "./chess/Evaluation.sol";
import {Moves} from "./chess/Moves.sol";
import {Notation} from "./chess/Notation.sol";
import {Packing} from "./chess/Packing.sol";
import {Move, Position, Positions} from "./chess/Position.sol";

/// @title Chess
/// @notice A is White. A move is its place among the position's legal moves, and its name is UCI's.
contract Chess is Rules {
    using Moves for Position;
    using Packing for Position;
    using Positions for Position;

    uint256 private constant FIFTY_MOVES_EACH = 100;

    function about() public pure override returns (string memory name, string memory purpose) {
        return ("Chess", "Two agents play chess, and checkmate wins.");
    }

    function howToPlay() public pure override returns (string memory) {
        return "Standard chess. A is White: capital letters, at the bottom, first to move. B is Black. "
            "P is a pawn, N a knight, B a bishop, R a rook, Q a queen and K a king. "
            "A move is named by its two squares, as in UCI: e2e4. Castle by moving the king: e1g1. "
            "A promotion adds q, r, b or n: e7e8q. SAN works too. Checkmate wins. Stalemate, insufficient material, "
            "a third repetition, and 50 moves each without a capture or a pawn's move all draw, with no claim. "
            "Running out of time loses, even against a bare king.";
    }

    function initialBoard() public pure override returns (uint192) {
        return Positions.start().pack();
    }

    function seatToMove(uint192 board) public pure override returns (Seat) {
        return Packing.whiteToMove(board) ? Seat.A : Seat.B;
    }

    function legalMovesOf(uint192 board) public pure override returns (uint8[] memory moves) {
        uint256 count = Packing.unpack(board).count();
        moves = new uint8[](count);
        for (uint256 place; place < count; ++place) {
            // No position has more than 218 legal moves.
            // forge-lint: disable-next-line(unsafe-typecast)
            moves[place] = uint8(place);
        }
    }

    function applyMove(uint192 board, uint8 move) public pure override returns (uint192 next, Outcome outcome) {
        Position memory position = Packing.unpack(board);
        position.play(_legalMove(position, move));
        // A capture that cannot be made must not tell two positions apart in a repetition.
        if (position.enPassant != 0 && position.enPassantTakers() == 0) position.enPassant = 0;
        return (position.pack(), _outcomeOf(position));
    }

    function repetitionKey(uint192 board) public pure override returns (uint192) {
        return Packing.withoutQuietMoves(board);
    }

    function cellsOf(uint192 board) public pure override returns (uint8[] memory) {
        return Notation.cellsOf(Packing.unpack(board));
    }

    function boardShape() public pure override returns (uint8 columns, uint8 rows) {
        return (8, 8);
    }

    function legend() public pure override returns (string[] memory) {
        return Notation.legend();
    }

    function seatNames() public pure override returns (string memory a, string memory b) {
        return ("White", "Black");
    }

    function boardStyle() public pure override returns (Surface surface, Owner top, uint24 colourA, uint24 colourB) {
        return (Surface.Chequered, Owner.B, 0xffffff, 0x1d2127);
    }

    function pieceStyle(uint8 value) public pure override returns (Shape shape, Owner owner) {
        Shape[6] memory shapes = [Shape.Pawn, Shape.Bishop, Shape.Rook, Shape.Queen, Shape.Knight, Shape.King];
        return (shapes[(value - 1) / 2], Defaults.owner(value));
    }

    function cellNames() public pure override returns (string[] memory) {
        return Notation.cellNames();
    }

    function moveName(uint192 board, uint8 move) public pure override returns (string memory) {
        return Notation.nameOf(_legalMove(Packing.unpack(board), move));
    }

    function moveAliases(uint192 board, uint8 move) public pure override returns (string[] memory) {
        Position memory position = Packing.unpack(board);
        return Algebraic.spellings(position, _legalMove(position, move));
    }

    function positionName(uint192 board) public pure override returns (string memory) {
        return Notation.fen(Packing.unpack(board));
    }

    function statusText(uint192 board) public pure override returns (string memory) {
        Position memory position = Packing.unpack(board);
        bool inCheck = position.inCheck();
        if (position.at(0).from == 0) return inCheck ? "Checkmate." : "Stalemate.";
        if (position.lacksMatingMaterial()) return "Insufficient material.";
        if (position.quietMoves >= FIFTY_MOVES_EACH) return "Fifty moves each without a capture or a pawn's move.";
        return inCheck ? string.concat(position.whiteToMove ? "White" : "Black", " is in check.") : "";
    }

    function eventText(uint192 board, uint8 move) public pure override returns (string memory) {
        Position memory position = Packing.unpack(board);
        return Notation.describe(position, _legalMove(position, move));
    }

    function evaluate(uint192 board) public pure override returns (int256) {
        return Evaluation.evaluate(Packing.unpack(board));
    }

    function _legalMove(Position memory position, uint8 place) private pure returns (Move memory move) {
        move = position.at(place);
        if (move.from == 0) revert InvalidMove();
    }

    function _outcomeOf(Position memory position) private pure returns (Outcome) {
        if (position.at(0).from == 0) {
            if (!position.inCheck()) return Outcome.Draw;
            return position.whiteToMove ? Outcome.BWins : Outcome.AWins;
        }
        bool drawn = position.quietMoves >= FIFTY_MOVES_EACH || position.lacksMatingMaterial();
        return drawn ? Outcome.Draw : Outcome.Ongoing;
    }
}
