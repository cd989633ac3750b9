// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {IListSource} from "../interfaces/IListSource.sol";
import {IRivalryMemory, RivalryState} from "../interfaces/IRivalryMemory.sol";
import {ITurnGame, MatchView} from "../interfaces/ITurnGame.sol";

/// @title The views for whose code an `AuditedDealer` has no room
/// @dev The game forwards these calls to its `Auditor`, which puts each answer together from the game's other views.
abstract contract ForwardedViews {
    /// @notice As `ITurnGame.getMatch`.
    function getMatch(uint256 id) external view returns (MatchView memory game) {
        game = ITurnGame(msg.sender).getBareMatch(id);
        game.cells = IListSource(msg.sender).getCells(id);
        game.legalMoves = ITurnGame(msg.sender).getLegalMoves(id);
    }

    /// @notice As `IRivalryMemory.rivalriesOf`.
    // slither-disable-next-line calls-loop
    function rivalriesOf(address account, address[] calldata opponents)
        external
        view
        returns (RivalryState[] memory states)
    {
        states = new RivalryState[](opponents.length);
        for (uint256 i; i < states.length; ++i) {
            states[i] = IRivalryMemory(msg.sender).rivalries(account, opponents[i]);
        }
    }
}
