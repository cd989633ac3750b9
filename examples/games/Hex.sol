// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Defaults, Outcome, Owner, Rules, Seat, Shape, Surface} from "turngrid/Rules.sol";
import {Bits} from "turngrid/libraries/Bits.sol";

/// @title Hex on 7 by 7 cells, which says how it is drawn
/// @dev Red's cells are the low 49 bits and Blue's start at bit 64. Bit 128 is set when Blue is to move.
contract Hex is Rules {
    uint192 private constant CELLS = (1 << 49) - 1;
    uint192 private constant BLUE_MOVES = 1 << 128;
    uint256 private constant TOP = 0x7f;
    uint256 private constant LEFT = CELLS / TOP;

    function about() public pure override returns (string memory, string memory) {
        return ("Hex", "Red joins the top to the bottom, and Blue the left to the right.");
    }

    function initialBoard() public pure override returns (uint192) {
        return 0;
    }

    function seatToMove(uint192 board) public pure override returns (Seat) {
        return board & BLUE_MOVES == 0 ? Seat.A : Seat.B;
    }

    function legalMovesOf(uint192 board) public pure override returns (uint8[] memory) {
        return Bits.positions(~(board | (board >> 64)) & CELLS);
    }

    function applyMove(uint192 board, uint8 move) public pure override returns (uint192 next, Outcome outcome) {
        uint192 cell = uint192(1) << move;
        if (~(board | (board >> 64)) & CELLS & cell == 0) revert InvalidMove();
        bool isRed = board & BLUE_MOVES == 0;
        next = (board | (isRed ? cell : cell << 64)) ^ BLUE_MOVES;
        if (isRed && _reach(TOP, next & CELLS) & (TOP << 42) != 0) outcome = Outcome.AWins;
        if (!isRed && _reach(LEFT, (next >> 64) & CELLS) & (LEFT << 6) != 0) outcome = Outcome.BWins;
    }

    function cellsOf(uint192 board) public pure override returns (uint8[] memory) {
        return Bits.cells(board, board >> 64, 49);
    }

    function boardShape() public pure override returns (uint8, uint8) {
        return (7, 7);
    }

    function moveName(uint192, uint8 move) public pure override returns (string memory) {
        return string(bytes.concat(bytes("abcdefg")[move % 7], bytes("1234567")[move / 7]));
    }

    function eventText(uint192 board, uint8 move) public pure override returns (string memory) {
        return string.concat(board & BLUE_MOVES == 0 ? "Red" : "Blue", " takes ", moveName(board, move), ".");
    }

    function cellNames() public pure override returns (string[] memory names) {
        names = new string[](49);
        for (uint8 cell; cell < 49; ++cell) {
            names[cell] = moveName(0, cell);
        }
    }

    function seatNames() public pure override returns (string memory, string memory) {
        return ("Red", "Blue");
    }

    function boardStyle() public pure override returns (Surface, Owner, uint24, uint24) {
        return (Surface.Hexagons, Owner.Nobody, 0xd23b2a, 0x2a6fd2);
    }

    function pieceStyle(uint8 value) public pure override returns (Shape, Owner) {
        return (Shape.Stone, Defaults.owner(value));
    }

    /// @dev The stones that are joined to an edge.
    function _reach(uint256 edge, uint256 stones) private pure returns (uint256 reached) {
        for (uint256 grown = edge & stones; grown != reached;) {
            reached = grown;
            (uint256 notLeft, uint256 notRight) = (reached & ~LEFT, reached & ~(LEFT << 6));
            grown |= (reached << 7) | (reached >> 7) | (notRight << 1) | (notRight >> 6) | (notLeft >> 1)
                | (notLeft << 6);
            grown &= stones;
        }
    }
}
