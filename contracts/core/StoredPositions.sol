// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Outcome, Seat, StateRules, Step, StepResult} from "../StateRules.sol";
import {Phase} from "../interfaces/IDealer.sol";
import {IStateGame} from "../interfaces/IStateGame.sol";
import {StoredState, StoredStates} from "../libraries/StoredState.sol";
import {SeparateRules} from "./SeparateRules.sol";

/// @title The positions of a game whose rules inherit `StateRules`
/// @dev A match's state is stored from its first step on, and the `board` of its `MatchState` is the state's hash.
abstract contract StoredPositions is SeparateRules, IStateGame {
    /// @notice What a referee has, or what rules need of it.
    enum Protocol {
        None,
        CommitReveal,
        Audited
    }

    /// @dev Bit `n` is set if the rules' `features` allow `Step(n)`.
    // slither-disable-next-line naming-convention
    uint256 private immutable DECLARED_STEPS;

    mapping(uint256 id => StoredState) private _states;

    constructor(StateRules gameRules, Protocol protocol, uint64 turnTimeout, uint64 offerTimeout)
        SeparateRules(gameRules, _boardOf(gameRules.initialState()), turnTimeout, offerTimeout)
    {
        (bool rolls, bool sealedMoves, bool hands) = gameRules.features();
        Protocol needed = rolls || sealedMoves ? Protocol.CommitReveal : Protocol.None;
        if (protocol != (hands ? Protocol.Audited : needed)) revert WrongReferee();
        uint256 declared = _bitOf(Step.Move);
        if (rolls) declared |= _bitOf(Step.Roll);
        if (sealedMoves) declared |= _bitOf(Step.Both);
        if (hands) declared |= _bitOf(Step.Show) | _bitOf(Step.Hide) | _bitOf(Step.Deal) | _bitOf(Step.Flip);
        DECLARED_STEPS = declared;

        bytes memory state = gameRules.initialState();
        _requireDeclared(gameRules.stepOf(state), declared);
        _describeInManifest(_fieldsFrom(gameRules), _stateReads(), _boardOf(state), gameRules.legalMovesOf(state));
    }

    /// @inheritdoc IStateGame
    function stateOf(uint256 id) public view returns (bytes memory) {
        if (_states[id].length != 0) return _states[id].load();
        // This reverts for an unknown match.
        _matchState(id);
        // slither-disable-next-line calls-loop
        return StateRules(rules()).initialState();
    }

    /// @inheritdoc IStateGame
    function statesOf(uint256[] calldata ids) external view answeredByLists returns (bytes[] memory) {}

    /// @inheritdoc IStateGame
    function getMoveNames(uint256 id) external view returns (string[] memory names) {
        if (!_awaitsMove(id)) return names;
        bytes4 selector = _isSealing(id) ? StateRules.secondMoveNames.selector : StateRules.moveNames.selector;
        _forwardToRules(_callWithState(selector, id));
    }

    /// @notice Reverts with `NeedsState`.
    function seatToMove(uint192) external pure returns (Seat) {
        revert NeedsState();
    }

    /// @notice Reverts with `NeedsState`.
    function legalMovesOf(uint192) external pure returns (uint8[] memory) {
        revert NeedsState();
    }

    /// @notice Reverts with `NeedsState`.
    function applyMove(uint192, uint8) external pure returns (uint192, Outcome) {
        revert NeedsState();
    }

    /// @notice Reverts with `NeedsState`.
    function cellsOf(uint192) external pure returns (uint8[] memory) {
        revert NeedsState();
    }

    /// @notice Reverts with `NeedsState`.
    function moveName(uint192, uint8) external pure returns (string memory) {
        revert NeedsState();
    }

    /// @notice Reverts with `NeedsState`.
    function moveNames(uint192) external pure returns (string[] memory) {
        revert NeedsState();
    }

    /// @notice Checks what the rules returned for a step of a match, and stores the new state.
    /// @return board The state's hash.
    function _storeResult(uint256 id, StepResult memory result) internal returns (uint192 board) {
        _requireDeclared(result.step, DECLARED_STEPS);
        board = _boardOf(result.state);
        _states[id].save(result.state);
    }

    function _cellsCall(uint256 id) internal view override returns (bytes memory) {
        return _callWithState(StateRules.cellsOf.selector, id);
    }

    function _legalMovesCall(uint256 id) internal view override returns (bytes memory) {
        return _callWithState(_isSealing(id) ? StateRules.secondMovesOf.selector : StateRules.legalMovesOf.selector, id);
    }

    function _callWithState(bytes4 selector, uint256 id) private view returns (bytes memory) {
        return abi.encodeWithSelector(selector, stateOf(id));
    }

    function _isSealing(uint256 id) private view returns (bool) {
        return _matchStates[id].isInPhase(Phase.Seal);
    }

    /// @dev Reverts for a state that cannot be stored.
    function _boardOf(bytes memory state) private pure returns (uint192) {
        if (state.length == 0 || state.length > StoredStates.MAX_BYTES) revert InvalidStateLength(state.length);
        return uint192(uint256(keccak256(state)));
    }

    function _requireDeclared(Step step, uint256 declared) private pure {
        if (declared & _bitOf(step) == 0) revert UndeclaredStep(uint8(step));
    }

    function _bitOf(Step step) private pure returns (uint256) {
        // forge-lint: disable-next-line(incorrect-shift)
        return 1 << uint256(step);
    }
}
