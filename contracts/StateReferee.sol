// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Outcome, Seat, StateRules, StepResult} from "./StateRules.sol";
import {PlainMoves} from "./core/PlainMoves.sol";
import {StoredPositions} from "./core/StoredPositions.sol";
import {IStateGame} from "./interfaces/IStateGame.sol";

/// @title The referee of a game whose rules inherit `StateRules`, and declare no `features`
contract StateReferee is StoredPositions, PlainMoves {
    // slither-disable-next-line naming-convention
    uint192 private immutable INITIAL_REPETITION_KEY;

    constructor(StateRules gameRules, uint64 turnTimeout, uint64 offerTimeout)
        StoredPositions(gameRules, Protocol.None, turnTimeout, offerTimeout)
    {
        INITIAL_REPETITION_KEY = gameRules.repetitionKey(gameRules.initialState());
    }

    /// @notice Supports the interfaces of every game, and `IStateGame`.
    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return interfaceId == type(IStateGame).interfaceId || super.supportsInterface(interfaceId);
    }

    function _resolveMove(uint256 id, uint192, uint8 move)
        internal
        override
        returns (uint192 next, Outcome outcome, Seat seat, uint192 key)
    {
        StepResult memory result = StateRules(rules()).resolveMove(stateOf(id), move);
        return (_storeResult(id, result), result.outcome, result.seat, result.repetitionKey);
    }

    function _initialRepetitionKey() internal view override returns (uint192) {
        return INITIAL_REPETITION_KEY;
    }
}
