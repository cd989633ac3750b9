// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Place} from "../StateRules.sol";

/// @notice What a dealer keeps of the deck messages since the last show.
struct DeckRecord {
    /// The running hashes of A's messages and of B's.
    uint192 hashOfA;
    uint192 hashOfB;
    /// Bits `2k` and `2k + 1` hold the `Place` of the deck's card `k`.
    uint128 places;
    /// Bit `c` is set once A has turned card `c` face up.
    uint64 flippedCards;
    /// Bit `i` is set once B has published the index `i`.
    uint64 publishedIndexes;
    /// How many cards B has sent its part for.
    uint8 requested;
    /// How many cards have been dealt. It is below `requested` while A's message is due.
    uint8 dealt;
}

using DeckRecords for DeckRecord global;

/// @title A `DeckRecord` as the 82 bytes that a dealer stores: its fields in order, with no padding
/// @dev In this order, a message from A leaves the second word as it is, which saves a storage write.
library DeckRecords {
    function pack(DeckRecord memory self) internal pure returns (bytes memory) {
        return abi.encodePacked(
            self.hashOfA,
            self.hashOfB,
            self.places,
            self.flippedCards,
            self.publishedIndexes,
            self.requested,
            self.dealt
        );
    }

    /// @param packed It is empty before a round's first message.
    function unpack(bytes memory packed) internal pure returns (DeckRecord memory record) {
        if (packed.length == 0) return record;
        record.hashOfA = uint192(bytes24(_wordAt(packed, 0)));
        record.hashOfB = uint192(bytes24(_wordAt(packed, 24)));
        record.places = uint128(bytes16(_wordAt(packed, 48)));
        record.flippedCards = uint64(bytes8(_wordAt(packed, 64)));
        record.publishedIndexes = uint64(bytes8(_wordAt(packed, 72)));
        record.requested = uint8(packed[80]);
        record.dealt = uint8(packed[81]);
    }

    /// @notice Where the deck's card `k` went.
    function placeOf(DeckRecord memory self, uint256 k) internal pure returns (Place) {
        return Place((self.places >> (k << 1)) & 3);
    }

    // slither-disable-next-line assembly
    function _wordAt(bytes memory packed, uint256 offset) private pure returns (bytes32 word) {
        assembly ("memory-safe") {
            word := mload(add(add(packed, 0x20), offset))
        }
    }
}
