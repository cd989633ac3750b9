// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {ALICE, Match} from "turngrid/testing/Matches.sol";
import {StateMatches} from "turngrid/testing/StateMatches.sol";
import {Leduc} from "../src/Leduc.sol";

// A test plays the cards as it plays moves: first A's card, then B's, and later the table's.
contract LeducTest {
    function test_APairBeatsAKing() public {
        Match memory game = StateMatches.start(new Leduc());
        game.play("Jh Ks raise call");
        game.play("Js check raise call");
        game.show();
        assert(abi.decode(game.state(), (Leduc.Game)).lead == 7);
    }

    function test_WhoeverIsAheadAfterSixHandsWins() public {
        Match memory game = StateMatches.start(new Leduc());
        for (uint256 hand = 0; hand < 6; ++hand) {
            game.play("Kh Jh check check Qs check check");
            game.show();
        }
        game.expectWinner(ALICE);
    }
}
