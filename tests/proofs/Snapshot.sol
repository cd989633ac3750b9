// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Reason, Status} from "turngrid/interfaces/ITurnGame.sol";
import {bit} from "./Symbolic.sol";

uint256 constant ACTIVE = uint256(Status.Active);
uint256 constant SETTLED = uint256(Status.Settled);

/// @notice A match's slots, unpacked here without the library that packs them.
struct Snapshot {
    uint256 word;
    uint256 touchedAt;
    uint256 turns;
    uint256 status;
    uint256 reason;
    uint256 result;
    /// `creator`, `named` and `exists`.
    uint256 origin;
    /// Bit 0 is A's, and bit 1 is B's.
    uint256 drawOffers;
    uint256 mover;
    uint256 board;
    uint256 playerA;
    uint256 playerB;
    /// 1 if `matchCount` covers its id.
    uint256 isCounted;
}

function unpack(uint256 word) pure returns (Snapshot memory m) {
    (m.word, m.board) = (word, word >> 64);
    (m.touchedAt, m.turns, m.status) = (word & (2 ** 40 - 1), (word >> 40) & 2047, (word >> 51) & 3);
    (m.reason, m.result, m.origin) = ((word >> 53) & 7, (word >> 56) & 3, (word >> 58) & 7);
    (m.drawOffers, m.mover) = ((word >> 61) & 3, (word >> 63) & 1);
}

/// @notice 1 if a match's fields agree with each other. Empty storage is well-formed, and every call keeps it so.
function isWellFormed(Snapshot memory m) view returns (uint256 holds) {
    uint256 isSettled = bit(m.status == SETTLED);
    uint256 hasStarted = bit(m.status == ACTIVE) | isSettled;
    uint256 isNamed = (m.origin >> 1) & 1;
    holds = bit(m.origin >> 2 == m.isCounted) & (m.isCounted | bit(m.word == 0));
    holds &= bit(m.touchedAt <= block.timestamp) & (bit(m.turns < 1000) | (isSettled & bit(m.turns == 1000)));
    holds &= bit(bit(m.reason != 0) == isSettled) & bit(bit(m.result != 0) == isSettled);
    holds &= bit(m.reason <= uint256(Reason.Draw)) & (hasStarted | bit((m.turns | m.drawOffers | m.mover) == 0));

    uint256 seatsAgree = bit(m.playerA != 0) & bit(m.playerA != m.playerB);
    seatsAgree &= bit(bit(m.playerB != 0) == (isNamed | hasStarted)) & (isNamed | (~m.origin & 1));
    holds &= bit(m.isCounted == 0) | seatsAgree;
}
