// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// A game takes its types from this file.
// forge-lint: disable-next-line(unused-import)
import {Area, Counter, Defaults, GameInfo, Outcome, Owner, Seat, Shape, Surface} from "./GameInfo.sol";

/// @title The rules of a game whose position is packed into 192 bits
/// @notice This form costs less gas than `StateRules`. A game inherits this contract, and implements its first five
/// functions, with `about` and `boardShape` from `GameInfo`. A `Referee` runs its matches.
/// @dev A position is 192 bits, in any layout that the game chooses. Only `cellsOf`, `statusText`, `positionName` and
/// `isConsistent` are called with a finished position.
abstract contract Rules is GameInfo {
    /// @notice The rules do not allow the move.
    error InvalidMove();

    /// @notice The position before the first move. A moves in it.
    function initialBoard() public pure virtual returns (uint192);

    /// @notice Who moves in a position.
    function seatToMove(uint192 board) public pure virtual returns (Seat);

    /// @notice The moves of a position, each once. There is at least one.
    function legalMovesOf(uint192 board) public pure virtual returns (uint8[] memory);

    /// @notice The position after a move, and whether it ends the match. Reverts with `InvalidMove()` for any move
    /// that `legalMovesOf` does not list.
    function applyMove(uint192 board, uint8 move) public pure virtual returns (uint192 next, Outcome outcome);

    /// @notice The position as cells, row by row from the top. Each is an index into `legend`.
    function cellsOf(uint192 board) public pure virtual returns (uint8[] memory);

    /// @notice Optional: what a legal move is called. No two moves of a position share a name, and a name that is a
    /// number is the move's own.
    function moveName(uint192, uint8 move) public pure virtual returns (string memory) {
        return Defaults.moveName(move);
    }

    /// @notice `moveName` of each move, in the order of `legalMovesOf`. Override it only to make it cheaper.
    function moveNames(uint192 board) public pure virtual returns (string[] memory names) {
        uint8[] memory moves = legalMovesOf(board);
        names = new string[](moves.length);
        for (uint256 i; i < moves.length; ++i) {
            names[i] = moveName(board, moves[i]);
        }
    }

    /// @notice Optional: a key that is equal for positions that count as the same. A match is drawn when a key occurs
    /// for the third time, counting the first position. Zero is never counted. Any other key adds a storage write to
    /// the move.
    function repetitionKey(uint192) public pure virtual returns (uint192) {
        return 0;
    }

    /// @notice Optional: how good a position looks, for bots that search. Above zero favours A. No referee reads it.
    function evaluate(uint192) public pure virtual returns (int256) {
        return 0;
    }

    /// @notice Optional: what the grid does not show, such as check or the score. It is called with finished positions
    /// too. No referee reads it.
    function statusText(uint192) public pure virtual returns (string memory) {
        return "";
    }

    /// @notice Optional: one sentence on what a legal move does in a position, such as "Hearts takes the 7". It is never
    /// given a move that is still secret. No referee reads it.
    function eventText(uint192, uint8) public pure virtual returns (string memory) {
        return "";
    }

    /// @notice Optional: the numbers of a position, finished or not, such as the pot or the scores. No referee reads them.
    function countersOf(uint192) public pure virtual returns (Counter[] memory) {
        return new Counter[](0);
    }

    /// @notice Optional: a position, finished or not, in the game's usual notation, such as FEN. No referee reads it.
    function positionName(uint192) public pure virtual returns (string memory) {
        return "";
    }

    /// @notice Optional: other ways in which people write a legal move, accepted wherever its name is. The first is
    /// for records, such as SAN. No referee reads them.
    function moveAliases(uint192, uint8) public pure virtual returns (string[] memory) {
        return new string[](0);
    }

    /// @notice Optional: the game's own invariant, such as 48 seeds in all, which tests check in every position,
    /// finished or not. No referee reads it.
    function isConsistent(uint192) public pure virtual returns (bool) {
        return true;
    }

    /// @notice All that a referee needs for a move, in one call: `applyMove`, and, if the match goes on, `seatToMove`
    /// and `repetitionKey` of the next position.
    function resolveMove(uint192 board, uint8 move)
        external
        pure
        returns (uint192 next, Outcome outcome, Seat seat, uint192 key)
    {
        (next, outcome) = applyMove(board, move);
        if (outcome == Outcome.Ongoing) {
            seat = seatToMove(next);
            key = repetitionKey(next);
        }
    }
}
