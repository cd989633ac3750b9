// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {AuditedDealerManifest} from "./AuditedDealerManifest.sol";
import {Auditor} from "./Auditor.sol";
import {MatchLists} from "./MatchLists.sol";
import {RivalryMemory} from "./RivalryMemory.sol";
import {Outcome, Seat, StateRules, Step, StepResult} from "./StateRules.sol";
import {Dealing} from "./core/Dealing.sol";
import {StoredPositions} from "./core/StoredPositions.sol";
import {IAuditedDealer, RoundRecord} from "./interfaces/IAuditedDealer.sol";
import {Phase} from "./interfaces/IDealer.sol";
import {IRivalryMemory, RivalryState} from "./interfaces/IRivalryMemory.sol";
import {IStateGame} from "./interfaces/IStateGame.sol";
import {ITurnGame} from "./interfaces/ITurnGame.sol";
import {MatchView, Reason} from "./interfaces/MatchView.sol";
import {Deck} from "./libraries/Deck.sol";
import {MatchState} from "./libraries/MatchState.sol";
import {StaticCalls} from "./libraries/StaticCalls.sol";

// One slot holds a match's stage and its time, so Slither sees a time in every comparison.
// slither-disable-start timestamp,incorrect-equality,calls-loop

/// @title The referee of a game whose rules inherit `StateRules`, and have hands
/// @dev This contract keeps the phases and the records. The shared `Auditor` checks deck messages and audits rounds.
contract AuditedDealer is StoredPositions, Dealing, IAuditedDealer {
    struct Round {
        mapping(RoundRecord => bytes) records;
        /// @dev As `endingOf` returns them.
        Outcome outcome;
        Reason reason;
    }

    // slither-disable-next-line naming-convention
    address private immutable AUDITOR;

    /// @dev Each show makes a new word, so a round starts with empty records.
    // slither-disable-next-line uninitialized-state
    mapping(uint256 id => mapping(uint256 word => Round)) private _rounds;

    /// @dev Ends the external call with what the auditor's `ForwardedViews` returns for the same call.
    modifier answeredByAuditor() {
        _;
        StaticCalls.forwardThisCall(auditor());
    }

    /// @dev The init code has no room for the two shared contracts, so they must be deployed first.
    constructor(StateRules gameRules, uint64 turnTimeout, uint64 offerTimeout, Auditor sharedAuditor, MatchLists lists)
        StoredPositions(gameRules, Protocol.Audited, turnTimeout, offerTimeout)
        Dealing(gameRules.stepOf(gameRules.initialState()))
    {
        if (address(sharedAuditor).code.length == 0) revert SharedCodeMissing(address(sharedAuditor));
        if (address(lists).code.length == 0) revert SharedCodeMissing(address(lists));
        if (gameRules.deckSize() > Deck.MAX_CARDS) revert DeckTooLarge(gameRules.deckSize());
        AUDITOR = address(sharedAuditor);
        matchLists = address(lists);
        _writables(AuditedDealerManifest.SIGNATURES, AuditedDealerManifest.EXAMPLES);
        _manifestFields(AuditedDealerManifest.FIELDS);
    }

    /// @inheritdoc IAuditedDealer
    function hideMoves(uint256 id, uint64[] calldata sealedMoves, uint16 turn, uint192 board) external {
        if (sealedMoves.length == 0) revert EmptyTurn();
        _stateAtBoard(id, turn, board);
        for (uint256 i; i < sealedMoves.length; ++i) {
            MatchState state = _activeState(id);
            uint64 sealedMove = sealedMoves[i];
            _requireDueIn(id, state, Phase.Hide);
            emit MoveHidden(id, msg.sender, sealedMove);
            _take(id, state, Step.Hide, sealedMove);
        }
    }

    /// @inheritdoc IAuditedDealer
    function dealCards(uint256 id, bytes calldata message, uint16 turn, uint192 board) external {
        MatchState state = _stepIn(id, _stateAtBoard(id, turn, board), Phase.Deal);
        (bytes memory record, bytes memory places, bytes memory cards, StepResult memory result) =
            Auditor(auditor()).takeDeckMessage(id, turn, message);
        _write(id, RoundRecord.Deck, record);
        emit DeckMessage(id, msg.sender, places, cards, message);
        if (cards.length == 0) _awaitOther(id, state, uint256(Phase.Deal) | SECOND);
        else _advanceTo(id, state.afterTurns(cards.length), result);
    }

    /// @inheritdoc IAuditedDealer
    function audit(uint256 id) external {
        MatchState state = _activeState(id);
        _requireIn(id, state, Phase.Audit);
        _show(id, state.afterStep());
    }

    /// @inheritdoc IAuditedDealer
    function recordOf(uint256 id, RoundRecord record) external view returns (bytes memory) {
        _matchState(id);
        return _record(id, record);
    }

    /// @inheritdoc IAuditedDealer
    function endingOf(uint256 id) public view returns (Outcome outcome, Reason reason) {
        _matchState(id);
        Round storage round = _round(id);
        return (round.outcome, round.reason);
    }

    /// @inheritdoc IAuditedDealer
    function auditor() public view returns (address) {
        return AUDITOR;
    }

    /// @inheritdoc ITurnGame
    function getMatch(uint256 id) public view override answeredByAuditor returns (MatchView memory game) {}

    /// @inheritdoc IRivalryMemory
    function rivalriesOf(address account, address[] calldata opponents)
        external
        view
        override(IRivalryMemory, RivalryMemory)
        answeredByAuditor
        returns (RivalryState[] memory states)
    {}

    /// @notice Supports the interfaces of every game, `IStateGame` and `IAuditedDealer`.
    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return interfaceId == type(IStateGame).interfaceId || interfaceId == type(IAuditedDealer).interfaceId
            || super.supportsInterface(interfaceId);
    }

    /// @dev Also adds the step to the transcript.
    function _resolveStep(uint256 id, uint192, Step taken, uint256 a, uint256)
        internal
        override
        returns (uint192 next, Outcome outcome, Step step, Seat seat, uint8 move)
    {
        StepResult memory result = StateRules(rules()).resolveDealtStep(stateOf(id), taken, a);
        bytes storage transcript = _record(id, RoundRecord.Transcript);
        uint256 entry = taken == Step.Roll ? result.move : a;
        // The entry's bytes, from the highest.
        for (uint256 shift = taken == Step.Hide ? 64 : 8; shift != 0;) {
            unchecked {
                shift -= 8;
            }
            // forge-lint: disable-next-line(unsafe-typecast)
            transcript.push(bytes1(uint8(entry >> shift)));
        }
        return (_storeResult(id, result), result.outcome, result.step, result.seat, result.move);
    }

    function _begin(uint256 id, MatchState state, Step step, Seat toMove) internal override {
        if (step <= Step.Show) return super._begin(id, state, step, toMove);
        if (step == Step.Hide) _await(id, state, toMove, Phase.Hide);
        else _await(id, state.afterStep(), Seat.B, Phase.Deal);
    }

    /// @dev Runs the audit, or its next part, and acts on the verdict.
    function _show(uint256 id, MatchState state) internal override {
        (bool isPaused, Reason reason, StepResult memory result) = Auditor(auditor()).audit(id);
        if (isPaused) {
            _write(id, RoundRecord.Progress, result.state);
            _matchStates[id] = state.withStage(uint256(Phase.Audit));
            emit AuditPaused(id);
        } else if (reason != Reason.None) {
            _settle(id, state, result.outcome, reason);
        } else {
            _renewHands(id);
            if (result.outcome == Outcome.Ongoing) _write(id, RoundRecord.Start, result.state);
            _advanceTo(id, state, result);
        }
    }

    /// @dev Starts the closing audit. If the hands are already being revealed, that audit becomes the closing one.
    function _end(uint256 id, MatchState state, Outcome outcome, Reason reason) internal override {
        if (_isEmpty(id, RoundRecord.Transcript) && _isEmpty(id, RoundRecord.Deck)) {
            return _settle(id, state, outcome, reason);
        }
        Round storage round = _round(id);
        round.outcome = outcome;
        round.reason = reason;
        emit MatchEnding(id, msg.sender, outcome, reason);
        if (state.isInPhase(Phase.Audit) || state.stage() == uint256(Phase.Show) | SECOND) return;
        _await(id, state.afterStep(), _isCallerA(id) ? Seat.A : Seat.B, Phase.Show);
    }

    /// @dev A resignation restarts the clock, so neither a late player nor a second resignation may start an audit.
    function _resign(uint256 id, MatchState state) internal override {
        bool isA = _isCallerA(id);
        Outcome outcome = isA ? Outcome.BWins : Outcome.AWins;
        if (isA == state.isAToMove() && !_isRunning(state)) return _settle(id, state, outcome, Reason.Timeout);

        (Outcome pending, Reason reason) = endingOf(id);
        if (reason == Reason.None) return _end(id, state, outcome, Reason.Resignation);
        if (reason != Reason.Resignation || pending != outcome) revert AlreadyEnding(id);
        _settle(id, state, outcome, reason);
    }

    function _turnDeadline(MatchState state) internal view override returns (uint256) {
        return state.isInPhase(Phase.Audit) ? type(uint64).max : super._turnDeadline(state);
    }

    /// @dev The constructor is given the address instead.
    // slither-disable-next-line dead-code
    function _setUpLists() internal override {}

    function _await(uint256 id, MatchState state, Seat seat, Phase phase) private {
        _matchStates[id] = state.withDue(seat).withStage(uint256(phase));
    }

    function _advanceTo(uint256 id, MatchState state, StepResult memory result) private {
        _advance(id, state.withBoard(_storeResult(id, result)), result.outcome, result.step, result.seat);
    }

    function _write(uint256 id, RoundRecord record, bytes memory value) private {
        _round(id).records[record] = value;
    }

    function _isEmpty(uint256 id, RoundRecord record) private view returns (bool) {
        return _record(id, record).length == 0;
    }

    function _record(uint256 id, RoundRecord record) private view returns (bytes storage) {
        return _round(id).records[record];
    }

    function _round(uint256 id) private view returns (Round storage) {
        return _rounds[id][_deals[id].word];
    }
}
// slither-disable-end timestamp,incorrect-equality,calls-loop
