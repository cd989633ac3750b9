// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Outcome} from "turngrid/Rules.sol";
import {RivalryState} from "turngrid/interfaces/IRivalryMemory.sol";
import {ITurnGame, Reason} from "turngrid/interfaces/ITurnGame.sol";
import {AnyReferee, Snapshot, Step} from "./AnyReferee.sol";
import {SVM, VM} from "./Symbolic.sol";

/// @notice Rules that allow every move, and give any position and outcome.
contract LenientRules {
    fallback(bytes calldata) external returns (bytes memory) {
        return abi.encode(SVM.createUint(192, "next"), SVM.createUint(2, "outcome"), SVM.createUint(1, "seat"), 0);
    }
}

/// @notice Each proof is of one call, from any well-formed state.
/// @dev Conditions are 0 or 1, joined with `&` and `|`, because each `&&` or `if` would split the search.
contract RefereeProofs is AnyReferee {
    function check_NoCallTakesEther(uint128 value, bool isEmpty) public {
        _anyMatch();
        VM.assume(value != 0);
        VM.deal(caller, value);
        bytes memory data = isEmpty ? bytes("") : SVM.createBytes(4 + 4 * 32, "data");
        VM.prank(caller);
        (bool succeeded,) = address(referee).call{value: value}(data);
        assert(!succeeded);
    }

    function check_ExactlyOneOfMovingAndClaimingIsInTime(uint8 move, bool claims) public {
        (uint256 id, Snapshot memory was) = _anyMatch();
        VM.assume(was.status == ACTIVE);
        bool isLate = block.timestamp > _deadline(was);
        if (claims) {
            assert(_succeeds(abi.encodeCall(ITurnGame.claimTimeout, (id))) == isLate);
        } else {
            VM.etch(rules, type(LenientRules).runtimeCode);
            VM.assume(_isCallersTurn(was) == 1);
            assert(_succeeds(abi.encodeCall(ITurnGame.playMove, (id, move))) != isLate);
        }
    }

    function check_OnlyThePlayerToMoveMoves(uint8 move, uint16 turn, bytes32 tag) public {
        (uint256 id, Snapshot memory was) = _anyMatch();
        VM.assume((_is(was.status == ACTIVE) & _isCallersTurn(was)) == 0);
        assert(!_succeeds(abi.encodeCall(ITurnGame.playMove, (id, move))));
        assert(!_succeeds(abi.encodeCall(ITurnGame.submitMove, (id, move, turn, tag))));
    }

    /// @notice The four proofs below at once, since following the call is what takes the time.
    function check_TheStepIsSound() public {
        Step memory step = _anyStep();
        _anEndedMatchNeverChanges(step);
        _aSettlementAddsOneResultToOnePair(step);
        _aDrawByAgreementNeedsBothPlayers(step);
        _fieldsStayApart(step);
    }

    function check_AnEndedMatchNeverChanges() public {
        _anEndedMatchNeverChanges(_anyStep());
    }

    function check_ASettlementAddsOneResultToOnePair() public {
        _aSettlementAddsOneResultToOnePair(_anyStep());
    }

    function check_ADrawByAgreementNeedsBothPlayers() public {
        _aDrawByAgreementNeedsBothPlayers(_anyStep());
    }

    function check_FieldsStayApart() public {
        _fieldsStayApart(_anyStep());
    }

    function _anEndedMatchNeverChanges(Step memory step) private pure {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        uint256 changes = (next.word ^ was.word) | (next.playerA ^ was.playerA) | (next.playerB ^ was.playerB);
        _implies(_is(was.status >= SETTLED), _is(changes == 0));
    }

    /// @dev Only the match that a call names can settle, and it alone decides how any pair's record changes.
    function _aSettlementAddsOneResultToOnePair(Step memory step) private pure {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        uint256 settles = _is(was.status != SETTLED) & _is(next.status == SETTLED);
        _implies(settles, _is(was.status == ACTIVE) & _is(step.id == step.named));

        uint256 lowIsA = settles & _is(was.playerA == step.low) & _is(was.playerB == step.high);
        uint256 lowIsB = settles & _is(was.playerB == step.low) & _is(was.playerA == step.high);
        uint256 aWins = _is(next.result == uint256(Outcome.AWins));
        uint256 bWins = _is(next.result == uint256(Outcome.BWins));
        (RivalryState memory before, RivalryState memory record) = (step.recordBefore, step.record);
        unchecked {
            uint256 isCounted = _is(record.wins == before.wins + ((lowIsA & aWins) | (lowIsB & bWins)));
            isCounted &= _is(record.losses == before.losses + ((lowIsA & bWins) | (lowIsB & aWins)));
            isCounted &= _is(record.draws == before.draws + ((lowIsA | lowIsB) & ~(aWins | bWins)));
            _implies(_is(step.id == step.named), isCounted);
        }
    }

    /// @dev Only a player makes its own offer, and only the other player turns it into a draw.
    function _aDrawByAgreementNeedsBothPlayers(Step memory step) private view {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        uint256 callersSeat = _isCaller(was.playerA) | (_isCaller(was.playerB) << 1);
        assert(next.drawOffers & ~was.drawOffers & ~callersSeat == 0);

        uint256 isDrawn = _is(next.result == uint256(Outcome.Draw)) | _is(next.reason == uint256(Reason.Draw));
        uint256 isAgreed = _is(was.status != SETTLED) & isDrawn & _is(next.turns == was.turns);
        _implies(isAgreed, _is(callersSeat != 0) & _is(was.drawOffers | callersSeat == 3));
    }

    /// @dev The call also leaves every match as well-formed as the proofs assume it.
    function _fieldsStayApart(Step memory step) private view {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        assert(_isWellFormed(step.id, next));
        uint256 isKept = _is(next.origin == was.origin) & _is(next.playerA == was.playerA);
        isKept &= _is(was.playerB == 0) | _is(next.playerB == was.playerB);
        isKept &= _is(next.touchedAt == was.touchedAt) | _is(next.touchedAt == block.timestamp);
        unchecked {
            _implies(_is(was.word != 0), isKept & _is(next.turns - was.turns <= 1));
        }
    }

    function _isCallersTurn(Snapshot memory m) private view returns (uint256) {
        return (_is(m.mover == 0) & _isCaller(m.playerA)) | (_is(m.mover == 1) & _isCaller(m.playerB));
    }

    function _implies(uint256 condition, uint256 consequence) private pure {
        assert(condition <= consequence);
    }
}
