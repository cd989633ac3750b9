// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Phase} from "turngrid/interfaces/IDealer.sol";
import {Reason, Status} from "turngrid/interfaces/ITurnGame.sol";
import {VM, bit} from "./Symbolic.sol";

uint256 constant ACTIVE = uint256(Status.Active);
uint256 constant SETTLED = uint256(Status.Settled);
/// @dev The bit of a stage that marks the second half of a phase.
uint256 constant SECOND = 16;

/// @notice A match's slots, unpacked here without the library that packs them.
struct Snapshot {
    uint256 word;
    uint256 touchedAt;
    uint256 turns;
    uint256 status;
    uint256 reason;
    uint256 result;
    /// A dealer's: the `Phase`, and above it a bit for the second half.
    uint256 stage;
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

/// @notice Whether scripts/prove.mjs has put any of the three dealers in the referee's place.
function isDealt() view returns (bool) {
    return VM.envBool("IS_DEALT");
}

/// @notice Whether scripts/prove.mjs has put a referee of `StateRules` in the referee's place.
function hasState() view returns (bool) {
    return VM.envBool("HAS_STATE");
}

/// @notice Whether scripts/prove.mjs has put an `AuditedDealer` in the referee's place.
function isAudited() view returns (bool) {
    return VM.envBool("IS_AUDITED");
}

function unpack(uint256 word) view returns (Snapshot memory m) {
    (m.word, m.board) = (word, word >> 64);
    (m.touchedAt, m.turns, m.status) = (word & (2 ** 40 - 1), (word >> 40) & 2047, (word >> 51) & 3);
    (m.reason, m.result, m.origin) = ((word >> 53) & 7, (word >> 56) & 3, (word >> 58) & 7);
    (m.drawOffers, m.mover) = ((word >> 61) & 3, (word >> 63) & 1);
    if (isDealt()) {
        uint256 ifActive;
        unchecked {
            ifActive = 0 - bit(m.status == ACTIVE);
        }
        (m.stage, m.reason, m.result) = ((word >> 53) & 31 & ifActive, m.reason & ~ifActive, m.result & ~ifActive);
    }
}

/// @notice 1 if a match's fields agree with each other. Empty storage is well-formed, and every call keeps it so.
function isWellFormed(Snapshot memory m) view returns (uint256 holds) {
    uint256 isSettled = bit(m.status == SETTLED);
    uint256 hasStarted = bit(m.status == ACTIVE) | isSettled;
    uint256 isNamed = (m.origin >> 1) & 1;
    holds = bit(m.origin >> 2 == m.isCounted) & (m.isCounted | bit(m.word == 0));
    uint256 limit = isDealt() ? 2047 : 1000;
    uint256 isOver = isAudited() ? isSettled | isInAudit(m.stage) : isSettled;
    holds &= bit(m.touchedAt <= block.timestamp) & (bit(m.turns < limit) | (isOver & bit(m.turns == limit)));
    if (isDealt()) holds &= _isAStage(m.stage) & (bit(m.drawOffers == 0) | allowsDraws(m.stage));
    holds &= bit(bit(m.reason != 0) == isSettled) & bit(bit(m.result != 0) == isSettled);
    holds &= bit(m.reason <= uint256(isAudited() ? Reason.Cheating : Reason.Draw));
    holds &= hasStarted | bit((m.turns | m.drawOffers | m.mover) == 0);

    uint256 seatsAgree = bit(m.playerA != 0) & bit(m.playerA != m.playerB);
    seatsAgree &= bit(bit(m.playerB != 0) == (isNamed | hasStarted)) & (isNamed | (~m.origin & 1));
    holds &= bit(m.isCounted == 0) | seatsAgree;
}

function isIn(uint256 stage, Phase phase) pure returns (uint256) {
    return bit(stage & 15 == uint256(phase));
}

function allowsDraws(uint256 stage) pure returns (uint256) {
    return isIn(stage, Phase.Move) | isIn(stage, Phase.Seal) | isIn(stage, Phase.Hide);
}

/// @notice 1 if the hands are being revealed or audited.
function isInAudit(uint256 stage) pure returns (uint256) {
    return isIn(stage, Phase.Show) | isIn(stage, Phase.Audit);
}

function _isAStage(uint256 stage) view returns (uint256) {
    uint256 hasHalves = isIn(stage, Phase.Commit) | isIn(stage, Phase.Reveal) | isIn(stage, Phase.Show);
    if (!isAudited()) return bit(stage <= uint256(Phase.Show)) | hasHalves;
    return bit(stage <= uint256(Phase.Audit)) | hasHalves | isIn(stage, Phase.Deal);
}
