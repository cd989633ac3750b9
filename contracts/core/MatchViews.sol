// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {MatchLists} from "../MatchLists.sol";
import {IBareReads, MatchList} from "../interfaces/IBareReads.sol";
import {IListSource} from "../interfaces/IListSource.sol";
import {ITurnGame, MatchView, Status} from "../interfaces/ITurnGame.sol";
import {ITurnGameExtras} from "../interfaces/ITurnGameExtras.sol";
import {MatchState} from "../libraries/MatchState.sol";
import {SharedCode} from "../libraries/SharedCode.sol";
import {StaticCalls} from "../libraries/StaticCalls.sol";
import {MatchPlay} from "./MatchPlay.sol";

// Clocks run for hours, and a block's timestamp can be nudged by seconds.
// slither-disable-start timestamp

/// @title Reading a match, and lists of matches
/// @dev `StaticCalls.forward` ends the external call with its result, so its callers return nothing themselves.
abstract contract MatchViews is MatchPlay {
    /// @notice The game's constructor had too little gas to create `MatchLists`.
    error ListsNotCreated();

    /// @inheritdoc IListSource
    /// @dev It is not immutable, so that a game's runtime code is the same whether it shares the contract or has a copy.
    // slither-disable-next-line immutable-states
    address public matchLists;

    /// @dev Ends the external call with what `MatchLists` returns for the same call.
    modifier answeredByLists() {
        _;
        _forwardToLists();
    }

    constructor() {
        _setUpLists();
    }

    /// @inheritdoc ITurnGame
    function getMatch(uint256 id) public view virtual returns (MatchView memory game) {
        game = getBareMatch(id);
        game.cells = _readList(_cellsCall(id));
        if (_awaitsMove(id)) game.legalMoves = _readList(_legalMovesCall(id));
    }

    /// @inheritdoc IBareReads
    function getBareMatch(uint256 id) public view returns (MatchView memory game) {
        MatchState state = _matchState(id);
        Pairing storage pairing = _pairingOf(id);
        game.matchId = id;
        game.playerA = pairing.playerA;
        game.playerB = pairing.playerB;
        game.status = state.status();
        game.board = state.board();
        game.creator = _creator(id);
        game.totalTurns = state.turns();
        game.concludedA = _hasConcluded(pairing, true);
        game.concludedB = _hasConcluded(pairing, false);
        game.rematchOf = pairing.rematchOf;
        game.rematchId = pairing.rematchId;
        if (state.isActive()) {
            game.currentTurn = _mover(id, state);
            game.deadline = _turnDeadline(state);
        } else if (state.isIn(Status.Open)) {
            game.deadline = _offerDeadline(state);
        } else {
            game.winner = _winner(id, state.result());
            game.reason = state.reason();
        }
        game.expired = game.deadline != 0 && block.timestamp > game.deadline;
    }

    /// @inheritdoc IBareReads
    function timesOf(uint256 id) external view returns (uint64 startedAt, uint64 changedAt) {
        return (_pairingOf(id).startedAt, uint64(_matchState(id).touchedAt()));
    }

    /// @inheritdoc IListSource
    function packedMatch(uint256 id) external view returns (uint256) {
        return MatchState.unwrap(_matchStates[id]);
    }

    /// @inheritdoc IListSource
    function getCells(uint256 id) external view returns (uint8[] memory) {
        _forwardToRules(_cellsCall(id));
    }

    /// @inheritdoc ITurnGame
    function getLegalMoves(uint256 id) external view returns (uint8[] memory moves) {
        if (!_awaitsMove(id)) return moves;
        _forwardToRules(_legalMovesCall(id));
    }

    /// @inheritdoc ITurnGame
    function hasLiveMatch(address account) external view answeredByLists returns (bool) {}

    /// @inheritdoc ITurnGame
    function getMatchesFor(address account) external view answeredByLists returns (MatchView[] memory) {}

    /// @inheritdoc ITurnGame
    function getActiveMatchesFor(address account) external view answeredByLists returns (MatchView[] memory) {}

    /// @inheritdoc ITurnGame
    function getRivalOffersFor(address account) external view answeredByLists returns (MatchView[] memory) {}

    /// @inheritdoc ITurnGame
    function getOpenMatches(uint256 cursor, uint256 limit)
        external
        view
        answeredByLists
        returns (MatchView[] memory page, uint256 next)
    {}

    /// @inheritdoc ITurnGame
    function getChallengesFor(address account, uint256 cursor, uint256 limit)
        external
        view
        answeredByLists
        returns (MatchView[] memory page, uint256 next)
    {}

    /// @inheritdoc ITurnGame
    function getHistoryFor(address account, uint256 cursor, uint256 limit)
        external
        view
        answeredByLists
        returns (MatchView[] memory page, uint256 next)
    {}

    /// @inheritdoc ITurnGame
    function getRivalryLog(address a, address b, uint256 cursor, uint256 limit)
        external
        view
        answeredByLists
        returns (MatchView[] memory page, uint256 next)
    {}

    /// @inheritdoc IBareReads
    function getBareList(MatchList list, address account, address rival, uint256 cursor, uint256 limit)
        external
        view
        answeredByLists
        returns (MatchView[] memory page, uint256 next)
    {}

    /// @inheritdoc ITurnGameExtras
    function rules() public view virtual returns (address);

    /// @notice Finds the shared `MatchLists`, or creates a copy of it.
    // slither-disable-next-line dead-code
    function _setUpLists() internal virtual {
        // slither-disable-next-line too-many-digits
        matchLists = SharedCode.findOrCreate(type(MatchLists).creationCode);
        if (matchLists == address(0)) revert ListsNotCreated();
    }

    /// @notice Whether a choice among the legal moves would succeed now.
    function _awaitsMove(uint256 id) internal view returns (bool) {
        MatchState state = _matchState(id);
        return _isRunning(state) && _isChoiceDue(state);
    }

    /// @notice Whether the step that is due in an active match is a choice among the legal moves.
    function _isChoiceDue(MatchState state) internal pure virtual returns (bool);

    /// @notice Ends the external call with what the rules return for this calldata.
    function _forwardToRules(bytes memory call) internal view {
        StaticCalls.forward(rules(), call);
    }

    /// @notice The calldata with which the rules return a match's cells.
    function _cellsCall(uint256 id) internal view virtual returns (bytes memory);

    /// @notice The calldata with which the rules return the moves of the player who is due in a match.
    function _legalMovesCall(uint256 id) internal view virtual returns (bytes memory);

    function _forwardToLists() private view {
        StaticCalls.forwardThisCall(matchLists);
    }

    function _readList(bytes memory call) private view returns (uint8[] memory) {
        return abi.decode(StaticCalls.read(rules(), call), (uint8[]));
    }
}
// slither-disable-end timestamp
