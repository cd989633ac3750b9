// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Hand} from "../StateRules.sol";
import {ITurnGame} from "../interfaces/ITurnGame.sol";

/// @notice The secrets that a test has chosen for a match since its last show.
struct FixedRound {
    /// A's hand and B's.
    Hand[2] hands;
    /// Bit `c` is set once card `c` has left the deck.
    uint256 drawn;
}

using FixedRounds for FixedRound global;

/// @title Keeps a match's secrets in the storage of the test contract
/// @dev A `Match` is copied whenever a test stores it, as in `setUp`, so the secrets cannot be part of the `Match`.
library FixedRounds {
    /// @notice The deck has no such card, or the card has been dealt since the last show.
    error CardNotInDeck(uint8 card);

    function get(ITurnGame game, uint256 id) internal pure returns (FixedRound storage round) {
        bytes32 slot = keccak256(abi.encode("turngrid.testing.FixedRound", game, id));
        assembly ("memory-safe") {
            round.slot := slot
        }
    }

    function draw(FixedRound storage self, uint8 card, uint8 deckSize) internal {
        if (card >= deckSize || (self.drawn >> card) & 1 == 1) revert CardNotInDeck(card);
        self.drawn |= 2 ** uint256(card);
    }

    function clear(FixedRound storage self) internal {
        delete self.hands;
        delete self.drawn;
    }
}
