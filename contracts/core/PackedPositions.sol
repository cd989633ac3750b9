// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {DealtRules} from "../DealtRules.sol";
import {Outcome, Rules, Seat} from "../Rules.sol";
import {Phase} from "../interfaces/IDealer.sol";
import {MatchState} from "../libraries/MatchState.sol";
import {SeparateRules} from "./SeparateRules.sol";

/// @title The positions of a game whose rules inherit `Rules`
/// @dev A position is the `board` of the match's `MatchState`, so it needs no storage of its own.
abstract contract PackedPositions is SeparateRules {
    constructor(Rules gameRules, uint64 turnTimeout, uint64 offerTimeout)
        SeparateRules(gameRules, gameRules.initialBoard(), turnTimeout, offerTimeout)
    {
        uint192 board = gameRules.initialBoard();
        uint8[] memory moves = gameRules.legalMovesOf(board);
        _describeInManifest(_fieldsFrom(gameRules), _packedReads(board, moves), board, moves);
    }

    function seatToMove(uint192 board) external view answeredByRules returns (Seat) {}

    function legalMovesOf(uint192 board) external view answeredByRules returns (uint8[] memory) {}

    function applyMove(uint192 board, uint8 move)
        external
        view
        answeredByRules
        returns (uint192 next, Outcome outcome)
    {}

    function cellsOf(uint192 board) external view answeredByRules returns (uint8[] memory) {}

    function moveName(uint192 board, uint8 move) external view answeredByRules returns (string memory) {}

    function moveNames(uint192 board) external view answeredByRules returns (string[] memory) {}

    /// @notice As `Rules.repetitionKey`.
    function repetitionKey(uint192 board) public view returns (uint192) {
        return Rules(rules()).repetitionKey(board);
    }

    function _cellsCall(uint256 id) internal view override returns (bytes memory) {
        return abi.encodeCall(Rules.cellsOf, (_matchState(id).board()));
    }

    function _legalMovesCall(uint256 id) internal view override returns (bytes memory) {
        MatchState state = _matchState(id);
        bytes4 selector = state.isInPhase(Phase.Seal) ? DealtRules.secondMovesOf.selector : Rules.legalMovesOf.selector;
        return abi.encodeWithSelector(selector, state.board());
    }
}
