// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Outcome, Seat} from "../GameInfo.sol";
import {Phase} from "../interfaces/IDealer.sol";
import {Reason, Status} from "../interfaces/MatchView.sol";

/// @notice All that a move reads or writes, in one storage slot.
/// @dev
///  255   64   63   62     61    60      59      58      57  56   55  53   52  51   50 40   39      0
/// | board  | mover | drawOffer | exists | named | creator | result | reason | status | turns | touchedAt |
///
/// `touchedAt` is the time of the last change, from which both deadlines are derived. `named` marks an offer to a
/// specific opponent. `creator` is the seat of the player who made the offer, and `result` is an `Outcome`. `drawOffer`
/// has a bit for each seat. `mover` is stored so that only a move has to call the rules. While a match is active, the
/// five bits of `result` and `reason` hold its `stage`, which is zero unless the referee is a dealer. The low four
/// bits of the stage are the `Phase`.
type MatchState is uint256;

using MatchStates for MatchState global;

// Each cast reads a field that was masked or shifted to its own width, and each shift of a literal places a mask.
// forge-lint: disable-start(unsafe-typecast, incorrect-shift)
library MatchStates {
    uint256 private constant TIME_MASK = 2 ** 40 - 1;
    uint256 private constant TURNS = 40;
    uint256 private constant STATUS = 51;
    uint256 private constant REASON = 53;
    uint256 private constant RESULT = 56;
    uint256 private constant CREATOR = 58;
    uint256 private constant NAMED = 59;
    uint256 private constant EXISTS = 60;
    uint256 private constant DRAW_OFFER = 61;
    uint256 private constant MOVER = 63;
    uint256 private constant BOARD = 64;
    uint256 private constant STAGE_MASK = 31 << REASON;
    uint256 private constant ONE_TURN = 2 ** 40;
    /// @dev From `turns` to `drawOffer`.
    uint256 private constant KEPT_BY_A_MOVE = 0x7fff_ff00_0000_0000;

    /// @notice A new offer.
    function offered(uint192 position, bool named, Seat creator) internal view returns (MatchState) {
        uint256 flags = (1 << EXISTS) | (named ? 1 << NAMED : 0) | (uint256(creator) << CREATOR);
        return MatchState.wrap((uint256(position) << BOARD) | flags | block.timestamp);
    }

    /// @notice The match in another status, as of now.
    function withStatus(MatchState self, Status next) internal view returns (MatchState) {
        uint256 kept = MatchState.unwrap(self) & ~((3 << STATUS) | TIME_MASK);
        return MatchState.wrap(kept | (uint256(next) << STATUS) | block.timestamp);
    }

    /// @notice Returns the state after a move, timestamped now. A draw that was offered to the player who moved
    /// expires.
    function afterMove(MatchState self, uint192 position, Seat next) internal view returns (MatchState) {
        uint256 word = MatchState.unwrap(self);
        word &= KEPT_BY_A_MOVE ^ ((2 << DRAW_OFFER) >> ((word >> MOVER) & 1));
        // A match ends at its limit of turns, before the count outgrows its eleven bits.
        unchecked {
            word += ONE_TURN;
        }
        return MatchState.wrap(word | (uint256(position) << BOARD) | (uint256(next) << MOVER) | block.timestamp);
    }

    /// @notice Returns the state after a step other than a move, timestamped now. Every draw offer expires.
    function afterStep(MatchState self) internal view returns (MatchState) {
        return MatchState.wrap((MatchState.unwrap(self) & ~((3 << DRAW_OFFER) | TIME_MASK)) | block.timestamp);
    }

    /// @notice Returns the state with `count` more turns. The caller keeps the total within 2,047.
    function afterTurns(MatchState self, uint256 count) internal pure returns (MatchState) {
        unchecked {
            return MatchState.wrap(MatchState.unwrap(self) + count * ONE_TURN);
        }
    }

    /// @param next Below 32.
    function withStage(MatchState self, uint256 next) internal pure returns (MatchState) {
        return MatchState.wrap((MatchState.unwrap(self) & ~STAGE_MASK) | (next << REASON));
    }

    function withBoard(MatchState self, uint192 position) internal pure returns (MatchState) {
        return MatchState.wrap(uint64(MatchState.unwrap(self)) | (uint256(position) << BOARD));
    }

    function withDue(MatchState self, Seat seat) internal pure returns (MatchState) {
        return MatchState.wrap((MatchState.unwrap(self) & ~(1 << MOVER)) | (uint256(seat) << MOVER));
    }

    function withOtherDue(MatchState self) internal pure returns (MatchState) {
        return MatchState.wrap(MatchState.unwrap(self) ^ (1 << MOVER));
    }

    /// @notice The match with a draw on offer from `seat`. The clock runs on.
    function withDrawOffer(MatchState self, Seat seat) internal pure returns (MatchState) {
        return MatchState.wrap(MatchState.unwrap(self) | ((1 << DRAW_OFFER) << uint256(seat)));
    }

    /// @notice An active match, settled now.
    function settled(MatchState self, Outcome outcome, Reason why) internal view returns (MatchState) {
        uint256 kept = MatchState.unwrap(self) & ~(STAGE_MASK | (3 << STATUS) | TIME_MASK);
        uint256 ending = (uint256(outcome) << RESULT) | (uint256(why) << REASON) | (uint256(Status.Settled) << STATUS);
        return MatchState.wrap(kept | ending | block.timestamp);
    }

    function exists(MatchState self) internal pure returns (bool) {
        return MatchState.unwrap(self) != 0;
    }

    function board(MatchState self) internal pure returns (uint192) {
        return uint192(MatchState.unwrap(self) >> BOARD);
    }

    function touchedAt(MatchState self) internal pure returns (uint256) {
        return MatchState.unwrap(self) & TIME_MASK;
    }

    function turns(MatchState self) internal pure returns (uint16) {
        return uint16((MatchState.unwrap(self) >> TURNS) & 2047);
    }

    function status(MatchState self) internal pure returns (Status) {
        return Status((MatchState.unwrap(self) >> STATUS) & 3);
    }

    function isIn(MatchState self, Status expected) internal pure returns (bool) {
        return (MatchState.unwrap(self) >> STATUS) & 3 == uint256(expected);
    }

    function stage(MatchState self) internal pure returns (uint256) {
        return (MatchState.unwrap(self) >> REASON) & 31;
    }

    /// @notice Only for an active match.
    function phase(MatchState self) internal pure returns (Phase) {
        return Phase((MatchState.unwrap(self) >> REASON) & 15);
    }

    /// @notice Only for an active match.
    function isInPhase(MatchState self, Phase expected) internal pure returns (bool) {
        return (MatchState.unwrap(self) >> REASON) & 15 == uint256(expected);
    }

    /// @notice Not for an active match.
    function reason(MatchState self) internal pure returns (Reason) {
        return Reason((MatchState.unwrap(self) >> REASON) & 7);
    }

    /// @notice Not for an active match.
    function result(MatchState self) internal pure returns (Outcome) {
        return Outcome((MatchState.unwrap(self) >> RESULT) & 3);
    }

    function creatorSeat(MatchState self) internal pure returns (Seat) {
        return Seat((MatchState.unwrap(self) >> CREATOR) & 1);
    }

    /// @notice Whether more than `timeout` seconds have passed since the last change.
    // slither-disable-next-line timestamp
    function isLate(MatchState self, uint256 timeout) internal view returns (bool) {
        // Both terms fit 64 bits.
        unchecked {
            return block.timestamp > (MatchState.unwrap(self) & TIME_MASK) + timeout;
        }
    }

    function mover(MatchState self) internal pure returns (Seat) {
        return Seat((MatchState.unwrap(self) >> MOVER) & 1);
    }

    function isAToMove(MatchState self) internal pure returns (bool) {
        return (MatchState.unwrap(self) >> MOVER) & 1 == 0;
    }

    function isActive(MatchState self) internal pure returns (bool) {
        return (MatchState.unwrap(self) >> STATUS) & 3 == uint256(Status.Active);
    }

    function offersDraw(MatchState self, Seat seat) internal pure returns (bool) {
        return (MatchState.unwrap(self) >> DRAW_OFFER >> uint256(seat)) & 1 == 1;
    }

    function isNamed(MatchState self) internal pure returns (bool) {
        return (MatchState.unwrap(self) >> NAMED) & 1 == 1;
    }
}
// forge-lint: disable-end(unsafe-typecast, incorrect-shift)
