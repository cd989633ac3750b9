// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {TurnGrid} from "turngrid/games/TurnGrid.sol";
import {RivalryState} from "turngrid/interfaces/IRivalryMemory.sol";
import {MatchView, Status} from "turngrid/interfaces/ITurnGame.sol";

address constant ALICE = address(0xa11ce);
address constant BOB = address(0xb0b);

interface Cheats {
    function prank(address sender) external;
}

/// @notice The same step as in loop_speed.rs.
contract Players {
    Cheats private constant CHEATS = Cheats(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    TurnGrid public immutable game = new TurnGrid(12 hours, 48 hours);
    uint256 private _id;

    constructor() {
        _offer();
    }

    function step(uint8 dice) external {
        MatchView memory current = game.getMatch(_id);
        if (current.status == Status.Open) {
            CHEATS.prank(BOB);
            game.joinMatch(_id);
        } else if (current.status == Status.Active) {
            CHEATS.prank(current.currentTurn);
            game.playMove(_id, current.legalMoves[dice % current.legalMoves.length]);
        } else {
            _offer();
        }
    }

    function _offer() private {
        CHEATS.prank(ALICE);
        _id = game.createMatch();
    }
}

contract LoopSpeed {
    Players private _players;
    TurnGrid private _game;

    function setUp() external {
        _players = new Players();
        _game = _players.game();
    }

    function targetContracts() external view returns (address[] memory targets) {
        targets = new address[](1);
        targets[0] = address(_players);
    }

    function invariant_atMostOneMatchIsUnsettled() external view {
        RivalryState memory record = _game.rivalries(ALICE, BOB);
        require(record.encounters - record.wins - record.losses - record.draws <= 1);
    }
}
