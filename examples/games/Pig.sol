// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {DealtRules, Step} from "turngrid/DealtRules.sol";
import {Counter, Outcome, Owner, Seat} from "turngrid/Rules.sol";
import {Bits} from "turngrid/libraries/Bits.sol";
import {Dice} from "turngrid/libraries/Dice.sol";
import {Text} from "turngrid/libraries/Text.sol";

/// @dev A byte each for A's score, B's score and the pot. Bit 24: B's turn. Bit 25: the die is in the air.
contract Pig is DealtRules {
    uint8 private constant SIDES = 6;
    uint8 private constant ROLL = 0;
    uint8 private constant HOLD = 7;
    uint192 private constant POT = 0xff0000;
    uint192 private constant B_TO_MOVE = 2 ** 24;
    uint192 private constant ROLLING = 2 ** 25;

    function about() public pure override returns (string memory, string memory) {
        return ("Pig", "Roll to fill a pot, and hold it before a 1 loses it. The first to 20 wins.");
    }

    function initialBoard() public pure override returns (uint192) {
        return ROLLING;
    }

    function stepOf(uint192 board) public pure override returns (Step) {
        return board & ROLLING == 0 ? Step.Move : Step.Roll;
    }

    function seatToMove(uint192 board) public pure override returns (Seat) {
        return board & B_TO_MOVE == 0 ? Seat.A : Seat.B;
    }

    function legalMovesOf(uint192 board) public pure override returns (uint8[] memory) {
        return board & ROLLING == 0 ? Bits.positions(_choices(board)) : Dice.faces(SIDES);
    }

    function applyMove(uint192 board, uint8 move) public pure override returns (uint192 next, Outcome outcome) {
        bool isLegal = board & ROLLING == 0 ? (_choices(board) >> move) & 1 == 1 : move >= 1 && move <= SIDES;
        if (!isLegal) revert InvalidMove();
        if (move == ROLL) return (board | ROLLING, Outcome.Ongoing);
        if (move != 1 && move != HOLD) return ((board ^ ROLLING) + (uint192(move) << 16), Outcome.Ongoing);

        bool byA = seatToMove(board) == Seat.A;
        next = ((board & ~POT) ^ B_TO_MOVE) | ROLLING;
        if (move == HOLD) next += (board & POT) >> (byA ? 16 : 8);
        if (_byte(next, byA ? 0 : 1) >= 20) outcome = byA ? Outcome.AWins : Outcome.BWins;
    }

    function cellsOf(uint192 board) public pure override returns (uint8[] memory) {
        return Bits.cells((2 ** _byte(board, 0) - 1) & 0xfffff, (2 ** _byte(board, 1) - 1) << 20, 40);
    }

    function boardShape() public pure override returns (uint8 columns, uint8 rows) {
        return (20, 2);
    }

    function moveName(uint192, uint8 move) public pure override returns (string memory) {
        return move == ROLL ? "roll" : move == HOLD ? "hold" : Text.decimal(move);
    }

    function eventText(uint192 board, uint8 move) public pure override returns (string memory) {
        string memory mover = seatToMove(board) == Seat.A ? "X" : "O";
        if (move == ROLL) return string.concat(mover, " rolls again.");
        if (move == HOLD) return string.concat(mover, " holds, and scores ", Text.decimal(_byte(board, 2)), ".");
        return string.concat(mover, " rolls a ", Text.decimal(move), move == 1 ? ", and loses the turn." : ".");
    }

    function countersOf(uint192 board) public pure override returns (Counter[] memory counters) {
        counters = new Counter[](3);
        counters[0] = Counter("Score", Owner.A, int256(_byte(board, 0)));
        counters[1] = Counter("Score", Owner.B, int256(_byte(board, 1)));
        counters[2] = Counter("Pot", Owner.Nobody, int256(_byte(board, 2)));
    }

    /// @dev A bit each for roll and hold; or, with a pot that wins, only for hold.
    function _choices(uint192 board) private pure returns (uint256) {
        return _byte(board, 2) < 20 ? 2 ** ROLL + 2 ** HOLD : 2 ** HOLD;
    }

    function _byte(uint192 board, uint256 index) private pure returns (uint256) {
        return (board >> (8 * index)) & 0xff;
    }
}
