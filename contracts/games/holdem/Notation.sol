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

    function seatName(uint256 seat) internal pure returns (string memory) {
        return seat == 0 ? "Red" : "Blue";
    }

    function cardName(uint256 card) internal pure returns (string memory) {
        return string(bytes.concat(bytes13("23456789TJQKA")[card / 4], bytes4("cdhs")[card % 4]));
    }

    function cardNames(uint8[] memory cards) internal pure returns (string memory names) {
        for (uint256 i; i < cards.length; ++i) {
            names = _join(names, i == 0 ? "" : " ", cardName(cards[i]));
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
        return _withNumber(table.highBet() == 0 ? "bet " : "raise ", move, "");
    }

    function betAliases(Table memory table, uint256 move) internal pure returns (string[] memory aliases) {
        if (move == FOLD || move == table.highBet()) return aliases;
        aliases = new string[](move == table.allIn() ? 4 : 3);
        // Records use the first. Whether it is a bet or a raise, either word is understood.
        bool isBet = table.highBet() == 0;
        aliases[isBet ? 0 : 1] = _withNumber("bet ", move, "");
        aliases[isBet ? 1 : 0] = _withNumber("raise ", move, "");
        aliases[2] = _withNumber("raise to ", move, "");
        if (move == table.allIn()) aliases[3] = "all in";
    }

    function betText(Table memory table, uint256 move) internal pure returns (string memory) {
        string memory action;
        if (move == FOLD) action = " folds";
        else if (move > table.highBet()) action = _withNumber(table.highBet() == 0 ? " bets " : " raises to ", move, "");
        else if (table.toCall() == 0) action = " checks";
        else action = _withNumber(" calls ", table.toCall(), "");
        return _join(seatName(table.mover), action, move == table.allIn() ? " and is all in." : ".");
    }

    function cardText(Table memory table, uint256 card) internal pure returns (string memory) {
        string memory start;
        if (table.dealt < HOLE_CARDS) start = _join(seatName(table.mover), " is dealt ", "");
        else if (table.dealt < FLOP_DEALT) start = "The flop has ";
        else start = table.dealt == FLOP_DEALT ? "The turn is " : "The river is ";
        return _join(start, cardName(card), ".");
    }

    /// @param table A hand that is over, with both players' cards face up.
    function showText(Table memory table) internal pure returns (string memory) {
        int256 won = table.winnings();
        string memory result = "The pot is split. ";
        if (won != 0) result = _join(seatName(won > 0 ? 0 : 1), " wins ", _chips(won, ". "));
        return _join(result, _holding(table, 0, ", and "), _holding(table, 1, "."));
    }

    function status(Table memory table) internal pure returns (string memory) {
        string memory score = "The score is level.";
        if (table.lead != 0) score = _join(seatName(table.lead > 0 ? 0 : 1), " is ahead by ", _chips(table.lead, "."));
        if (table.isOver()) return score;

        string memory hand = _withNumber("Hand ", table.handsPlayed + 1, _withNumber(" of ", HANDS, ". "));
        string memory pot = _withNumber("The pot is ", table.pot(), ". ");
        if (table.stage == Stage.Betting) {
            string memory stack = _withNumber(" has ", table.allIn() - table.bets[table.mover], " left");
            string memory call = table.toCall() == 0 ? ". " : _withNumber(", and needs ", table.toCall(), " to call. ");
            pot = _join(pot, seatName(table.mover), _join(stack, call, ""));
        }
        return _join(hand, pot, score);
    }

    /// @dev Such as "Red had As Kd (a pair of kings)".
    function _holding(Table memory table, uint256 seat, string memory end) private pure returns (string memory text) {
        text =
            _join(cardName(table.slot(2 * seat) - FIRST_FACE), " ", cardName(table.slot((2 * seat) + 1) - FIRST_FACE));
        text = _join(seatName(seat), " had ", text);
        if (table.stage == Stage.Showdown) text = _join(text, " (", _handName(table.strengthOf(seat)));
        return _join(text, table.stage == Stage.Showdown ? ")" : "", end);
    }

    function _handName(uint256 strength) private pure returns (string memory) {
        string memory rank =
            _word("two three four five six seven eight nine ten jack queen king ace ", Ranking.leadingRank(strength));
        string memory ranks = _join(rank, Ranking.leadingRank(strength) == 4 ? "es" : "s", "");
        Category category = Ranking.categoryOf(strength);
        if (category == Category.HighCard) return _join(rank, " high", "");
        if (category == Category.Pair) return _join("a pair of ", ranks, "");
        if (category == Category.TwoPair) return _join("two pair, ", ranks, " up");
        if (category == Category.ThreeOfAKind) return _join("three ", ranks, "");
        if (category == Category.Straight) return _join("a straight, ", rank, " high");
        if (category == Category.Flush) return _join("a flush, ", rank, " high");
        if (category == Category.FullHouse) return _join("a full house, ", ranks, " full");
        if (category == Category.FourOfAKind) return _join("four ", ranks, "");
        return _join("a straight flush, ", rank, " high");
    }

    /// @dev One of the words of a text, each of which a space follows. An array of strings takes far more code.
    function _word(bytes memory words, uint256 index) private pure returns (string memory) {
        bytes memory word = "";
        for (uint256 i; index != 0 || words[i] != " "; ++i) {
            if (words[i] == " ") --index;
            else if (index == 0) word = bytes.concat(word, words[i]);
        }
        return string(word);
    }

    function _chips(int256 signed, string memory end) private pure returns (string memory) {
        // forge-lint: disable-next-line(unsafe-typecast)
        uint256 count = uint256(signed < 0 ? -signed : signed);
        return _join(Text.decimal(count), count == 1 ? " chip" : " chips", end);
    }

    function _withNumber(string memory start, uint256 number, string memory end) private pure returns (string memory) {
        return _join(start, Text.decimal(number), end);
    }

    /// @dev Each `string.concat` compiles to code of its own, for which the contract has no room.
    function _join(string memory a, string memory b, string memory c) private pure returns (string memory) {
        return string.concat(a, b, c);
    }
}
