// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Ranking} from "./Ranking.sol";

uint256 constant HANDS = 10;
/// @dev Both players start every hand with this many chips, so there are no side pots.
uint256 constant STACK = 50;
uint256 constant SMALL_BLIND = 1;
uint256 constant BIG_BLIND = 2;
/// @dev Any other move is the mover's whole bet in this betting round.
uint8 constant FOLD = 255;

uint8 constant DECK_SIZE = 52;
/// @dev Cards are dealt to nine slots in order: A's two, B's two, the flop's three, the turn and the river.
uint256 constant HOLE_CARDS = 4;
uint256 constant FLOP_DEALT = 7;
uint256 constant ALL_DEALT = 9;
/// @dev A slot is 0 while it is empty. These values are also those of the cells.
uint8 constant FACE_DOWN = 1;
uint8 constant FIRST_FACE = 2;

enum Stage {
    Dealing,
    Flipping,
    Betting,
    Showdown,
    // The mover has folded. The hands are still shown.
    Folded
}

/// @dev Seats are 0 for A and 1 for B.
struct Table {
    Stage stage;
    uint256 mover;
    /// @dev Whether anyone has moved in this betting round.
    bool isOpened;
    /// @dev How many cards this hand has used.
    uint256 dealt;
    uint256 handsPlayed;
    /// @dev What each player has put in during the earlier betting rounds of this hand.
    uint256 staked;
    /// @dev What each player has put in during this betting round, blinds included.
    uint256[2] bets;
    /// @dev A byte for each slot, from the lowest. The last hand's cards stay until the next deal begins.
    uint256 slots;
    /// @dev The chips that A has won from B in the finished hands.
    int256 lead;
}

using Tables for Table global;

// No field outgrows its bits.
// forge-lint: disable-start(unsafe-typecast)

// `seat ^ 1` is the other seat, and no mistaken power.
// slither-disable-start incorrect-exp

