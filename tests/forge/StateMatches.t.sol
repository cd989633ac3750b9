// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Seat, StateRules} from "turngrid/StateRules.sol";
import {IStateGame} from "turngrid/interfaces/IStateGame.sol";
import {ALICE, BOB, Match} from "turngrid/testing/Matches.sol";
import {StateMatches} from "turngrid/testing/StateMatches.sol";
import {StateMedley, StateMoving, StateShowing} from "../fixtures/StateDealt.sol";

contract StateMatchesTest {
    function test_RulesWithNoFeaturesArePlayedByName() public {
        Match memory game = StateMatches.start(new StateMoving());
        require(game.allows("2") && !game.allows("3"));
        game.play("2 0 2 0 2 0 2 1");
        game.expectWinner(ALICE);
    }

    function test_ATestMakesTheRollsAndTheSealedMovesAndShowsHands() public {
        Match memory game = StateMatches.start(new StateMedley());
        game.play("1 2 5 4 1 2 3 0");
        game.show("5", "1");
        bytes memory state = IStateGame(address(game.game)).stateOf(game.id);
        string memory score = StateRules(game.game.rules()).statusText(state);
        require(keccak256(bytes(score)) == keccak256("15 to 9") && game.read().totalTurns == 8);
    }

    function test_HandsCanBeFixedBeforeTheShow() public {
        Match memory game = StateMatches.start(new StateShowing());
        game.fixHands("4", "2");
        require(game.hand(Seat.A).random % 6 == 4);
        game.play("0 1");
        game.show();
        require(keccak256(bytes(StateRules(game.game.rules()).statusText(game.state()))) == keccak256("4 to 3"));
    }

    function test_AShowCanEndTheMatch() public {
        Match memory game = StateMatches.start(new StateShowing());
        for (uint256 round; round < 4; ++round) {
            game.play("0 0");
            game.show(0, 1);
        }
        game.expectWinner(BOB);
    }
}
