// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Outcome, Seat, StateRules, Step, StepResult} from "./StateRules.sol";
import {Dealing} from "./core/Dealing.sol";
import {StoredPositions} from "./core/StoredPositions.sol";
import {IDealer} from "./interfaces/IDealer.sol";
import {IStateGame} from "./interfaces/IStateGame.sol";

/// @title The referee of a game whose rules inherit `StateRules`, and have dice or sealed moves but no hands
contract StateDealer is StoredPositions, Dealing {
    constructor(StateRules gameRules, uint64 turnTimeout, uint64 offerTimeout)
        StoredPositions(gameRules, Protocol.CommitReveal, turnTimeout, offerTimeout)
        Dealing(gameRules.stepOf(gameRules.initialState()))
    {}

    /// @notice Supports the interfaces of every game, `IStateGame` and `IDealer`.
    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return interfaceId == type(IStateGame).interfaceId || interfaceId == type(IDealer).interfaceId
            || super.supportsInterface(interfaceId);
    }

    function _resolveStep(uint256 id, uint192, Step taken, uint256 a, uint256)
        internal
        override
        returns (uint192 next, Outcome outcome, Step step, Seat seat, uint8 move)
    {
        StepResult memory result = StateRules(rules()).resolveDealtStep(stateOf(id), taken, a);
        return (_storeResult(id, result), result.outcome, result.step, result.seat, result.move);
    }
}
