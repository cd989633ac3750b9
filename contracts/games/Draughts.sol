// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Counter, Defaults, Outcome, Owner, Rules, Seat, Shape, Surface} from "../Rules.sol";
import {Bits} from "../libraries/Bits.sol";
import {Moves} from "./draughts/Moves.sol";
import {Notation} from "./draughts/Notation.sol";
import {Packing, Position} from "./draughts/Position.sol";

/// @title English draughts, or checkers
/// @notice A is Black. A multiple jump is made one jump at a time, and the seat keeps the turn meanwhile.
contract Draughts is Rules {
    using Moves for Position;
    using Packing for Position;

    uint256 private constant FORTY_MOVES_EACH = 80;
    /// @dev The bits of the top four rows are below this one.
    uint256 private constant HALFWAY = 17;

    function about() public pure override returns (string memory name, string memory purpose) {
        return ("Draughts", "Two agents play English draughts, and whoever cannot move loses.");
    }

    function howToPlay() public pure override returns (string memory) {
        return "English draughts (checkers). The dark squares are 1 to 32, row by row from the top. "
            "A is Black (b), starts on 1 to 12 and moves first. B is White (w). A man steps one square diagonally "
            "forward: 11-15. It captures by jumping a neighbour onto the empty square beyond: 15x22. "
            "If you can jump you must, and a piece that can jump again must: each jump is a move of its own, "
            "and 15x22x31 gives two. "
            "A man that reaches the far row becomes a king (B, W), which ends the turn. Kings also step and jump "
            "backwards. Whoever cannot move loses. A third repetition draws, and so do 40 moves each with no capture "
            "and no man moved.";
    }

    function initialBoard() public pure override returns (uint192) {
        // Squares 1 to 12, and 21 to 32.
        return
            Position({blackToMove: true, ours: 0x1eff, theirs: 0x1fef << 22, kings: 0, jumper: 0, quietMoves: 0}).pack();
    }

    function seatToMove(uint192 board) public pure override returns (Seat) {
        return Packing.blackToMove(board) ? Seat.A : Seat.B;
    }

    function legalMovesOf(uint192 board) public pure override returns (uint8[] memory) {
        // slither-disable-next-line unused-return
        (uint256 moves,) = Packing.unpack(board).legal();
        return Bits.positions(moves);
    }

    function applyMove(uint192 board, uint8 move) public pure override returns (uint192 next, Outcome outcome) {
        Position memory position = Packing.unpack(board);
        position.play(move, _isJump(position, move));
        // slither-disable-next-line unused-return
        (uint256 replies,) = position.legal();
        if (replies == 0) outcome = position.blackToMove ? Outcome.BWins : Outcome.AWins;
        else if (position.quietMoves >= FORTY_MOVES_EACH) outcome = Outcome.Draw;
        return (position.pack(), outcome);
    }

    function repetitionKey(uint192 board) public pure override returns (uint192) {
        // Without a king that could step back, or in the middle of a jump, a position cannot come again.
        Position memory position = Packing.unpack(board);
        bool canRecur = position.kings & position.ours != 0 && position.kings & position.theirs != 0;
        return canRecur && position.jumper == 0 ? Packing.withoutQuietMoves(board) : 0;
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
        return ("Black", "White");
    }

    function boardStyle() public pure override returns (Surface surface, Owner top, uint24 colourA, uint24 colourB) {
        return (Surface.Chequered, Owner.A, 0x1d2127, 0xffffff);
    }

    function pieceStyle(uint8 value) public pure override returns (Shape shape, Owner owner) {
        return (value > 2 ? Shape.Crowned : Shape.Stone, Defaults.owner(value));
    }

    function cellNames() public pure override returns (string[] memory) {
        return Notation.cellNames();
    }

    function moveName(uint192 board, uint8 move) public pure override returns (string memory) {
        return Notation.nameOf(move, _isJump(Packing.unpack(board), move));
    }

    /// @dev A jump that goes on may leave out where it starts, so that 15x22 and x31 are written as one.
    function moveAliases(uint192 board, uint8 move) public pure override returns (string[] memory aliases) {
        Position memory position = Packing.unpack(board);
        if (position.jumper == 0) return aliases;
        aliases = new string[](2);
        (aliases[0], aliases[1]) = (moveName(board, move), Notation.nextJumpName(move));
    }

    function statusText(uint192 board) public pure override returns (string memory) {
        Position memory position = Packing.unpack(board);
        string memory mover = position.blackToMove ? "Black" : "White";
        (uint256 moves, bool jumping) = position.legal();
        if (moves == 0) return string.concat(mover, " cannot move.");
        if (position.quietMoves >= FORTY_MOVES_EACH) return "Forty moves each with no capture and no man moved.";
        return jumping ? string.concat(mover, position.jumper == 0 ? " must jump." : " must jump again.") : "";
    }

    function eventText(uint192 board, uint8 move) public pure override returns (string memory) {
        Position memory position = Packing.unpack(board);
        (uint192 next,) = applyMove(board, move);
        return Notation.describe(position, move, _isJump(position, move), Packing.unpack(next));
    }

    function countersOf(uint192 board) public pure override returns (Counter[] memory counters) {
        Position memory position = Packing.unpack(board);
        counters = new Counter[](2);
        counters[0] = Counter("Pieces", Owner.A, _count(position.blackToMove ? position.ours : position.theirs));
        counters[1] = Counter("Pieces", Owner.B, _count(position.blackToMove ? position.theirs : position.ours));
    }

    /// @dev The lead as a share of all the material, so that whoever is ahead likes to trade. It fades as the draw
    /// nears.
    function evaluate(uint192 board) public pure override returns (int256) {
        Position memory position = Packing.unpack(board);
        int256 ours = _worth(position.ours, position.kings, position.blackToMove);
        int256 theirs = _worth(position.theirs, position.kings, !position.blackToMove);
        int256 lead = position.blackToMove ? ours - theirs : theirs - ours;
        // forge-lint: disable-next-line(unsafe-typecast)
        return (20 * lead * int256((2 * FORTY_MOVES_EACH) - position.quietMoves)) / (ours + theirs);
    }

    /// @dev Reverts unless the move is legal.
    function _isJump(Position memory position, uint8 move) private pure returns (bool) {
        (uint256 moves, bool jumping) = position.legal();
        if ((moves >> move) & 1 == 0) revert InvalidMove();
        return jumping;
    }

    function _worth(uint256 pieces, uint256 kings, bool black) private pure returns (int256) {
        uint256 men = pieces & ~kings;
        uint256 advanced = black ? men >> HALFWAY : men % (2 ** HALFWAY);
        return (20 * _count(men)) + _count(advanced) + (28 * _count(pieces & kings));
    }

    function _count(uint256 set) private pure returns (int256 count) {
        // `set` is not zero where one is taken off.
        unchecked {
            for (; set != 0; set &= set - 1) {
                ++count;
            }
        }
    }
}
