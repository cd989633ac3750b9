// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Outcome} from "turngrid/Rules.sol";
import {IAuditedDealer} from "turngrid/interfaces/IAuditedDealer.sol";
import {IDealer, Phase} from "turngrid/interfaces/IDealer.sol";
import {IGuardedWrites} from "turngrid/interfaces/IGuardedWrites.sol";
import {ITurnGame, Reason} from "turngrid/interfaces/ITurnGame.sol";
import {ITurnWrites} from "turngrid/interfaces/ITurnWrites.sol";
import {AnyReferee, Results, Step} from "./AnyReferee.sol";
import {Answer} from "./AnyRules.sol";
import {ACTIVE, SETTLED, Snapshot, hasState, isIn, isWellFormed} from "./Snapshot.sol";
import {SVM, VM, bit, implies} from "./Symbolic.sol";

/// @notice Each proof is of one call, from any well-formed state.
contract RefereeProofs is AnyReferee {
    function check_NoCallTakesEther(uint128 value, bool isEmpty) public {
        _anyState();
        VM.assume(value != 0);
        VM.deal(caller, value);
        bytes memory data = isEmpty ? bytes("") : SVM.createBytes(4 + (5 * 32), "data");
        VM.prank(caller);
        (bool succeeded,) = address(REFEREE).call{value: value}(data);
        assert(!succeeded);
    }

    function check_ExactlyOneOfMovingAndClaimingIsInTime(uint256 id, uint8 move, bool claims) public {
        _anyState();
        Snapshot memory was = _snapshot(id);
        uint256 isLate = bit(block.timestamp > was.touchedAt + REFEREE.TURN_TIMEOUT());
        uint256 premises = isWellFormed(was) & bit(was.status == ACTIVE);
        if (claims) {
            _prove(premises, bit(bit(_succeeds(abi.encodeCall(ITurnGame.claimTimeout, (id)))) == isLate));
        } else {
            premises &= _isTurnOf(uint160(caller), was) & _allowsTheMove(rules.answer());
            _prove(premises, bit(bit(_succeeds(abi.encodeCall(ITurnGame.playMove, (id, move)))) != isLate));
        }
    }

    /// @notice The seven proofs below at once, since following the call is what takes the time.
    function check_TheStepIsSound() public {
        Step memory step = _anyStep();
        _prove(step.premises, _isSound(step));
    }

    function check_AnEndedMatchNeverChanges() public {
        Step memory step = _anyStep();
        _prove(step.premises, _anEndedMatchNeverChanges(step));
    }

    function check_OnlyThePlayerToMoveMoves() public {
        Step memory step = _anyStep();
        _prove(step.premises, _onlyThePlayerToMoveMoves(step));
    }

    function check_ASettlementAddsOneResultToOnePair() public {
        Step memory step = _anyStep();
        _prove(step.premises, _aSettlementAddsOneResultToOnePair(step));
    }

    function check_ADrawByAgreementNeedsBothPlayers() public {
        Step memory step = _anyStep();
        _prove(step.premises, _aDrawByAgreementNeedsBothPlayers(step));
    }

    function check_FieldsStayApart() public {
        Step memory step = _anyStep();
        _prove(step.premises, _fieldsStayApart(step));
    }

    function check_AGuardedCallLandsOnlyWhereItSays() public {
        Step memory step = _anyStep();
        _prove(step.premises, _aGuardedCallLandsOnlyWhereItSays(step));
    }

    function check_TheBoardIsTheHashOfTheStoredState() public {
        Step memory step = _anyStep();
        _prove(step.premises, _theBoardIsTheHashOfTheStoredState(step));
    }

    function _isSound(Step memory step) internal view virtual returns (uint256 holds) {
        holds = _anEndedMatchNeverChanges(step) & _onlyThePlayerToMoveMoves(step);
        holds &= _aSettlementAddsOneResultToOnePair(step) & _aDrawByAgreementNeedsBothPlayers(step);
        holds &= _fieldsStayApart(step) & _aGuardedCallLandsOnlyWhereItSays(step);
        if (hasState()) holds &= _theBoardIsTheHashOfTheStoredState(step);
    }

    /// @dev A state is either left as it was, with its board, or is the named match's and hashes to its new board.
    function _theBoardIsTheHashOfTheStoredState(Step memory step) internal pure returns (uint256) {
        (uint256 header, uint256 word) = (step.stored[0], step.stored[1]);
        uint256 isKept = bit(header == step.storedBefore[0]) & bit(word == step.storedBefore[1]);
        isKept &= bit(step.next.board == step.was.board) | (step.was.isCounted ^ 1);
        uint256 isStored = bit(header == ONE_STORED_WORD) & bit(step.next.board == _hashOf(word));
        uint256 isZero = bit(header == 32) & bit(step.next.board == _hashOf(0));
        return isKept | (step.isNamed & bit(step.was.status == ACTIVE) & (isStored | isZero));
    }

    function _hashOf(uint256 word) private pure returns (uint256) {
        return uint192(uint256(keccak256(abi.encode(word))));
    }

    /// @dev The number of moves in a call that moves.
    function _moveCount(Step memory step) internal view returns (uint256) {
        return _selector() == ITurnWrites.submitTurnAt.selector ? _argument(step.data, 5) : 1;
    }

    function _anEndedMatchNeverChanges(Step memory step) internal pure returns (uint256) {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        uint256 isSame = bit(next.word == was.word) & bit(next.playerA == was.playerA);
        return implies(bit(was.status >= SETTLED), isSame & bit(next.playerB == was.playerB));
    }

    function _onlyThePlayerToMoveMoves(Step memory step) private pure returns (uint256) {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        uint256 moved = bit(next.turns != was.turns) | bit(next.board != was.board) | bit(next.mover != was.mover);
        return implies(was.isCounted & moved, step.isNamed & bit(was.status == ACTIVE) & _isTurnOf(step.caller, was));
    }

    /// @dev Only the match that a call names can settle, and it alone decides how any pair's results change.
    function _aSettlementAddsOneResultToOnePair(Step memory step) internal pure returns (uint256) {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        uint256 settles = bit(was.status != SETTLED) & bit(next.status == SETTLED);
        uint256 lowIsA = settles & bit(was.playerA == step.low) & bit(was.playerB == step.high);
        uint256 lowIsB = settles & bit(was.playerB == step.low) & bit(was.playerA == step.high);
        uint256 aWins = bit(next.result == uint256(Outcome.AWins));
        uint256 bWins = bit(next.result == uint256(Outcome.BWins));

        (Results memory before, Results memory results) = (step.resultsBefore, step.results);
        uint256 isCounted;
        unchecked {
            isCounted = bit(results.lowWins == before.lowWins + ((lowIsA & aWins) | (lowIsB & bWins)));
            isCounted &= bit(results.highWins == before.highWins + ((lowIsA & bWins) | (lowIsB & aWins)));
            isCounted &= bit(results.draws == before.draws + ((lowIsA | lowIsB) & ~(aWins | bWins)));
        }
        return implies(settles, bit(was.status == ACTIVE) & step.isNamed) & implies(step.isNamed, isCounted);
    }

    /// @dev Only a player makes its own offer, and a draw without a move takes the other player's.
    function _aDrawByAgreementNeedsBothPlayers(Step memory step) private pure returns (uint256) {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        uint256 callersSeat = bit(step.caller == was.playerA) | (bit(step.caller == was.playerB) << 1);
        uint256 offersForItself = bit((next.drawOffers & ~was.drawOffers & ~callersSeat) == 0);

        uint256 isDrawn = bit(next.result == uint256(Outcome.Draw)) | bit(next.reason == uint256(Reason.Draw));
        uint256 isAgreed = bit(was.status != SETTLED) & isDrawn & bit(next.turns == was.turns);
        // A show takes no turn either, and the rules may call it a draw.
        isAgreed &= isIn(was.stage, Phase.Show) ^ 1;
        return offersForItself & implies(isAgreed, bit(callersSeat != 0) & bit((was.drawOffers | callersSeat) == 3));
    }

    /// @dev Each field keeps its value or takes the one that is meant for it, and the match stays well-formed.
    function _fieldsStayApart(Step memory step) private view returns (uint256) {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        uint256 isKept = bit(next.origin == was.origin) & bit(next.playerA == was.playerA);
        isKept &= bit(was.playerB == 0) | bit(next.playerB == was.playerB);
        isKept &= bit(next.touchedAt == was.touchedAt) | bit(next.touchedAt == block.timestamp);

        uint256 hasNoMove = bit(next.turns == was.turns) & bit(next.board == was.board) & bit(next.mover == was.mover);
        return isWellFormed(next) & implies(was.isCounted, isKept & (hasNoMove | _hasTheAnswer(step)));
    }

    function _hasTheAnswer(Step memory step) internal view virtual returns (uint256 holds) {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        holds = bit(next.board == step.answer.board) & bit(next.mover == step.answer.seat);
        holds &= bit(step.answer.outcome == 0) | bit(next.result == step.answer.outcome);
        unchecked {
            holds &= bit(next.turns == was.turns + _moveCount(step));
        }
    }

    /// @dev The call has succeeded, so the match had the creator, or the turn and the board, in its arguments.
    function _aGuardedCallLandsOnlyWhereItSays(Step memory step) internal view returns (uint256) {
        (Snapshot memory was, bytes memory data) = (step.was, step.data);
        bytes4 selector = _selector();
        uint256 holds = 1;
        if (selector == IGuardedWrites.acceptChallengeFrom.selector) {
            (uint256 creator, uint256 isB) = (_argument(data, 1), was.origin & 1);
            holds = (isB & bit(creator == was.playerB)) | ((isB ^ 1) & bit(creator == was.playerA));
        } else if (
            selector == IGuardedWrites.submitMoveAt.selector || selector == ITurnWrites.submitTurnAt.selector
                || selector == IDealer.answerSeal.selector || selector == IAuditedDealer.hideMoves.selector
                || selector == IAuditedDealer.dealCards.selector
        ) {
            holds = bit(_argument(data, 2) == was.turns) & bit(_argument(data, 3) == was.board);
        } else if (
            selector == IGuardedWrites.offerDrawAt.selector || selector == IGuardedWrites.resignAt.selector
                || selector == IDealer.seal.selector
        ) {
            holds = bit(_argument(data, 1) == was.turns) & bit(_argument(data, 2) == was.board);
        }
        return implies(step.isNamed, holds);
    }

    function _selector() internal view returns (bytes4) {
        return bytes4(VM.envBytes("SELECTOR"));
    }

    function _isTurnOf(uint256 player, Snapshot memory m) internal pure returns (uint256) {
        return (bit(m.mover == 0) & bit(player == m.playerA)) | (bit(m.mover == 1) & bit(player == m.playerB));
    }

    /// @dev With no repetition key, whose count could be at its largest in arbitrary storage.
    function _allowsTheMove(Answer memory answer) private pure returns (uint256) {
        uint256 fits = bit(answer.board < 2 ** 192) & bit(answer.outcome < 4) & bit(answer.seat < 2);
        return fits & bit(answer.key == 0) & bit(!answer.isShort) & bit(!answer.reverts);
    }

    function _prove(uint256 premises, uint256 conclusion) internal pure {
        assert(implies(premises, conclusion) == 1);
    }
}
