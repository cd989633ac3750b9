// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {DealtRules} from "../DealtRules.sol";
import {Hand, Seat, StateRules, Step} from "../StateRules.sol";
import {IStateGame} from "../interfaces/IStateGame.sol";
import {ITurnGame} from "../interfaces/ITurnGame.sol";

/// @notice A match's position, in the form that its game's rules take.
struct RulesPosition {
    address rules;
    uint192 board;
    /// Empty unless the rules inherit `StateRules`.
    bytes state;
}

using RulesCalls for RulesPosition global;

/// @title Calls a game's rules from a test, whether they take a packed board or a state
library RulesCalls {
    /// @notice The current position of a match.
    function positionOf(ITurnGame game, uint256 id) internal view returns (RulesPosition memory position) {
        position.rules = game.rules();
        position.board = game.getBareMatch(id).board;
        if (game.supportsInterface(type(IStateGame).interfaceId)) {
            position.state = IStateGame(address(game)).stateOf(id);
        }
    }

    function step(RulesPosition memory self) internal pure returns (Step) {
        if (self.state.length != 0) return StateRules(self.rules).stepOf(self.state);
        return DealtRules(self.rules).stepOf(self.board);
    }

    function seatToMove(RulesPosition memory self) internal pure returns (Seat) {
        if (self.state.length != 0) return StateRules(self.rules).seatToMove(self.state);
        return DealtRules(self.rules).seatToMove(self.board);
    }

    function moveNames(RulesPosition memory self) internal pure returns (string[] memory) {
        if (self.state.length != 0) return StateRules(self.rules).moveNames(self.state);
        return DealtRules(self.rules).moveNames(self.board);
    }

    function moveAliases(RulesPosition memory self, uint8 move) internal pure returns (string[] memory) {
        if (self.state.length != 0) return StateRules(self.rules).moveAliases(self.state, move);
        // Rules that are compiled in need not have the function.
        try DealtRules(self.rules).moveAliases(self.board, move) returns (string[] memory aliases) {
            return aliases;
        } catch {
            return new string[](0);
        }
    }

    function handName(RulesPosition memory self, Seat seat, Hand memory hand) internal pure returns (string memory) {
        if (self.state.length != 0) return StateRules(self.rules).handName(self.state, seat, hand);
        return DealtRules(self.rules).handName(self.board, seat, hand.random);
    }

    /// @notice The calldata with which a dealer applies move 0, or a step that has no public move.
    function stepCall(RulesPosition memory self, Step taken) internal pure returns (bytes memory) {
        if (self.state.length != 0) return abi.encodeCall(StateRules.resolveDealtStep, (self.state, taken, 0));
        return abi.encodeCall(DealtRules.resolveStep, (self.board, taken, 0, 0));
    }

    /// @notice The calldata with which a dealer applies a show.
    function showCall(RulesPosition memory self, Hand memory a, Hand memory b) internal pure returns (bytes memory) {
        if (self.state.length != 0) return abi.encodeCall(StateRules.resolveShow, (self.state, a, b));
        return abi.encodeCall(DealtRules.resolveStep, (self.board, Step.Show, a.random, b.random));
    }
}
