// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Place} from "../StateRules.sol";
import {IAuditedDealer} from "../interfaces/IAuditedDealer.sol";
import {Curve} from "./Curve.sol";
import {Deck} from "./Deck.sol";
import {DeckRecord} from "./DeckRecord.sol";

// A deck has at most 64 cards, so each count, place and bit fits its field.
// forge-lint: disable-start(unsafe-typecast, incorrect-shift)

/// @title Takes in a player's deck message, with the checks that need no secret
library DeckMessages {
    uint256 private constant POINT_BYTES = 64;

    /// @notice Adds B's message for the cards that are due to `record`.
    /// @return cards A zero for each card if all of them go to A, who then has nothing to send. Otherwise it is empty.
    function takeFromB(DeckRecord memory record, bytes memory places, uint256 deckSize, bytes calldata message)
        internal
        pure
        returns (bytes memory cards)
    {
        (uint256 toB, uint256 toTable) = _count(places);
        _requireLength(message, toB * POINT_BYTES + places.length - toB);
        for (uint256 i; i < places.length; ++i) {
            Place place = Place(uint8(places[i]));
            bytes calldata part = message[:place == Place.B ? POINT_BYTES : 1];
            message = message[part.length:];
            if (place == Place.B) _requirePoint(part);
            else record.publishedIndexes = _withNew(record.publishedIndexes, uint8(part[0]), deckSize);

            record.hashOfB = Deck.extend(record.hashOfB, place, part);
            record.places |= uint128(uint256(place) << (2 * uint256(record.requested++)));
        }
        if (toB + toTable == 0) {
            record.dealt = record.requested;
            cards = new bytes(places.length);
        }
    }

    /// @notice Adds A's answer to B's message to `record`.
    /// @return cards Each card that is turned face up, and a zero for each other.
    function takeFromA(DeckRecord memory record, bytes memory places, uint256 deckSize, bytes calldata message)
        internal
        pure
        returns (bytes memory cards)
    {
        (uint256 toB, uint256 toTable) = _count(places);
        _requireLength(message, toB * (POINT_BYTES + deckSize) + toTable);
        cards = new bytes(places.length);
        for (uint256 i; i < places.length; ++i) {
            Place place = Place(uint8(places[i]));
            if (place == Place.A) continue;
            bytes calldata part = message[:place == Place.B ? POINT_BYTES + deckSize : 1];
            message = message[part.length:];
            if (place == Place.B) {
                _requirePoint(part);
            } else {
                record.flippedCards = _withNew(record.flippedCards, uint8(part[0]), deckSize);
                cards[i] = part[0];
            }
            record.hashOfA = Deck.extend(record.hashOfA, place, part);
        }
        record.dealt = record.requested;
    }

    /// @notice The places of the cards that B has sent its part for, and A has not.
    function pendingPlaces(DeckRecord memory record) internal pure returns (bytes memory places) {
        places = new bytes(record.requested - record.dealt);
        for (uint256 i; i < places.length; ++i) {
            places[i] = bytes1(uint8(record.placeOf(record.dealt + i)));
        }
    }

    function _count(bytes memory places) private pure returns (uint256 toB, uint256 toTable) {
        for (uint256 i; i < places.length; ++i) {
            Place place = Place(uint8(places[i]));
            if (place == Place.B) ++toB;
            if (place == Place.Table) ++toTable;
        }
    }

    function _withNew(uint64 seen, uint8 number, uint256 deckSize) private pure returns (uint64) {
        if (number >= deckSize || (seen >> number) & 1 == 1) revert IAuditedDealer.InvalidCard(number);
        return seen | uint64(1 << number);
    }

    function _requireLength(bytes calldata message, uint256 expected) private pure {
        if (message.length != expected) revert IAuditedDealer.WrongMessageLength(expected);
    }

    function _requirePoint(bytes calldata part) private pure {
        (uint256 x, uint256 y) = abi.decode(part, (uint256, uint256));
        if (!Curve.contains(x, y)) revert IAuditedDealer.NotOnCurve();
    }
}
// forge-lint: disable-end(unsafe-typecast, incorrect-shift)
