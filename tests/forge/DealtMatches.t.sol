// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Rules} from "turngrid/Rules.sol";
import {DealtMatches} from "turngrid/testing/DealtMatches.sol";
import {ALICE, BOB, Match, Matches} from "turngrid/testing/Matches.sol";
import {Medley, Showing} from "../fixtures/Dealt.sol";

contract DealtMatchesTest {
    function test_ATestMakesTheRollsAndTheSealedMovesAndShowsHands() public {
        Match memory game = DealtMatches.start(new Medley());
        game.play("1 2 5 4");
        require(game.read().currentTurn == ALICE && game.allows("1") && !game.allows("2"));
        game.play("1 2 3 0");
        game.show("5", "1");
        require(game.read().board == (15 << 32) | (9 << 16) | 9 && game.read().totalTurns == 8);
    }

    function test_AShowCanEndTheMatch() public {
        Match memory game = DealtMatches.start(new Showing());
        for (uint256 round; round < 4; ++round) {
            game.play("0 0");
            game.show(0, 1);
        }
        game.expectWinner(BOB);
    }

    function test_DealtRulesGetNoPlainReferee() public {
        try this.start(new Showing()) {
            revert("it started");
        } catch (bytes memory reason) {
            require(keccak256(reason) == keccak256(abi.encodeWithSelector(Matches.NeedsADealer.selector)));
        }
    }

    function start(Rules rules) external {
        Matches.start(rules);
    }
}
