// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {DealerManifest} from "../DealerManifest.sol";
import {Outcome, Seat, Step} from "../GameInfo.sol";
import {TurnGameCore} from "../TurnGameCore.sol";
import {DealView, IDealer, Phase} from "../interfaces/IDealer.sol";
import {MatchState} from "../libraries/MatchState.sol";
import {Secrets} from "../libraries/Secrets.sol";

// One slot holds a match's stage and its time, so Slither sees a time in every comparison.
// slither-disable-start timestamp,incorrect-equality

/// @title How a match is played in a game with dice, sealed moves or hidden hands
/// @dev Implements the commit-reveal protocol of `IDealer`. A match's `stage` holds its phase and one flag, so an
/// ordinary move reads no more storage than it does in `PlainMoves`.
abstract contract Dealing is TurnGameCore, IDealer {
    /// @dev What a seat has committed to. A roll or a sealed round touches only the first slot.
    struct Held {
        uint192 rollLink;
        uint64 seal;
        uint192 handLink;
    }

    struct Deal {
        Held a;
        Held b;
        uint256 word;
    }

    /// @dev In a match's stage: the other player has done its half of this phase.
    uint256 internal constant SECOND = 16;
    /// @dev The number of moves and rolls at which a match is drawn. `MatchState` counts no further.
    uint256 private constant TURN_LIMIT = 2047;

    // slither-disable-next-line naming-convention
    Step private immutable FIRST_STEP;

    mapping(uint256 id => Deal) internal _deals;

    constructor(Step firstStep) {
        FIRST_STEP = firstStep;
        _writables(DealerManifest.SIGNATURES, DealerManifest.EXAMPLES);
        _manifestFields(DealerManifest.FIELDS);
    }

    /// @inheritdoc IDealer
    function commit(uint256 id, uint192 rollHead, uint192 handHead) external {
        MatchState state = _stepIn(id, _activeState(id), Phase.Commit);
        Held storage held = _heldByDue(id, state);
        (held.rollLink, held.handLink) = (rollHead, handHead);
        emit Committed(id, msg.sender, rollHead, handHead);

        if (state.stage() & SECOND == 0) _awaitOther(id, state, state.stage() | SECOND);
        else _matchStates[id] = state.withStage(uint256(Phase.Reveal));
    }

    /// @inheritdoc IDealer
    function reveal(uint256 id, uint192 link) external {
        MatchState state = _stepIn(id, _activeState(id), Phase.Reveal);
        _takeRollLink(id, state, link);
        if (state.stage() & SECOND == 0) return _awaitOther(id, state, state.stage() | SECOND);

        Deal storage deal = _deals[id];
        // Only the opening reveal has no word yet. Counting the turns first saves every later roll a read.
        if (state.turns() != 0 || deal.word != 0) return _roll(id, state);
        deal.word = Secrets.word(deal.a.rollLink, deal.b.rollLink);
        Step first = FIRST_STEP;
        if (first == Step.Roll) _roll(id, state);
        else _begin(id, state, first, Seat.A);
    }

    /// @inheritdoc IDealer
    function seal(uint256 id, uint16 turn, uint192 board, uint64 sealedMove) external {
        MatchState state = _stepIn(id, _stateAtBoard(id, turn, board), Phase.Seal);
        _heldByDue(id, state).seal = sealedMove;
        emit Sealed(id, msg.sender, sealedMove);
        _awaitOther(id, state, uint256(Phase.Answer));
    }

    /// @inheritdoc IDealer
    function answerSeal(uint256 id, uint8 move, uint16 turn, uint192 board, uint192 link) external {
        MatchState state = _stepIn(id, _stateAtBoard(id, turn, board), Phase.Answer);
        _takeRollLink(id, state, link);
        _take(id, state, Step.Move, move);
    }

    /// @inheritdoc IDealer
    function open(uint256 id, uint8 move, uint192 link) external {
        MatchState state = _stepIn(id, _activeState(id), Phase.Open);
        if (_takeRollLink(id, state, link).seal != Secrets.seal(link, move)) revert WrongSeal(id, move);
        _take(id, state, Step.Move, move);
    }

    /// @inheritdoc IDealer
    function showHand(uint256 id, uint192 link) external {
        MatchState state = _stepIn(id, _activeState(id), Phase.Show);
        Held storage held = _heldByDue(id, state);
        _requireNext(id, state, held.handLink, link);
        held.handLink = link;
        emit HandRevealed(id, msg.sender, link);
        if (state.stage() & SECOND == 0) _awaitOther(id, state, state.stage() | SECOND);
        else _show(id, state);
    }

    /// @inheritdoc IDealer
    function dealOf(uint256 id) external view returns (DealView memory dealt) {
        MatchState state = _matchState(id);
        Deal storage deal = _deals[id];
        dealt.rollLinks[0] = deal.a.rollLink;
        dealt.rollLinks[1] = deal.b.rollLink;
        dealt.handLinks[0] = deal.a.handLink;
        dealt.handLinks[1] = deal.b.handLink;
        dealt.word = bytes32(deal.word);
        if (state.isActive()) {
            dealt.phase = state.phase();
            dealt.isSecond = state.stage() & SECOND != 0;
            if (state.isInPhase(Phase.Open)) dealt.seal = _heldByDue(id, state).seal;
            if (state.isInPhase(Phase.Answer)) dealt.seal = _heldByDue(id, state.withOtherDue()).seal;
        }
    }

    function _play(uint256 id, MatchState state, uint8 move) internal override {
        _requireDueIn(id, state, Phase.Move);
        _take(id, state, Step.Move, move);
    }

    function _firstPhase() internal pure override returns (Phase) {
        return Phase.Commit;
    }

    function _isChoiceDue(MatchState state) internal pure override returns (bool) {
        return _allowsDraw(state) || state.isInPhase(Phase.Answer);
    }

    function _requireDrawAllowed(uint256 id, MatchState state) internal pure override {
        if (!_allowsDraw(state)) revert WrongPhase(id, state.phase());
    }

    /// @notice Applies a step through the rules. Its arguments and results are those of `DealtRules.resolveStep`.
    function _resolveStep(uint256 id, uint192 board, Step taken, uint256 a, uint256 b)
        internal
        virtual
        returns (uint192 next, Outcome outcome, Step step, Seat seat, uint8 move);

    /// @notice Goes on once both players have revealed their hand links.
    function _show(uint256 id, MatchState state) internal virtual {
        (uint256 handA, uint256 handB) = _renewHands(id);
        (uint192 board, Outcome outcome, Step step, Seat seat,) =
            _resolveStep(id, state.board(), Step.Show, handA, handB);
        _advance(id, state.withBoard(board), outcome, step, seat);
    }

    /// @notice Logs the hands that were just revealed, and deals new ones.
    function _renewHands(uint256 id) internal returns (uint256 handA, uint256 handB) {
        Deal storage deal = _deals[id];
        handA = Secrets.mix(deal.a.handLink, deal.word);
        handB = Secrets.mix(deal.b.handLink, deal.word);
        deal.word = Secrets.word(deal.a.handLink, deal.b.handLink);
        emit HandsShown(id, handA, handB);
    }

    /// @notice Applies a step that counts as a turn through the rules, and records who must act next.
    function _take(uint256 id, MatchState state, Step taken, uint256 a) internal {
        (uint192 board, Outcome outcome, Step step, Seat seat, uint8 move) =
            _resolveStep(id, state.board(), taken, a, 0);
        if (taken == Step.Roll) emit Rolled(id, move);
        // forge-lint: disable-next-line(unsafe-typecast)
        else if (taken == Step.Move) emit MovePlayed(id, msg.sender, uint8(a));
        _advance(id, state.afterMove(board, state.mover()), outcome, step, seat);
    }

    /// @notice Records who must act after a step, and in which phase.
    /// @param state Has the step's board and turns. Its mover and its phase are still those of the step.
    function _advance(uint256 id, MatchState state, Outcome outcome, Step step, Seat seat) internal {
        if (outcome == Outcome.Ongoing && state.turns() == TURN_LIMIT) outcome = Outcome.Draw;
        if (outcome != Outcome.Ongoing) {
            _endByPlay(id, state, outcome);
        } else if (state.isInPhase(Phase.Answer)) {
            _awaitOther(id, state, uint256(Phase.Open));
        }
        // The round's two links make one roll. Setting the new stage prevents them from making a second roll.
        else if (state.isInPhase(Phase.Open) && step == Step.Roll) {
            _roll(id, state.withStage(uint256(Phase.Reveal)));
        } else {
            _begin(id, state, step, seat);
        }
    }

    /// @dev The position is not hashed into the roll. Otherwise a player could choose a move for the sake of the roll
    /// that follows it.
    function _roll(uint256 id, MatchState state) private {
        Deal storage deal = _deals[id];
        _take(id, state, Step.Roll, Secrets.mix(deal.a.rollLink, deal.b.rollLink));
    }

    /// @dev The caller acts first in a reveal or a show, which saves one wait for the opponent. A draw that was offered
    /// before a secret was revealed cannot be accepted afterwards.
    function _begin(uint256 id, MatchState state, Step step, Seat toMove) internal virtual {
        if (step == Step.Both) return _awaitOther(id, state.withDue(toMove), uint256(Phase.Seal));
        if (step == Step.Move) state = state.withDue(toMove).withStage(uint256(Phase.Move));
        else state = state.afterStep().withStage(uint256(step == Step.Roll ? Phase.Reveal : Phase.Show));
        _matchStates[id] = state;
    }

    function _awaitOther(uint256 id, MatchState state, uint256 stage) internal {
        _matchStates[id] = state.withOtherDue().withStage(stage);
    }

    function _takeRollLink(uint256 id, MatchState state, uint192 link) private returns (Held storage held) {
        held = _heldByDue(id, state);
        _requireNext(id, state, held.rollLink, link);
        held.rollLink = link;
        emit Revealed(id, msg.sender, link);
    }

    /// @dev Checks that the caller must act in `phase`, and returns the match's state with its clock restarted.
    function _stepIn(uint256 id, MatchState state, Phase phase) internal view returns (MatchState) {
        _requireDueIn(id, state, phase);
        return state.afterStep();
    }

    function _requireDueIn(uint256 id, MatchState state, Phase phase) internal view {
        _requireDue(id, state);
        _requireIn(id, state, phase);
    }

    function _requireIn(uint256 id, MatchState state, Phase phase) internal pure {
        if (!state.isInPhase(phase)) revert WrongPhase(id, state.phase());
    }

    /// @dev In any other phase, a pending transaction can reveal a roll, a card or a round's result to the opponent.
    function _allowsDraw(MatchState state) private pure returns (bool) {
        return state.isInPhase(Phase.Move) || state.isInPhase(Phase.Seal) || state.isInPhase(Phase.Hide);
    }

    function _heldByDue(uint256 id, MatchState state) private view returns (Held storage) {
        Deal storage deal = _deals[id];
        return state.isAToMove() ? deal.a : deal.b;
    }

    function _requireNext(uint256 id, MatchState state, uint192 held, uint192 link) private pure {
        if (Secrets.previous(link, id, state.mover()) != held) revert WrongLink(id, link);
    }
}
// slither-disable-end timestamp,incorrect-equality
