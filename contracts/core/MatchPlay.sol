// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {IGuardedWrites} from "../interfaces/IGuardedWrites.sol";
import {ITurnGame, Outcome, Reason, Seat, Status} from "../interfaces/ITurnGame.sol";
import {ITurnGameExtras} from "../interfaces/ITurnGameExtras.sol";
import {ITurnWrites} from "../interfaces/ITurnWrites.sol";
import {MatchState} from "../libraries/MatchState.sol";
import {MatchOffers} from "./MatchOffers.sol";

// Clocks run for hours, and a block's timestamp can be nudged by seconds.
// slither-disable-start timestamp

/// @title An active match: moves, draws, resignation, timeouts and settlement
/// @dev `PlainMoves` and `Dealing` each implement `_play`. The mover in `MatchState` is the player who must act, in any
/// kind of step, and who loses if the clock runs out.
abstract contract MatchPlay is MatchOffers {
    /// @inheritdoc ITurnGame
    function playMove(uint256 id, uint8 move) external {
        _play(id, _activeState(id), move);
    }

    /// @inheritdoc ITurnGame
    function submitMove(uint256 id, uint8 move, uint16 turn, bytes32 tag) external {
        _play(id, _stateAtTurn(id, turn), move);
        _tagMove(id, turn, tag);
    }

    /// @inheritdoc IGuardedWrites
    function submitMoveAt(uint256 id, uint8 move, uint16 turn, uint192 board, bytes32 tag) external {
        _play(id, _stateAtBoard(id, turn, board), move);
        _tagMove(id, turn, tag);
    }

    /// @inheritdoc ITurnWrites
    function submitTurnAt(uint256 id, uint8[] calldata moves, uint16 turn, uint192 board, bytes32 tag) external {
        if (moves.length == 0) revert EmptyTurn();
        _play(id, _stateAtBoard(id, turn, board), moves[0]);
        _tagMove(id, turn, tag);
        for (uint256 i = 1; i < moves.length; ++i) {
            _play(id, _activeState(id), moves[i]);
        }
    }

    /// @inheritdoc ITurnGameExtras
    function offerDraw(uint256 id, uint16 turn) external {
        _offerDraw(id, _stateAtTurn(id, turn));
    }

    /// @inheritdoc IGuardedWrites
    function offerDrawAt(uint256 id, uint16 turn, uint192 board) external {
        _offerDraw(id, _stateAtBoard(id, turn, board));
    }

    /// @inheritdoc ITurnGame
    function resign(uint256 id) external {
        _resign(id, _activeState(id));
    }

    /// @inheritdoc IGuardedWrites
    function resignAt(uint256 id, uint16 turn, uint192 board) external {
        _resign(id, _stateAtBoard(id, turn, board));
    }

    /// @inheritdoc ITurnGame
    function claimTimeout(uint256 id) external {
        MatchState state = _activeState(id);
        uint256 deadline = _turnDeadline(state);
        if (block.timestamp <= deadline) revert DeadlineNotPassed(id, deadline);
        _settle(id, state, state.isAToMove() ? Outcome.BWins : Outcome.AWins, Reason.Timeout);
    }

    /// @inheritdoc ITurnGameExtras
    function drawOfferedBy(uint256 id) external view returns (address) {
        MatchState state = _matchState(id);
        if (!_isRunning(state)) return address(0);
        if (state.offersDraw(Seat.A)) return _player(id, Seat.A);
        return state.offersDraw(Seat.B) ? _player(id, Seat.B) : address(0);
    }

    /// @notice Makes the caller's move in an active match. Every call that moves comes through here.
    function _play(uint256 id, MatchState state, uint8 move) internal virtual;

    /// @notice Reverts if no draw may be offered or accepted in this state of an active match.
    function _requireDrawAllowed(uint256 id, MatchState state) internal pure virtual;

    /// @notice Ends a match that the rules, or a limit, have decided.
    function _endByPlay(uint256 id, MatchState state, Outcome outcome) internal {
        _end(id, state, outcome, outcome == Outcome.Draw ? Reason.Draw : Reason.Win);
    }

    /// @notice Ends a match for any reason but a timeout. A referee that takes moves on trust audits them first.
    function _end(uint256 id, MatchState state, Outcome outcome, Reason reason) internal virtual {
        _settle(id, state, outcome, reason);
    }

    function _resign(uint256 id, MatchState state) internal virtual {
        _end(id, state, _isCallerA(id) ? Outcome.BWins : Outcome.AWins, Reason.Resignation);
    }

    /// @dev Reverts for anyone who is not seated.
    function _isCallerA(uint256 id) internal view returns (bool) {
        return _opponentOf(id, msg.sender) == _player(id, Seat.B);
    }

    function _settle(uint256 id, MatchState state, Outcome outcome, Reason reason) internal {
        address winner = _winner(id, outcome);
        _matchStates[id] = state.settled(outcome, reason);
        _recordResult(id, winner);
        emit GameFinished(id, winner, _nameOf(reason));
    }

    /// @notice Reverts unless it is the caller's turn and the deadline has not passed.
    function _requireDue(uint256 id, MatchState state) internal view {
        // Each check is spelt out, since a call would cost every move 50 gas.
        if (msg.sender != (state.isAToMove() ? _pairingOf(id).playerA : _pairingOf(id).playerB)) {
            revert NotYourTurn(id, _mover(id, state));
        }
        if (state.isLate(TURN_TIMEOUT)) _requireInTime(id, _turnDeadline(state));
    }

    /// @dev Like `_stateIn`, for less gas. An unknown match is not active, so a move need not check for that first.
    function _activeState(uint256 id) internal view returns (MatchState state) {
        state = _matchStates[id];
        if (!state.isActive()) _stateIn(id, Status.Active);
    }

    function _stateAtBoard(uint256 id, uint16 turn, uint192 board) internal view returns (MatchState state) {
        state = _stateAtTurn(id, turn);
        if (board != state.board()) revert WrongBoard(id, board, state.board());
    }

    /// @dev Offers a draw in an active match, or accepts the opponent's offer.
    function _offerDraw(uint256 id, MatchState state) private {
        _requireDrawAllowed(id, state);
        bool isA = _isCallerA(id);
        _requireInTime(id, _turnDeadline(state));

        // Slither splits the condition in two, and then misses that its result is used.
        // slither-disable-next-line unused-return
        if (state.offersDraw(isA ? Seat.B : Seat.A)) {
            _end(id, state, Outcome.Draw, Reason.Draw);
        } else {
            _matchStates[id] = state.withDrawOffer(isA ? Seat.A : Seat.B);
            emit DrawOffered(id, msg.sender, state.turns());
        }
    }

    function _stateAtTurn(uint256 id, uint16 turn) private view returns (MatchState state) {
        state = _activeState(id);
        if (turn != state.turns()) revert WrongTurn(id, turn, state.turns());
    }

    function _nameOf(Reason reason) private pure returns (string memory) {
        if (reason == Reason.Win) return "Win";
        if (reason == Reason.Draw) return "Draw";
        if (reason == Reason.Timeout) return "Timeout";
        return reason == Reason.Cheating ? "Cheating" : "Resignation";
    }
}
// slither-disable-end timestamp
