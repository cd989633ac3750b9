// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Counter, Seat, StateRules} from "turngrid/StateRules.sol";
import {Battleship} from "turngrid/games/Battleship.sol";
import {Holdem} from "turngrid/games/Holdem.sol";
import {Reason, Status} from "turngrid/interfaces/MatchView.sol";
import {AuditedRigging} from "turngrid/testing/AuditedRigging.sol";
import {FixedRounds} from "turngrid/testing/FixedRound.sol";
import {ALICE, BOB, Match, Matches} from "turngrid/testing/Matches.sol";
import {CHEATS, Rigging} from "turngrid/testing/Rigging.sol";
import {StateMatches} from "turngrid/testing/StateMatches.sol";

/// @dev The match is in storage, so each use of it is a new copy.
abstract contract StoredMatch {
    Match internal game;

    function play(string memory names) external {
        game.play(names);
    }

    function playNumber(uint8 move) external {
        game.play(move);
    }

    function show() external {
        game.show();
    }

    function showNamed(string memory nameA, string memory nameB) external {
        game.show(nameA, nameB);
    }

    function _expectRevert(bytes memory call, bytes4 expected) internal {
        (bool succeeded, bytes memory reason) = address(this).call(call);
        // forge-lint: disable-next-line(unsafe-typecast)
        require(!succeeded && bytes4(reason) == expected);
    }
}

contract CardsTest is StoredMatch {
    function setUp() public {
        game = StateMatches.start(new Holdem());
    }

    function test_ATestChoosesAllNineCardsOfAHand() public {
        game.play("As Ah 7c 2d");
        require(game.hand(Seat.A).cards[0] == 51 && game.hand(Seat.B).cards[1] == 1);
        require(game.read().currentTurn == ALICE);
        game.play("raise 6 call 7d 2s Kd check check 3h check check 9c bet 10 call");
        game.show();
        require(_score() == -16 && game.read().totalTurns == 17);
    }

    function test_ACardComesOnceUntilTheShow() public {
        game.play("As");
        require(game.allows("Ah") && !game.allows("As"));
        _expectRevert(abi.encodeCall(this.play, ("As")), Matches.NoSuchMove.selector);
        _expectRevert(abi.encodeCall(this.playNumber, (51)), FixedRounds.CardNotInDeck.selector);
        _expectRevert(abi.encodeCall(this.playNumber, (52)), FixedRounds.CardNotInDeck.selector);

        // The rules list a face-down card among those that could be flipped.
        game.play("Ah 7c 2d call check");
        require(!game.allows("7c"));
        game.play("3c 4c 5c bet 2 fold");
        game.show();
        require(game.allows("As") && game.allows("3c") && game.hand(Seat.A).cards.length == 0);
    }

    function test_AShowByNameChecksTheCards() public {
        game.play("As Ah 7c 2d");
        _expectRevert(abi.encodeCall(this.show, ()), Rigging.NoShowIsDue.selector);
        game.play("fold");
        _expectRevert(abi.encodeCall(this.showNamed, ("Ks Kh", "7c 2d")), Rigging.NoSuchHand.selector);
        game.show("As Ah", "7c 2d");
        require(_score() == -1);
    }

    function test_TheLastShowSettlesTheMatch() public {
        for (uint256 hand; hand < 10; ++hand) {
            game.play("7c 2d As Ah all in call 3c 8d Js Qs Kd");
            game.show();
        }
        game.expectWinner(BOB);
        require(_score() == -500 && game.game.rivalries(BOB, ALICE).wins == 1);
        require(!game.allows("As"));
    }

    function test_AResignationWaitsForAShow() public {
        game.play("As Ah 7c 2d");
        CHEATS.prank(ALICE);
        game.game.resign(game.id);
        require(game.read().status == Status.Active);
        game.show();
        game.expectWinner(BOB);
        require(game.read().reason == Reason.Resignation);
    }

    function test_TwoMatchesHaveTheirOwnDecks() public {
        game.play("As Ah");
        Match memory other = Matches.start(game.game);
        other.play("Ah Kd");
        require(game.hand(Seat.A).cards[0] == 51 && other.hand(Seat.A).cards[0] == 50 && game.allows("Kd"));
    }

    function _score() private view returns (int256) {
        Counter[] memory counters = StateRules(game.game.rules()).countersOf(game.state());
        return counters[0].value;
    }
}

contract HiddenMovesTest is StoredMatch {
    string private constant FLEET = "a1-e1 a2-d2 a3-c3 a4-c4 a5-b5";

    function setUp() public {
        game = StateMatches.start(new Battleship());
    }

    function test_AHiddenMoveMustSuitTheEarlierOnes() public {
        game.play("a1 across");
        require(game.allows("a2-d2") && !game.allows("a1-a4"));
        _expectRevert(abi.encodeCall(this.play, ("a1-a4")), AuditedRigging.ForbiddenByHand.selector);
        game.play("a2-d2 a3-c3 a4-c4 a5-b5");
        require(game.hand(Seat.A).hidden.length == 5 && game.hand(Seat.A).hidden[1] == 10);
        require(game.read().currentTurn == BOB && game.allows("a1-a5"));
    }

    function test_AFalseAnswerIsRefused() public {
        game.play(string.concat(FLEET, " ", FLEET, " a1"));
        require(game.allows("hit") && !game.allows("miss"));
        _expectRevert(abi.encodeCall(this.play, ("miss")), AuditedRigging.ForbiddenByHand.selector);
    }

    function test_AMoveThatWinsSettlesTheMatch() public {
        game.play(string.concat(FLEET, " ", FLEET));
        game.play("a1 hit j1 miss b1 hit j2 miss c1 hit j3 miss d1 hit j4 miss e1 sunk carrier j5 miss");
        game.play("a2 hit j6 miss b2 hit j7 miss c2 hit j8 miss d2 sunk battleship j9 miss");
        game.play("a3 hit i1 miss b3 hit i2 miss c3 sunk cruiser i3 miss");
        game.play("a4 hit i4 miss b4 hit i5 miss c4 sunk submarine i6 miss");
        game.play("a5 hit i7 miss b5 sunk destroyer");
        game.expectWinner(ALICE);
        require(game.read().reason == Reason.Win && game.read().totalTurns == 76);
    }
}
