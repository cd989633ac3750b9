// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {RivalryMemory} from "../RivalryMemory.sol";
import {ITurnGame, Outcome, Seat, Status} from "../interfaces/ITurnGame.sol";
import {MatchState} from "../libraries/MatchState.sol";

// Clocks run for hours, and a block's timestamp can be nudged by seconds.
// slither-disable-start timestamp

/// @title Each match's state, its seats and its clocks
abstract contract MatchStore is ITurnGame, RivalryMemory {
    // slither-disable-start naming-convention
    /// @inheritdoc ITurnGame
    uint64 public immutable TURN_TIMEOUT;
    /// @inheritdoc ITurnGame
    uint64 public immutable OFFER_TIMEOUT;
    // slither-disable-end naming-convention

    mapping(uint256 id => MatchState) internal _matchStates;

    constructor(uint64 turnTimeout, uint64 offerTimeout) {
        if (turnTimeout == 0 || turnTimeout > type(uint32).max) revert InvalidTimeout(turnTimeout);
        if (offerTimeout == 0 || offerTimeout > type(uint32).max) revert InvalidTimeout(offerTimeout);
        TURN_TIMEOUT = turnTimeout;
        OFFER_TIMEOUT = offerTimeout;
    }

    function _stageOf(uint256 id) internal view override returns (Stage) {
        MatchState state = _matchState(id);
        if (state.isIn(Status.Settled)) return Stage.Settled;
        if (state.isActive()) return Stage.Playing;
        return _isOffered(id) ? Stage.Offered : Stage.Void;
    }

    function _resultOf(uint256 id) internal view override returns (uint16 totalTurns, uint8 victoryReason) {
        MatchState state = _matchState(id);
        totalTurns = state.turns();
        if (!state.isActive()) victoryReason = uint8(state.reason());
    }

    function _matchState(uint256 id) internal view returns (MatchState state) {
        state = _matchStates[id];
        if (!state.exists()) revert UnknownMatch(id);
    }

    function _stateIn(uint256 id, Status status) internal view returns (MatchState state) {
        state = _matchState(id);
        if (!state.isIn(status)) revert WrongStatus(id, state.status());
    }

    function _requireInTime(uint256 id, uint256 deadline) internal view {
        if (block.timestamp > deadline) revert DeadlinePassed(id, deadline);
    }

    /// @notice Returns the player who must act next.
    function _mover(uint256 id, MatchState state) internal view returns (address) {
        return state.isAToMove() ? _pairingOf(id).playerA : _pairingOf(id).playerB;
    }

    function _player(uint256 id, Seat seat) internal view returns (address) {
        Pairing storage pairing = _pairingOf(id);
        return seat == Seat.A ? pairing.playerA : pairing.playerB;
    }

    function _creator(uint256 id) internal view returns (address) {
        return _player(id, _matchState(id).creatorSeat());
    }

    function _isSeated(uint256 id, address account) internal view returns (bool) {
        return account == _player(id, Seat.A) || account == _player(id, Seat.B);
    }

    function _winner(uint256 id, Outcome outcome) internal view returns (address) {
        if (outcome == Outcome.AWins) return _player(id, Seat.A);
        return outcome == Outcome.BWins ? _player(id, Seat.B) : address(0);
    }

    function _turnDeadline(MatchState state) internal view virtual returns (uint256) {
        return state.touchedAt() + TURN_TIMEOUT;
    }

    function _offerDeadline(MatchState state) internal view returns (uint256) {
        return state.touchedAt() + OFFER_TIMEOUT;
    }

    function _offerExpired(MatchState state) internal view returns (bool) {
        return block.timestamp > _offerDeadline(state);
    }

    function _isRunning(MatchState state) internal view returns (bool) {
        return state.isActive() && block.timestamp <= _turnDeadline(state);
    }

    function _isOffered(uint256 id) internal view returns (bool) {
        return id != 0 && _matchStates[id].isIn(Status.Open) && !_offerExpired(_matchStates[id]);
    }

    /// @inheritdoc ITurnGame
    function initialBoard() public view virtual returns (uint192);
}
// slither-disable-end timestamp
