// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Text} from "../../libraries/Text.sol";
import {Category, Ranking} from "./Ranking.sol";
import {ALL_DEALT, DECK_SIZE, FACE_DOWN, FIRST_FACE, FLOP_DEALT, FOLD, HANDS, HOLE_CARDS} from "./Table.sol";
import {Stage, Table} from "./Table.sol";

/// @title The cards on the table, and the words for cards, bets and hands
/// @dev B's cards are in the top row, the community cards in the middle row, and A's in the bottom row.
library Notation {
    uint8 internal constant COLUMNS = 5;
    uint8 internal constant ROWS = 3;
    bytes13 private constant RANKS = "23456789TJQKA";
    bytes4 private constant SUITS = "cdhs";

    function seatName(uint256 seat) internal pure returns (string memory) {
        return seat == 0 ? "Red" : "Blue";
    }

    function cardName(uint256 card) internal pure returns (string memory) {
        return string(bytes.concat(RANKS[card / 4], SUITS[card % 4]));
    }

    function cardNames(uint8[] memory cards) internal pure returns (string memory names) {
        for (uint256 i; i < cards.length; ++i) {
            names = string.concat(names, i == 0 ? "" : " ", cardName(cards[i]));
        }
    }

    function legend() internal pure returns (string[] memory symbols) {
        symbols = new string[](FIRST_FACE + DECK_SIZE);
        symbols[0] = ".";
        symbols[FACE_DOWN] = "??";
        for (uint256 card; card < DECK_SIZE; ++card) {
            symbols[FIRST_FACE + card] = cardName(card);
        }
    }

    function cellsOf(Table memory table) internal pure returns (uint8[] memory cells) {
        cells = new uint8[](COLUMNS * ROWS);
        uint8[ALL_DEALT] memory cellOfSlot = [10, 11, 0, 1, 5, 6, 7, 8, 9];
        for (uint256 i; i < ALL_DEALT; ++i) {
            cells[cellOfSlot[i]] = table.slot(i);
        }
    }

    function betName(Table memory table, uint256 move) internal pure returns (string memory) {
        if (move == FOLD) return "fold";
        if (move == table.highBet()) return table.toCall() == 0 ? "check" : "call";
        return _withNumber(table.highBet() == 0 ? "bet " : "raise ", move);
    }

    function betAliases(Table memory table, uint256 move) internal pure returns (string[] memory aliases) {
        if (move == FOLD || move == table.highBet()) return aliases;
        aliases = new string[](move == table.allIn() ? 4 : 3);
        // Records use the first. Whether it is a bet or a raise, either word is understood.
        bool isBet = table.highBet() == 0;
        aliases[isBet ? 0 : 1] = _withNumber("bet ", move);
        aliases[isBet ? 1 : 0] = _withNumber("raise ", move);
        aliases[2] = _withNumber("raise to ", move);
        if (move == table.allIn()) aliases[3] = "all in";
    }

    function betText(Table memory table, uint256 move) internal pure returns (string memory) {
        string memory action;
        if (move == FOLD) action = " folds";
        else if (move > table.highBet()) action = _withNumber(table.highBet() == 0 ? " bets " : " raises to ", move);
        else if (table.toCall() == 0) action = " checks";
        else action = _withNumber(" calls ", table.toCall());
        return string.concat(seatName(table.mover), action, move == table.allIn() ? " and is all in." : ".");
    }

    function cardText(Table memory table, uint256 card) internal pure returns (string memory) {
        string memory start;
        if (table.dealt < HOLE_CARDS) start = string.concat(seatName(table.mover), " is dealt ");
        else if (table.dealt == HOLE_CARDS) start = "The flop starts with ";
        else if (table.dealt < FLOP_DEALT) start = "Then comes ";
        else start = table.dealt == FLOP_DEALT ? "The turn is " : "The river is ";
        return string.concat(start, cardName(card), ".");
    }

    /// @param table A hand that is over, with both players' cards face up.
    function showText(Table memory table) internal pure returns (string memory) {
        int256 won = table.winnings();
        string memory result = won == 0 ? "The pot is split." : _gain(won, " wins ");
        return string.concat(result, " ", _holding(table, 0), ", and ", _holding(table, 1), ".");
    }

    function status(Table memory table) internal pure returns (string memory) {
        string memory score = table.lead == 0 ? "The score is level." : _gain(table.lead, " is ahead by ");
        if (table.isOver()) return score;

        string memory text = string.concat(_withNumber("Hand ", table.handsPlayed + 1), _withNumber(" of ", HANDS));
        text = string.concat(text, _withNumber(". The pot is ", table.pot()));
        if (table.stage == Stage.Betting) {
            string memory stack = _withNumber(" has ", table.allIn() - table.bets[table.mover]);
            text = string.concat(text, ". ", seatName(table.mover), stack, " left");
            if (table.toCall() != 0) {
                text = string.concat(text, _withNumber(", and needs ", table.toCall()), " to call");
            }
        }
        return string.concat(text, ". ", score);
    }

    /// @dev Such as "Red had As Kd (a pair of kings)".
    function _holding(Table memory table, uint256 seat) private pure returns (string memory text) {
        string memory cards = string.concat(cardName(table.card(2 * seat)), " ", cardName(table.card((2 * seat) + 1)));
        text = string.concat(seatName(seat), " had ", cards);
        if (table.stage == Stage.Showdown) text = string.concat(text, " (", _handName(table.strengthOf(seat)), ")");
    }

    function _handName(uint256 strength) private pure returns (string memory) {
        string[13] memory words =
            ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"];
        string memory rank = words[Ranking.leadingRank(strength)];
        string memory ranks = Ranking.leadingRank(strength) == 4 ? "sixes" : string.concat(rank, "s");
        string memory high = string.concat(rank, " high");

        Category category = Ranking.categoryOf(strength);
        if (category == Category.HighCard) return high;
        if (category == Category.Pair) return string.concat("a pair of ", ranks);
        if (category == Category.TwoPair) return string.concat("two pair, ", string.concat(ranks, " up"));
        if (category == Category.ThreeOfAKind) return string.concat("three ", ranks);
        if (category == Category.Straight) return string.concat("a straight, ", high);
        if (category == Category.Flush) return string.concat("a flush, ", high);
        if (category == Category.FullHouse) return string.concat("a full house, ", string.concat(ranks, " full"));
        if (category == Category.FourOfAKind) return string.concat("four ", ranks);
        return string.concat("a straight flush, ", high);
    }

    /// @dev Such as "Blue wins 3 chips."
    /// @param chipsOfA Below zero if B has the gain.
    function _gain(int256 chipsOfA, string memory verb) private pure returns (string memory) {
        // forge-lint: disable-next-line(unsafe-typecast)
        uint256 count = uint256(chipsOfA < 0 ? -chipsOfA : chipsOfA);
        return
            string.concat(seatName(chipsOfA > 0 ? 0 : 1), _withNumber(verb, count), count == 1 ? " chip." : " chips.");
    }

    function _withNumber(string memory start, uint256 number) private pure returns (string memory) {
        return string.concat(start, Text.decimal(number));
    }
}
