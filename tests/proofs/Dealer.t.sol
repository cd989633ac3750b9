// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {IDealer, Phase} from "turngrid/interfaces/IDealer.sol";
import {Reason} from "turngrid/interfaces/ITurnGame.sol";
import {Step} from "./AnyReferee.sol";
import {AnyDealtRules, Answer} from "./AnyRules.sol";
import {RefereeProofs} from "./Referee.t.sol";
import {ACTIVE, SECOND, SETTLED, Snapshot, allowsDraws, isIn} from "./Snapshot.sol";
import {bit, implies} from "./Symbolic.sol";

/// @notice The referee's proofs of a step, on the dealer's bytecode, and four more.
contract DealerProofs is RefereeProofs {
    uint256 private constant LINK = type(uint192).max;

    function check_ALinkPassesOnlyForItsCommitment() public {
        Step memory step = _anyStep();
        _prove(step.premises, _aLinkPassesOnlyForItsCommitment(step));
    }

    function check_EachPlayerCommitsOnceBeforeAnyLink() public {
        Step memory step = _anyStep();
        _prove(step.premises, _eachPlayerCommitsOnceBeforeAnyLink(step));
    }

    function check_ASealOpensOnlyAsItsMove() public {
        Step memory step = _anyStep();
        _prove(step.premises, _aSealOpensOnlyAsItsMove(step));
    }

    function check_NoDrawIsAgreedOnceASecretIsDue() public {
        Step memory step = _anyStep();
        _prove(step.premises, _noDrawIsAgreedOnceASecretIsDue(step));
    }

    function _isSound(Step memory step) internal view override returns (uint256 holds) {
        holds = super._isSound(step) & _aLinkPassesOnlyForItsCommitment(step) & _aSealOpensOnlyAsItsMove(step);
        holds &= _eachPlayerCommitsOnceBeforeAnyLink(step) & _noDrawIsAgreedOnceASecretIsDue(step);
    }

    /// @dev The dealer says who is due. The board and the result are the rules' last answer, and a show takes no turn.
    function _hasTheAnswer(Step memory step) internal view override returns (uint256) {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        Answer memory roll = AnyDealtRules(address(rules)).answerToRoll();
        uint256 turns;
        unchecked {
            turns = next.turns - was.turns;
        }
        uint256 moved = _follows(next, step.answer) & bit(turns == (isIn(was.stage, Phase.Show) ^ 1) * _moveCount(step));
        uint256 rolled =
            (isIn(was.stage, Phase.Reveal) & bit(turns == 1)) | (isIn(was.stage, Phase.Open) & bit(turns == 2));
        return (bit(next.board == was.board) & bit(turns == 0)) | moved | (rolled & _follows(next, roll));
    }

    /// @dev A match leaves a phase only by a step of the player who is due. Each link that the phase asks for then
    /// hashes to the one held for that seat, and takes its place. Outside `Commit`, no other link changes.
    function _aLinkPassesOnlyForItsCommitment(Step memory step) private pure returns (uint256 holds) {
        (Snapshot memory was, uint256[5] memory before, uint256[5] memory deal) = (step.was, step.dealBefore, step.deal);
        uint256 stepped = _hasStepped(step);
        uint256 givesRoll = isIn(was.stage, Phase.Reveal) | isIn(was.stage, Phase.Answer) | isIn(was.stage, Phase.Open);
        holds = implies(stepped, step.isNamed & _isTurnOf(step.caller, was));
        holds &= _linkHolds(step, 0, stepped & givesRoll, before[0], deal[0]);
        holds &= _linkHolds(step, 1, stepped & givesRoll, before[2], deal[2]);
        holds &= _linkHolds(step, 0, stepped & isIn(was.stage, Phase.Show), before[1], deal[1]);
        holds &= _linkHolds(step, 1, stepped & isIn(was.stage, Phase.Show), before[3], deal[3]);
    }

    /// @dev A match starts with A's `Commit`, B's follows, and nothing leads back to either.
    function _eachPlayerCommitsOnceBeforeAnyLink(Step memory step) private pure returns (uint256 holds) {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        (uint256 first, uint256 second) = (uint256(Phase.Commit), uint256(Phase.Commit) + SECOND);
        uint256 starts = bit(was.status != ACTIVE) & bit(next.status == ACTIVE);
        uint256 firstCommits = _hasStepped(step) & bit(was.stage == first);
        holds = implies(starts, bit(next.stage == first) & bit(next.mover == 0));
        holds &= implies(firstCommits, bit(next.stage == second) & bit(next.mover != was.mover));
        holds &= implies(_hasStepped(step) & isIn(next.stage, Phase.Commit), firstCommits);
    }

    /// @dev Only the player who is due to seal writes a seal, its own, and `open` passes only if its arguments give that.
    function _aSealOpensOnlyAsItsMove(Step memory step) private view returns (uint256 holds) {
        (Snapshot memory was, uint256[5] memory before) = (step.was, step.dealBefore);
        uint256 seals = _hasStepped(step) & isIn(was.stage, Phase.Seal);
        holds = implies(bit(step.deal[0] >> 192 != before[0] >> 192), seals & bit(was.mover == 0));
        holds &= implies(bit(step.deal[2] >> 192 != before[2] >> 192), seals & bit(was.mover == 1));
        if (_selector() != IDealer.open.selector) {
            return holds & ((_hasStepped(step) & isIn(was.stage, Phase.Open)) ^ 1);
        }

        (uint256 move, uint256 link) = (_argument(step.data, 1), _argument(step.data, 2));
        uint256 nonce = uint256(keccak256(abi.encode(link, move))) & type(uint56).max;
        uint256 seal = (nonce << 8) | (move ^ (uint256(keccak256(abi.encode(link, nonce))) & 0xff));
        uint256 isHeld =
            (bit(was.mover == 0) & bit(seal == before[0] >> 192)) | (was.mover & bit(seal == before[2] >> 192));
        holds &= implies(step.isNamed, isHeld);
    }

    /// @dev That no offer stands in such a phase is part of being well-formed.
    function _noDrawIsAgreedOnceASecretIsDue(Step memory step) private view returns (uint256) {
        bool offers = _selector() == REFEREE.offerDraw.selector || _selector() == REFEREE.offerDrawAt.selector;
        uint256 stands = bit(step.next.status == ACTIVE) & bit(step.next.drawOffers != 0);
        return implies(bit(offers) & step.isNamed, allowsDraws(step.was.stage))
            & implies(stands, allowsDraws(step.next.stage));
    }

    /// @param isAsked 1 if the step asks for the next link of this chain from whoever is due.
    function _linkHolds(Step memory step, uint256 seat, uint256 isAsked, uint256 before, uint256 link)
        private
        pure
        returns (uint256)
    {
        (before, link) = (before & LINK, link & LINK);
        uint256 isDue = bit(step.was.mover == seat);
        uint256 commits = isDue & _hasStepped(step) & isIn(step.was.stage, Phase.Commit);
        uint256 follows = bit(uint256(keccak256(abi.encode(link, step.id, seat))) & LINK == before);
        return implies(isAsked & isDue, follows) & implies(bit(link != before), (isAsked & isDue) | commits);
    }

    /// @dev An active match has changed in some way other than by a resignation, a claim or an offer of a draw.
    function _hasStepped(Step memory step) private pure returns (uint256) {
        (Snapshot memory was, Snapshot memory next) = (step.was, step.next);
        uint256 goesOn = bit(next.status == ACTIVE) & (bit(next.stage != was.stage) | bit(next.mover != was.mover));
        uint256 isShown = isIn(was.stage, Phase.Show) & bit(next.status == SETTLED)
            & (bit(next.reason == uint256(Reason.Win)) | bit(next.reason == uint256(Reason.Draw)));
        return
            bit(was.status == ACTIVE) & (goesOn | isShown | bit(next.turns != was.turns) | bit(next.board != was.board));
    }

    function _follows(Snapshot memory next, Answer memory answer) private pure returns (uint256) {
        return bit(next.board == answer.board) & (bit(answer.outcome == 0) | bit(next.result == answer.outcome));
    }
}
