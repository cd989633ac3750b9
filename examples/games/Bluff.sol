// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {DealtRules, Step} from "turngrid/DealtRules.sol";
import {Counter, Outcome, Owner, Seat} from "turngrid/Rules.sol";
import {Bits} from "turngrid/libraries/Bits.sol";
import {Dice} from "turngrid/libraries/Dice.sol";
import {Text} from "turngrid/libraries/Text.sol";

/// @dev A byte each for A's points, B's points and the round's last move. Bit 24: B opens this round.
contract Bluff is DealtRules {
    enum Bet {
        None,
        Check,
        Raise,
        Call,
        Fold
    }

    uint192 private constant B_OPENS = 2 ** 24;

    function about() public pure override returns (string memory, string memory) {
        return ("Bluff", "The higher card takes a point, or two after a raise that is called. The first to 5 wins.");
    }

    function initialBoard() public pure override returns (uint192) {
        return 0;
    }

    function stepOf(uint192 board) public pure override returns (Step) {
        return _moves(board) == 0 ? Step.Show : Step.Move;
    }

    function seatToMove(uint192 board) public pure override returns (Seat) {
        return (board & B_OPENS == 0) != (_last(board) == Bet.Raise) ? Seat.A : Seat.B;
    }

    function legalMovesOf(uint192 board) public pure override returns (uint8[] memory) {
        return Bits.positions(_moves(board));
    }

    function applyMove(uint192 board, uint8 move) public pure override returns (uint192, Outcome) {
        if ((_moves(board) >> move) & 1 == 0) revert InvalidMove();
        return ((board & ~uint192(0xff0000)) | (uint192(move) << 16), Outcome.Ongoing);
    }

    function handName(uint192, Seat, uint256 hand) public pure override returns (string memory) {
        return Text.decimal(_card(hand));
    }

    function applyShow(uint192 board, uint256 a, uint256 b)
        public
        pure
        override
        returns (uint192 next, Outcome outcome)
    {
        uint8 cardA = _card(a);
        uint8 cardB = _card(b);
        // The opener wins a tie, and a round in which the other has folded.
        bool toOpener = _last(board) == Bet.Fold || cardA == cardB;
        bool toA = toOpener ? board & B_OPENS == 0 : cardA > cardB;
        next = (board & ~uint192(0xff0000)) ^ B_OPENS;
        next += uint192(_last(board) == Bet.Call ? 2 : 1) << (toA ? 0 : 8);
        if ((next >> (toA ? 0 : 8)) & 0xff >= 5) outcome = toA ? Outcome.AWins : Outcome.BWins;
    }

    function cellsOf(uint192 board) public pure override returns (uint8[] memory) {
        return Bits.cells(2 ** (board & 0xff) - 1, (2 ** ((board >> 8) & 0xff) - 1) << 6, 12);
    }

    function boardShape() public pure override returns (uint8 columns, uint8 rows) {
        return (6, 2);
    }

    function moveName(uint192, uint8 move) public pure override returns (string memory) {
        return ["check", "raise", "call", "fold"][move - 1];
    }

    function eventText(uint192 board, uint8 move) public pure override returns (string memory) {
        return string.concat(seatToMove(board) == Seat.A ? "X " : "O ", moveName(board, move), "s.");
    }

    function showText(uint192 board, uint256 handA, uint256 handB) public pure override returns (string memory) {
        (uint192 next,) = applyShow(board, handA, handB);
        string memory winner = next & 0xff > board & 0xff ? "X" : "O";
        string memory cards =
            string.concat(handName(board, Seat.A, handA), " and O had ", handName(board, Seat.B, handB));
        return string.concat("X had ", cards, ". ", winner, _last(board) == Bet.Call ? " scores 2." : " scores 1.");
    }

    function countersOf(uint192 board) public pure override returns (Counter[] memory counters) {
        counters = new Counter[](2);
        counters[0] = Counter("Score", Owner.A, int256(uint256(board & 0xff)));
        counters[1] = Counter("Score", Owner.B, int256(uint256((board >> 8) & 0xff)));
    }

    /// @dev `handName` and `applyShow` both read a hand here, so a player sees the card that counts.
    function _card(uint256 hand) private pure returns (uint8) {
        return Dice.roll(hand, 9);
    }

    /// @dev Check or raise; after a raise, call or fold; and then none, since the cards are shown.
    function _moves(uint192 board) private pure returns (uint256) {
        return _last(board) == Bet.None ? 0x06 : _last(board) == Bet.Raise ? 0x18 : 0;
    }

    function _last(uint192 board) private pure returns (Bet) {
        return Bet((board >> 16) & 0xff);
    }
}
