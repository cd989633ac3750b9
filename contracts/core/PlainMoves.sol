// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {TurnGameCore} from "../TurnGameCore.sol";
import {Phase} from "../interfaces/IDealer.sol";
import {Outcome, Seat} from "../interfaces/ITurnGame.sol";
import {MatchState} from "../libraries/MatchState.sol";

// One slot holds a match's turn count and its time, so Slither sees a time in every comparison.
// slither-disable-start timestamp,incorrect-equality

/// @title How a match is played in a game with no chance and no secrets
abstract contract PlainMoves is TurnGameCore {
    /// @dev The number of moves at which a match is drawn.
    uint256 private constant TURN_LIMIT = 1000;

    /// @dev How often a move has led to each `repetitionKey`.
    mapping(uint256 id => mapping(uint192 key => uint256)) private _timesReached;

    function _play(uint256 id, MatchState state, uint8 move) internal override {
        _requireDue(id, state);
        (uint192 board, Outcome outcome, Seat next, uint192 key) = _resolveMove(id, state.board(), move);
        state = state.afterMove(board, next);
        _matchStates[id] = state;
        emit MovePlayed(id, msg.sender, move);

        if (outcome != Outcome.Ongoing) {
            _endByPlay(id, state, outcome);
        } else if (state.turns() == TURN_LIMIT || (key != 0 && _occursAThirdTime(id, key))) {
            _endByPlay(id, state, Outcome.Draw);
        }
    }

    function _firstPhase() internal pure override returns (Phase) {
        return Phase.Move;
    }

    function _isChoiceDue(MatchState) internal pure override returns (bool) {
        return true;
    }

    function _requireDrawAllowed(uint256, MatchState) internal pure override {}

    /// @notice Applies a move through the rules.
    /// @return next The new `MatchView.board`.
    /// @return outcome Whether the move ends the match.
    /// @return seat Who moves next, if the match goes on.
    /// @return key The new position's `repetitionKey`, if the match goes on.
    function _resolveMove(uint256 id, uint192 board, uint8 move)
        internal
        virtual
        returns (uint192 next, Outcome outcome, Seat seat, uint192 key);

    /// @notice The `repetitionKey` of the first position.
    function _initialRepetitionKey() internal view virtual returns (uint192);

    /// @dev The first position's count is not stored, which saves every match a storage write.
    function _occursAThirdTime(uint256 id, uint192 key) private returns (bool) {
        uint256 times = ++_timesReached[id][key];
        return times == 3 || (times == 2 && key == _initialRepetitionKey());
    }
}
// slither-disable-end timestamp,incorrect-equality
