// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Outcome, Seat, Step} from "./GameInfo.sol";
import {Rules} from "./Rules.sol";

/// @title The rules of a game with dice, sealed moves or hidden hands
/// @notice A game inherits this contract, and implements `stepOf` in addition to the functions of `Rules`. A `Dealer`
/// runs its matches.
/// @dev A *hand* is a random `uint256` that only its seat knows. Legal moves never depend on a hand. `seatToMove` is
/// called only at `Move` and `Both`. A match is drawn at 2,047 moves and rolls.
abstract contract DealtRules is Rules {
    /// @notice What happens next: `Move`, `Roll`, `Both` or `Show`. At `Both`, the first move must not end the match, and
    /// the second seat's moves and their names must not depend on it. At `Show` there are no legal moves, and no `Show`
    /// follows one.
    function stepOf(uint192 board) public pure virtual returns (Step);

    /// @notice For a game with hands: a seat's hand as its player sees it, such as "2 3 3 5 6".
    function handName(uint192, Seat, uint256) public pure virtual returns (string memory) {
        return "";
    }

    /// @notice For a game with hands: the position after A's hand and B's are shown, and whether that ends the match.
    function applyShow(uint192, uint256, uint256) public pure virtual returns (uint192, Outcome) {
        revert InvalidMove();
    }

    /// @notice Optional: one sentence on what the show of A's hand and B's does. No referee reads it.
    function showText(uint192, uint256, uint256) public pure virtual returns (string memory) {
        return "";
    }

    /// @notice Optional: `cellsOf`, as a seat sees the board while it holds a hand. No referee reads it.
    function cellsFor(uint192 board, Seat, uint256) public pure virtual returns (uint8[] memory) {
        return cellsOf(board);
    }

    /// @notice Always zero. Where chance or secrets decide what follows a position, repeating the position is not a
    /// draw.
    function repetitionKey(uint192) public pure override returns (uint192) {
        return 0;
    }

    /// @notice At `Both`: the legal moves of the seat whose move is applied second.
    function secondMovesOf(uint192 board) external pure returns (uint8[] memory) {
        (uint192 next,) = applyMove(board, legalMovesOf(board)[0]);
        return legalMovesOf(next);
    }

    /// @notice All that a dealer needs for a step, in one call.
    /// @param taken `Move`, where `a` is the move; `Roll`, where it is a random word; or `Show`, with the two hands.
    /// @return next The position after it.
    /// @return outcome Whether it ends the match.
    /// @return step What follows, if the match goes on.
    /// @return seat Who moves then, if anyone does.
    /// @return move The move that was made, or rolled.
    function resolveStep(uint192 board, Step taken, uint256 a, uint256 b)
        external
        pure
        returns (uint192 next, Outcome outcome, Step step, Seat seat, uint8 move)
    {
        if (taken == Step.Show) {
            (next, outcome) = applyShow(board, a, b);
        } else {
            // A dealer passes no move of more than eight bits.
            // forge-lint: disable-next-line(unsafe-typecast)
            move = taken == Step.Roll ? _rolled(board, a) : uint8(a);
            (next, outcome) = applyMove(board, move);
        }
        if (outcome == Outcome.Ongoing) {
            step = stepOf(next);
            if (step == Step.Move || step == Step.Both) seat = seatToMove(next);
        }
    }

    function _rolled(uint192 board, uint256 word) private pure returns (uint8) {
        uint8[] memory moves = legalMovesOf(board);
        return moves[word % moves.length];
    }
}
