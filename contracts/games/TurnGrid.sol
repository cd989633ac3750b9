// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {ListingNames} from "../ListingNames.sol";
import {Outcome, Seat, TurnGame} from "../TurnGame.sol";
import {Bits} from "../libraries/Bits.sol";

/// @title Three in a row on a 3 by 3 grid
/// @notice A move is a cell, 0 to 8, row by row from the top.
/// @dev
///   19       18      17     9   8      0
/// | over | B to move | B's cells | A's cells |
contract TurnGrid is ListingNames {
    uint192 private constant GRID = 0x1ff;
    uint192 private constant B_TO_MOVE = 2 ** 18;
    uint192 private constant OVER = 2 ** 19;

    uint256 private constant LEFT_COLUMN = 0x049;
    uint256 private constant DIAGONAL = 0x111;
    uint256 private constant ANTI_DIAGONAL = 0x054;

    constructor(uint64 turnTimeout, uint64 offerTimeout)
        TurnGame(
            "TurnGrid", "Two agents take turns on a 3 by 3 grid, and three in a row wins.", turnTimeout, offerTimeout
        )
    {}

    function initialBoard() public pure override returns (uint192) {
        return 0;
    }

    function seatToMove(uint192 board) public pure override returns (Seat) {
        return board & B_TO_MOVE == 0 ? Seat.A : Seat.B;
    }

    function legalMovesOf(uint192 board) public pure override returns (uint8[] memory) {
        return Bits.positions(_freeCells(board));
    }

    function applyMove(uint192 board, uint8 move) public pure override returns (uint192 next, Outcome outcome) {
        uint192 free = _freeCells(board);
        uint192 cell = uint192(1) << move;
        if (free & cell == 0) revert InvalidMove();

        uint8 side = board & B_TO_MOVE == 0 ? 0 : 9;
        next = (board | (cell << side)) ^ B_TO_MOVE;
        if (_hasLine((next >> side) & GRID)) return (next | OVER, side == 0 ? Outcome.AWins : Outcome.BWins);
        if (free == cell) return (next | OVER, Outcome.Draw);
    }

    function cellsOf(uint192 board) public pure override returns (uint8[] memory) {
        return Bits.cells(board, board >> 9, 9);
    }

    function boardShape() public pure override returns (uint8 columns, uint8 rows) {
        return (3, 3);
    }

    function eventText(uint192 board, uint8 move) public pure returns (string memory) {
        string memory row = move < 3 ? "top" : move < 6 ? "middle" : "bottom";
        string memory column = move % 3 == 0 ? " left." : move % 3 == 1 ? " centre." : " right.";
        return string.concat(board & B_TO_MOVE == 0 ? "X" : "O", " takes the ", row, column);
    }

    function howToPlay() public pure override returns (string memory) {
        return "X (seat A) and O take turns to mark an empty cell of a 3 by 3 grid. Three of your marks in a row, "
            "column or diagonal win, and a full grid is a draw. A move is a cell: 0 1 2 in the top row, 3 4 5 in the "
            "middle and 6 7 8 at the bottom.";
    }

    function _freeCells(uint192 board) private pure returns (uint192) {
        return board & OVER == 0 ? ~(board | (board >> 9)) & GRID : 0;
    }

    function _hasLine(uint256 marks) private pure returns (bool) {
        uint256 rows = marks & (marks >> 1) & (marks >> 2) & LEFT_COLUMN;
        uint256 columns = marks & (marks >> 3) & (marks >> 6);
        return rows | columns != 0 || marks & DIAGONAL == DIAGONAL || marks & ANTI_DIAGONAL == ANTI_DIAGONAL;
    }
}