/// @title The course of a hand
/// @dev The state is the fields of `Table` in order, in 19 bytes. A state of under 32 bytes takes the least storage.
library Tables {
    function decode(bytes memory state) internal pure returns (Table memory table) {
        bytes32 word = bytes32(state);
        table.stage = Stage(uint8(word[0]));
        table.mover = uint8(word[1]);
        table.isOpened = word[2] != 0;
        table.dealt = uint8(word[3]);
        table.handsPlayed = uint8(word[4]);
        table.staked = uint8(word[5]);
        table.bets[0] = uint8(word[6]);
        table.bets[1] = uint8(word[7]);
        table.slots = uint72(bytes9(word << 64));
        table.lead = int16(uint16(bytes2(word << 136)));
    }

    function encode(Table memory table) internal pure returns (bytes memory) {
        return abi.encodePacked(
            table.stage,
            uint8(table.mover),
            table.isOpened,
            uint8(table.dealt),
            uint8(table.handsPlayed),
            uint8(table.staked),
            uint8(table.bets[0]),
            uint8(table.bets[1]),
            uint72(table.slots),
            int16(table.lead)
        );
    }

    /// @dev The referee asks for the stage and the mover several times in each step, so they are read without `decode`.
    function stageOf(bytes memory state) internal pure returns (Stage) {
        return Stage(uint8(state[0]));
    }

    function moverOf(bytes memory state) internal pure returns (uint8) {
        return uint8(state[1]);
    }

    /// @notice Posts the blinds, unless the match is over.
    function startHand(Table memory table) internal pure {
        table.stage = Stage.Dealing;
        table.mover = 0;
        table.isOpened = false;
        table.dealt = 0;
        table.staked = 0;
        if (table.isOver()) table.bets = [uint256(0), 0];
        else table.bets = table.button() == 0 ? [SMALL_BLIND, BIG_BLIND] : [BIG_BLIND, SMALL_BLIND];
    }

    /// @notice Fills the next slot, and starts the betting round if its cards are complete.
    function deal(Table memory table, uint256 value) internal pure {
        if (table.dealt == 0) table.slots = 0;
        table.slots |= value << (table.dealt << 3);
        ++table.dealt;

        if (table.dealt < HOLE_CARDS) {
            table.mover = table.dealt / 2;
        } else if (table.dealt == HOLE_CARDS) {
            table.stage = Stage.Betting;
            table.mover = table.button();
        } else if (table.dealt >= FLOP_DEALT && table.staked < STACK) {
            table.stage = Stage.Betting;
            table.mover = table.button() ^ 1;
        } else if (table.dealt == ALL_DEALT) {
            table.stage = Stage.Showdown;
        }
    }

    /// @notice Makes a legal move of a betting round.
    function act(Table memory table, uint256 move) internal pure {
        if (move == FOLD) {
            table.stage = Stage.Folded;
        } else if (move == table.highBet() && table.isOpened) {
            table.staked += move;
            table.bets = [uint256(0), 0];
            table.isOpened = false;
            table.stage = table.dealt == ALL_DEALT ? Stage.Showdown : Stage.Flipping;
        } else {
            table.bets[table.mover] = move;
            table.isOpened = true;
            table.mover ^= 1;
        }
    }

    /// @notice Turns a seat's two cards face up, or as many as it has.
    function turnUp(Table memory table, uint256 seat, uint8[] memory cards) internal pure {
        for (uint256 i; i < cards.length && i < 2; ++i) {
            uint256 shift = 8 * ((2 * seat) + i);
            table.slots = (table.slots & ~(uint256(0xff) << shift)) | ((uint256(cards[i]) + FIRST_FACE) << shift);
        }
    }

    /// @notice The chips that A wins from B in a hand that is over. A showdown needs all nine cards face up.
    function winnings(Table memory table) internal pure returns (int256) {
        int256 chips = int256(table.staked + table.bets[table.mover]);
        if (table.stage == Stage.Folded) return table.mover == 0 ? -chips : chips;
        uint256 a = table.strengthOf(0);
        uint256 b = table.strengthOf(1);
        return a > b ? chips : a < b ? -chips : int256(0);
    }

    function strengthOf(Table memory table, uint256 seat) internal pure returns (uint256) {
        uint256 cards = Ranking.setOf(table.card(2 * seat)) | Ranking.setOf(table.card((2 * seat) + 1));
        for (uint256 i = HOLE_CARDS; i < ALL_DEALT; ++i) {
            cards |= Ranking.setOf(table.card(i));
        }
        return Ranking.strengthOf(cards);
    }

    function isLegalBet(Table memory table, uint256 move) internal pure returns (bool) {
        if (move == FOLD) return table.toCall() != 0;
        return move == table.highBet() || (move >= table.leastRaise() && move <= table.allIn());
    }

    /// @notice The least that the mover can bet or raise to. It is above `allIn` if the opponent is all in.
    /// @dev A raise adds at least the big blind, and at least as much as the last raise did. Going all in is always enough.
    function leastRaise(Table memory table) internal pure returns (uint256) {
        uint256 high = table.highBet();
        uint256 most = table.allIn();
        if (high == most) return most + 1;
        uint256 lastRaise = table.toCall();
        uint256 least = high + (lastRaise > BIG_BLIND ? lastRaise : BIG_BLIND);
        return least < most ? least : most;
    }

    /// @notice The bet that takes a player's whole stack.
    function allIn(Table memory table) internal pure returns (uint256) {
        return STACK - table.staked;
    }

    /// @notice The opponent's bet, which the mover's is never above.
    function highBet(Table memory table) internal pure returns (uint256) {
        return table.bets[table.mover ^ 1];
    }

    function toCall(Table memory table) internal pure returns (uint256) {
        return table.highBet() - table.bets[table.mover];
    }

    function pot(Table memory table) internal pure returns (uint256) {
        return (2 * table.staked) + table.bets[0] + table.bets[1];
    }

    /// @notice Who posts the small blind, moves first before the flop, and moves last after it.
    function button(Table memory table) internal pure returns (uint256) {
        return table.handsPlayed & 1;
    }

    function isOver(Table memory table) internal pure returns (bool) {
        return table.handsPlayed == HANDS;
    }

    function slot(Table memory table, uint256 index) internal pure returns (uint8) {
        return uint8(table.slots >> (index << 3));
    }

    /// @notice The card that lies face up in a slot.
    function card(Table memory table, uint256 index) internal pure returns (uint256) {
        return uint256(table.slot(index)) - FIRST_FACE;
    }

    /// @notice A bit for each community card of this hand.
    function flipped(Table memory table) internal pure returns (uint256 cards) {
        for (uint256 i = HOLE_CARDS; i < table.dealt; ++i) {
            cards |= uint256(1) << table.card(i);
        }
    }
}
// forge-lint: disable-end(unsafe-typecast)
// slither-disable-end incorrect-exp
