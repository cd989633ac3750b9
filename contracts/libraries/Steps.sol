// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Step} from "../GameInfo.sol";

/// @title Kinds of step
/// @dev These are not private functions of `StateRules`, whose names a game could then not use for its own.
library Steps {
    /// @notice Whether a seat chooses the step's move.
    function isChoice(Step step) internal pure returns (bool) {
        return step == Step.Move || step == Step.Both || step == Step.Hide;
    }

    /// @notice Whether the step takes a card from the deck.
    function isCard(Step step) internal pure returns (bool) {
        return step == Step.Deal || step == Step.Flip;
    }

    function isAmong(uint8 move, uint8[] memory moves) internal pure returns (bool) {
        for (uint256 i; i < moves.length; ++i) {
            if (moves[i] == move) return true;
        }
        return false;
    }
}
