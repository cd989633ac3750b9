// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Place} from "../StateRules.sol";
import {Curve, Point} from "./Curve.sol";

/// @notice A seat's secret for one round: its hand link, and the public word.
struct HandKey {
    uint192 link;
    uint256 word;
}

// Each cast keeps the low bits of a hash, or holds a number below 64.
// forge-lint: disable-start(unsafe-typecast)

/// @title The keys, shuffles and messages of `IAuditedDealer`
library Deck {
    /// @notice What a key is for. No key has two uses.
    enum Use {
        Hide,
        Shuffle,
        Transfer
    }

    uint256 internal constant MAX_CARDS = 64;
    bytes private constant IN_ORDER = hex"000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
        hex"202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f";

    /// @dev The point `C`, whose discrete logarithm nobody knows. Its `x` is the first on the curve from
    /// `keccak256("turngrid deck v1")` upwards, modulo the field's size, and its `y` is the smaller root.
    uint256 private constant C_X = 0x0e6fec3888546682b39cccde944272b6423519cb29e5595eea8016186c77b80e;
    uint256 private constant C_Y = 0x1351639807eff712db46c8874fb236b9ae06b175c7af7783cbfff42858ee767d;

    /// @notice The link with which a seat seals its hidden move number `index`.
    function hidingLink(HandKey memory secret, uint256 index) internal pure returns (uint192) {
        return uint192(_key(secret, Use.Hide, index));
    }

    /// @notice A seat's permutation of the deck, by the Fisher-Yates shuffle.
    /// @param needed How many of the first entries must be final.
    function shuffle(HandKey memory secret, uint256 size, uint256 needed) internal pure returns (bytes memory order) {
        order = IN_ORDER;
        // A deck has at most as many cards as `IN_ORDER`, so this only shortens the array.
        // slither-disable-next-line assembly
        assembly ("memory-safe") {
            mstore(order, size)
        }
        // No more entries are needed than the deck has.
        unchecked {
            for (uint256 i; i < needed; ++i) {
                _swap(order, i, i + _key(secret, Use.Shuffle, i) % (size - i));
            }
        }
    }

    /// @notice The point `R` with which B asks for the entry `index` of A's permutation, as the deck's card `k`.
    function request(HandKey memory secretOfB, uint256 k, uint8 index) internal view returns (Point memory point) {
        point = Curve.times(Curve.generator(), _key(secretOfB, Use.Transfer, k));
        Curve.addTo(point, Curve.times(Point(C_X, C_Y), index));
    }

    /// @notice A's answer to a request: the point `S`, and each entry of A's permutation under a key of its own.
    function answer(HandKey memory secretOfA, uint256 k, Point memory requested, bytes memory orderOfA)
        internal
        view
        returns (bytes memory)
    {
        uint256 scalar = _key(secretOfA, Use.Transfer, k);
        Point memory entryKey = Curve.times(requested, scalar);
        Point memory stride = Curve.negated(Curve.times(Point(C_X, C_Y), scalar));
        bytes memory entries = _encrypted(orderOfA, entryKey, stride);
        return bytes.concat(abi.encode(Curve.times(Curve.generator(), scalar)), entries);
    }

    /// @notice A seat's running hash after its bytes for one more card.
    function extend(uint192 hash, Place place, bytes memory part) internal pure returns (uint192) {
        return uint192(uint256(keccak256(abi.encodePacked(hash, place, part))));
    }

    // These three run for every card of the deck, where plain Solidity costs twice the gas.
    // slither-disable-start assembly
    function _key(HandKey memory secret, Use use, uint256 index) private pure returns (uint256 hash) {
        assembly ("memory-safe") {
            let input := mload(0x40)
            mstore(input, mload(secret))
            mstore(add(input, 0x20), mload(add(secret, 0x20)))
            mstore(add(input, 0x40), use)
            mstore(add(input, 0x60), index)
            hash := keccak256(input, 0x80)
        }
    }

    /// @dev Both indexes must be below the length.
    function _swap(bytes memory order, uint256 i, uint256 j) private pure {
        assembly ("memory-safe") {
            let first := add(add(order, 0x20), i)
            let second := add(add(order, 0x20), j)
            let entry := byte(0, mload(first))
            mstore8(first, byte(0, mload(second)))
            mstore8(second, entry)
        }
    }

    /// @dev Entry `j` is `order[j] ^ pad(firstKey + j * stride, j)`.
    function _encrypted(bytes memory order, Point memory firstKey, Point memory stride)
        private
        view
        returns (bytes memory entries)
    {
        entries = new bytes(order.length);
        bool succeeded = true;
        assembly ("memory-safe") {
            // The key stays in the first two words. It is followed by `j` for the hash, and by the stride for the sum.
            let input := mload(0x40)
            mstore(input, mload(firstKey))
            mstore(add(input, 0x20), mload(add(firstKey, 0x20)))
            mstore(add(input, 0x60), mload(add(stride, 0x20)))
            for { let j := 0 } lt(j, mload(order)) { j := add(j, 1) } {
                mstore(add(input, 0x40), j)
                let entry := byte(0, mload(add(add(order, 0x20), j)))
                mstore8(add(add(entries, 0x20), j), xor(entry, keccak256(input, 0x60)))
                mstore(add(input, 0x40), mload(stride))
                succeeded := and(succeeded, staticcall(gas(), 6, input, 0x80, input, 0x40))
            }
        }
        if (!succeeded) revert Curve.CurveCallFailed();
    }
    // slither-disable-end assembly
}
// forge-lint: disable-end(unsafe-typecast)
