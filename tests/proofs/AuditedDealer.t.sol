// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Outcome} from "turngrid/GameInfo.sol";
import {IAuditedDealer} from "turngrid/interfaces/IAuditedDealer.sol";
import {IDealer, Phase} from "turngrid/interfaces/IDealer.sol";
import {Reason} from "turngrid/interfaces/ITurnGame.sol";
import {Verdict} from "./AnyAuditor.sol";
import {Round, Step} from "./AnyReferee.sol";
import {RefereeProofs} from "./Referee.t.sol";
import {ACTIVE, SECOND, SETTLED, Snapshot, isIn, isInAudit, isWellFormed} from "./Snapshot.sol";
import {bit, implies} from "./Symbolic.sol";

/// @notice The proofs of a step on the bytecode of `AuditedDealer`, whatever its auditor answers.
contract AuditedDealerProofs is RefereeProofs {
    function check_NoResultButATimeoutStandsUnaudited() public {
        Step memory step = _anyStep();
        _prove(step.premises & _isPossible(step), _noResultButATimeoutStandsUnaudited(step));
    }

    function check_EveryTurnIsKeptUntilItsAudit() public {
        Step memory step = _anyStep();
        _prove(step.premises & _isPossible(step), _everyTurnIsKeptUntilItsAudit(step));
    }

    function check_OnlyThePlayerWhoIsDueTakesAStep() public {
        Step memory step = _anyStep();
        _prove(step.premises & _isPossible(step), _onlyThePlayerWhoIsDueTakesAStep(step));
    }

    function check_AnEndingIsNeverTakenBack() public {
        Step memory step = _anyStep();
        _prove(step.premises & _isPossible(step), _anEndingIsNeverTakenBack(step));
    }

    function _isSound(Step memory step) internal view override returns (uint256) {
        uint256 holds = _anEndedMatchNeverChanges(step) & _aSettlementAddsOneResultToOnePair(step);
        holds &= _aGuardedCallLandsOnlyWhereItSays(step) & _theBoardIsTheHashOfTheStoredState(step);
        holds &= _noResultButATimeoutStandsUnaudited(step) & _everyTurnIsKeptUntilItsAudit(step);
        holds &= _onlyThePlayerWhoIsDueTakesAStep(step) & _anEndingIsNeverTakenBack(step) & isWellFormed(step.next);
        return implies(_isPossible(step), holds);
    }

    /// @dev What is assumed of the round, and of `Auditor`: a verdict that settles has an outcome and no reason of
    /// `Timeout`, and the audit of a match that is ending never leads to a show.
    function _isPossible(Step memory step) private view returns (uint256 holds) {
        Verdict memory verdict = auditor.verdict();
        uint256 isEnding = bit(step.roundBefore.ending != 0);
        holds = _isEndingWellFormed(step.roundBefore, step.was);
        holds &= implies(bit(verdict.reason != 0), bit(verdict.outcome != 0));
        holds &= bit(verdict.reason != uint256(Reason.Timeout));
        holds &= implies(isEnding, bit(verdict.isPaused == 1) | bit(verdict.reason != 0));
    }

    /// @dev A match is settled only on time, by the auditor, with nothing to audit, or against a player who resigns twice.
    function _noResultButATimeoutStandsUnaudited(Step memory step) private view returns (uint256) {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        Verdict memory verdict = auditor.verdict();
        uint256 isLate = bit(block.timestamp > was.touchedAt + REFEREE.TURN_TIMEOUT());
        uint256 onTime = bit(next.reason == uint256(Reason.Timeout)) & isLate & (isIn(was.stage, Phase.Audit) ^ 1);
        onTime &= bit(next.result == _winOfOpponent(was.mover));

        uint256 isVerdict = bit(next.reason == verdict.reason) & bit(next.result == verdict.outcome);
        uint256 byAudit = _finishesAudit(step) & (isVerdict | bit(verdict.reason == 0));

        uint256 callerLoses = bit(next.result == _winOfOpponent(bit(step.caller == was.playerB)));
        uint256 resignsAgain = _resigns() & callerLoses & bit(next.reason == uint256(Reason.Resignation));
        resignsAgain &= bit(step.roundBefore.ending == next.result | (next.reason << 8));
        resignsAgain &= bit(step.caller == was.playerA) | bit(step.caller == was.playerB);

        uint256 hasNothingToAudit = _isEmpty(step.round.deck) & _isEmpty(step.round.transcript);
        uint256 settles = bit(was.status != SETTLED) & bit(next.status == SETTLED);
        return implies(settles, onTime | byAudit | resignsAgain | hasNothingToAudit);
    }

    /// @dev Each turn leaves a record, and no record is emptied. A new word, and with it a new round, comes only from the
    /// opening, or from an audit that finds no fault.
    function _everyTurnIsKeptUntilItsAudit(Step memory step) private view returns (uint256 holds) {
        (Round memory before, Round memory round) = (step.roundBefore, step.round);
        uint256 hasTurn = step.was.isCounted & bit(step.next.turns != step.was.turns);
        uint256 isCard = isIn(step.was.stage, Phase.Deal);
        uint256 isLonger = bit(round.transcript & 0xff > before.transcript & 0xff);
        holds = implies(hasTurn, (isCard & (_isEmpty(round.deck) ^ 1)) | isLonger);
        holds &= implies(_isEmpty(round.deck), _isEmpty(before.deck));
        holds &= bit(round.transcript == before.transcript) | (hasTurn & isLonger);

        uint256 opens = bit(step.dealBefore[4] == 0) & bit(step.was.turns == 0) & isIn(step.was.stage, Phase.Reveal);
        uint256 isSound = _finishesAudit(step) & bit(auditor.verdict().reason == 0);
        holds &= implies(bit(step.deal[4] != step.dealBefore[4]), opens | isSound);
    }

    /// @dev The new writes succeed only in their own phases, and anyone may continue an audit.
    function _onlyThePlayerWhoIsDueTakesAStep(Step memory step) private view returns (uint256 holds) {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        uint256 isActive = step.isNamed & bit(was.status == ACTIVE);
        uint256 isDue = isActive & _isTurnOf(step.caller, was);
        uint256 audits = isActive & bit(_selector() == IAuditedDealer.audit.selector) & isIn(was.stage, Phase.Audit);
        uint256 moved = bit(next.turns != was.turns) | bit(next.board != was.board);
        holds = implies(was.isCounted & moved, isDue | audits);

        if (_selector() == IAuditedDealer.hideMoves.selector) {
            holds &= implies(step.isNamed, isDue & isIn(was.stage, Phase.Hide));
        } else if (_selector() == IAuditedDealer.dealCards.selector) {
            holds &= implies(step.isNamed, isDue & isIn(was.stage, Phase.Deal));
        } else if (_selector() == IAuditedDealer.audit.selector) {
            holds &= implies(step.isNamed, audits);
        }
        // An audit starts only once both players have revealed their hand links.
        holds &= implies(isIn(next.stage, Phase.Audit), isIn(was.stage, Phase.Audit) | (isDue & _revealsSecond(step)));
    }

    /// @dev So a resignation can restart the clock only once, and no move follows a result.
    function _anEndingIsNeverTakenBack(Step memory step) private pure returns (uint256 holds) {
        uint256 before = step.roundBefore.ending;
        holds = implies(bit(before != 0), bit(step.round.ending == before) & bit(step.deal[4] == step.dealBefore[4]));
        holds &= implies(bit(step.deal[4] == step.dealBefore[4]), _isEndingWellFormed(step.round, step.next));
    }

    /// @dev A match that is ending has an outcome and a reason, and only its audit is left.
    function _isEndingWellFormed(Round memory round, Snapshot memory m) private pure returns (uint256) {
        (uint256 outcome, uint256 reason) = (round.ending & 0xff, round.ending >> 8);
        uint256 isValid = bit(outcome != 0) & bit(outcome <= uint256(Outcome.Draw));
        isValid &= bit(reason != 0) & bit(reason <= uint256(Reason.Draw));
        return bit(round.ending == 0) | (isValid & (isInAudit(m.stage) | bit(m.status == SETTLED)));
    }

    /// @dev 1 if both hand links are in, and the auditor has not paused.
    function _finishesAudit(Step memory step) private view returns (uint256) {
        uint256 continues = bit(_selector() == IAuditedDealer.audit.selector) & isIn(step.was.stage, Phase.Audit);
        return step.isNamed & (_revealsSecond(step) | continues) & bit(auditor.verdict().isPaused == 0);
    }

    function _revealsSecond(Step memory step) private view returns (uint256) {
        return bit(_selector() == IDealer.showHand.selector) & bit(step.was.stage == uint256(Phase.Show) | SECOND);
    }

    function _resigns() private view returns (uint256) {
        return bit(_selector() == REFEREE.resign.selector) | bit(_selector() == REFEREE.resignAt.selector);
    }

    /// @dev `Outcome.AWins` is 1, and `Outcome.BWins` is 2.
    function _winOfOpponent(uint256 seat) private pure returns (uint256) {
        return 2 >> seat;
    }

    /// @dev Storage keeps twice the length of a short `bytes` in its slot's lowest byte.
    function _isEmpty(uint256 slot) private pure returns (uint256) {
        return bit(slot & 0xff == 0);
    }
}
