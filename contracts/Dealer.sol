// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {DealtRules, Outcome, Seat, Step} from "./DealtRules.sol";
import {Dealing} from "./core/Dealing.sol";
import {PackedPositions} from "./core/PackedPositions.sol";
import {IDealer} from "./interfaces/IDealer.sol";

/// @title The referee of a game whose rules inherit `DealtRules`
contract Dealer is PackedPositions, Dealing {
    /// @notice The rules asked for `Hide`, `Deal` or `Flip`, which only `StateRules` has.
    error StepNeedsStateRules(uint8 step);

    constructor(DealtRules gameRules, uint64 turnTimeout, uint64 offerTimeout)
        PackedPositions(gameRules, turnTimeout, offerTimeout)
        Dealing(gameRules.stepOf(gameRules.initialBoard()))
    {
        Step firstStep = gameRules.stepOf(gameRules.initialBoard());
        if (firstStep > Step.Show) revert StepNeedsStateRules(uint8(firstStep));
    }

    /// @notice Supports the interfaces of every game, and `IDealer`.
    function supportsInterface(bytes4 interfaceId) public view override returns (bool) {
        return interfaceId == type(IDealer).interfaceId || super.supportsInterface(interfaceId);
    }

    function _resolveStep(uint256, uint192 board, Step taken, uint256 a, uint256 b)
        internal
        view
        override
        returns (uint192 next, Outcome outcome, Step step, Seat seat, uint8 move)
    {
        (next, outcome, step, seat, move) = DealtRules(rules()).resolveStep(board, taken, a, b);
        if (step > Step.Show) revert StepNeedsStateRules(uint8(step));
    }
}
