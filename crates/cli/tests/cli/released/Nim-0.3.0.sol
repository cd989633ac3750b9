// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Outcome, Seat, TurnGame} from "turngrid/TurnGame.sol";
import {Bits} from "turngrid/libraries/Bits.sol";

/// @notice Take one, two or three of ten stones. Whoever takes the last one loses.
/// @dev The board is twice the stones left, plus one when B is to move.
contract Nim is TurnGame {
    constructor(uint64 turnTimeout, uint64 offerTimeout)
        TurnGame("Nim", "Take up to three stones, and leave the last one to the other.", turnTimeout, offerTimeout)
    {}

    function initialBoard() public pure override returns (uint192) {
        return 20;
    }

    function seatToMove(uint192 board) public pure override returns (Seat) {
        return Seat(board & 1);
    }

    function legalMovesOf(uint192 board) public pure override returns (uint8[] memory) {
        return Bits.positions((2 ** (board / 2 + 1) - 1) & 0x0e);
    }

    function applyMove(uint192 board, uint8 move) public pure override returns (uint192 next, Outcome outcome) {
        if (move == 0 || move > 3 || move > board / 2) revert InvalidMove();
        next = (board - 2 * move) ^ 1;
        if (next / 2 == 0) outcome = board & 1 == 0 ? Outcome.BWins : Outcome.AWins;
    }

    function cellsOf(uint192 board) public pure override returns (uint8[] memory) {
        return Bits.cells(0, 2 ** (board / 2) - 1, 10);
    }

    function boardShape() public pure override returns (uint8 columns, uint8 rows) {
        return (10, 1);
    }
}
