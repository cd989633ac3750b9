// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @notice The kinds of poker hand, from the weakest.
enum Category {
    HighCard,
    Pair,
    TwoPair,
    ThreeOfAKind,
    Straight,
    Flush,
    FullHouse,
    FourOfAKind,
    StraightFlush
}

/// @title The strength of the best five cards among five to seven
/// @dev A card is 4 times its rank, from 0 for a two to 12 for an ace, plus its suit. A set of ranks has a bit for each
/// rank, and a set of cards has 16 bits for the ranks of each suit. Of two sets with equally many ranks, the larger
/// number has the higher cards. So a strength is the category, the ranks that make it, and then the kickers:
///  35      32  31      16  15     0
/// | category | main ranks | kickers |
library Ranking {
    uint256 private constant RANKS = 0x1fff;

    /// @notice The set that has only this card.
    function setOf(uint256 card) internal pure returns (uint256) {
        return (uint256(1) << (card >> 2)) << ((card & 3) << 4);
    }

    /// @notice A number that is larger for a better hand, and equal for hands that split the pot.
    function strengthOf(uint256 cards) internal pure returns (uint256) {
        // The ranks that are held at least once, twice, three times and four times.
        uint256 ranks = 0;
        uint256 pairs = 0;
        uint256 trips = 0;
        uint256 quads = 0;
        for (; cards != 0; cards >>= 16) {
            uint256 suit = cards & RANKS;
            // Seven cards that hold a flush cannot also hold a full house or four of a kind.
            if (_withoutLowest(suit, 4) != 0) return _flush(suit);
            quads |= trips & suit;
            trips |= pairs & suit;
            pairs |= ranks & suit;
            ranks |= suit;
        }

        if (quads != 0) return _strength(Category.FourOfAKind, quads, _highest(ranks ^ quads, 1));
        if (trips != 0 && _withoutLowest(pairs, 1) != 0) {
            trips = _highest(trips, 1);
            return _strength(Category.FullHouse, trips, _highest(pairs ^ trips, 1));
        }
        uint256 top = _topOfStraight(ranks);
        if (top != 0) return _strength(Category.Straight, top, 0);
        if (trips != 0) return _strength(Category.ThreeOfAKind, trips, _highest(ranks ^ trips, 2));
        if (pairs == 0) return _strength(Category.HighCard, _highest(ranks, 5), 0);
        if (_withoutLowest(pairs, 1) == 0) return _strength(Category.Pair, pairs, _highest(ranks ^ pairs, 3));
        pairs = _highest(pairs, 2);
        return _strength(Category.TwoPair, pairs, _highest(ranks ^ pairs, 1));
    }

    function categoryOf(uint256 strength) internal pure returns (Category) {
        return Category(strength >> 32);
    }

    /// @notice The rank that a hand is called after, such as its highest pair or the top of its straight.
    function leadingRank(uint256 strength) internal pure returns (uint256 rank) {
        for (uint256 main = (strength >> 16) & RANKS; main > 1; main >>= 1) {
            ++rank;
        }
    }

    function _flush(uint256 suit) private pure returns (uint256) {
        uint256 top = _topOfStraight(suit);
        return top != 0 ? _strength(Category.StraightFlush, top, 0) : _strength(Category.Flush, _highest(suit, 5), 0);
    }

    /// @dev The top rank of the highest straight, as a set, which is empty if there is no straight.
    function _topOfStraight(uint256 ranks) private pure returns (uint256) {
        // An ace also counts below the two.
        uint256 line = (ranks << 1) | (ranks >> 12);
        uint256 tops = line & (line << 1) & (line << 2) & (line << 3) & (line << 4);
        return tops == 0 ? 0 : _highest(tops >> 1, 1);
    }

    function _highest(uint256 ranks, uint256 count) private pure returns (uint256) {
        // `ranks` has at least as many bits as `surplus`.
        unchecked {
            for (uint256 surplus = _withoutLowest(ranks, count); surplus != 0; surplus &= surplus - 1) {
                ranks &= ranks - 1;
            }
        }
        return ranks;
    }

    function _withoutLowest(uint256 ranks, uint256 count) private pure returns (uint256) {
        // An empty set stays empty.
        unchecked {
            for (; count != 0; --count) {
                ranks &= ranks - 1;
            }
        }
        return ranks;
    }

    function _strength(Category category, uint256 main, uint256 kickers) private pure returns (uint256) {
        return (uint256(category) << 32) | (main << 16) | kickers;
    }
}
