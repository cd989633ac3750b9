// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Seat} from "../GameInfo.sol";

// Each cast keeps the low bits of a hash.
// forge-lint: disable-start(unsafe-typecast)

/// @title The hashes of `IDealer`
library Secrets {
    /// @notice The link that comes before this one. The match and the seat keep a chain from being copied.
    function previous(uint192 link, uint256 id, Seat seat) internal pure returns (uint192) {
        return uint192(uint256(keccak256(abi.encode(link, id, seat))));
    }

    /// @notice The public randomness from which hands are derived. It reveals nothing about a roll from the same links.
    function word(uint192 linkA, uint192 linkB) internal pure returns (uint256) {
        return mix(mix(linkA, linkB), 0);
    }

    /// @notice Encrypts a move with a link. No two moves share a seal, and the player has committed to the link, so
    /// even a short seal opens in only one way. The nonce prevents two seals under one link from leaking each other's
    /// moves.
    function seal(uint192 link, uint8 move) internal pure returns (uint64) {
        uint56 nonce = uint56(mix(link, move));
        return (uint64(nonce) << 8) | (move ^ uint8(mix(link, nonce)));
    }

    /// @notice The move in a seal, and whether this link made the seal.
    function unseal(uint192 link, uint64 sealedMove) internal pure returns (uint8 move, bool opens) {
        move = uint8(sealedMove) ^ uint8(mix(link, sealedMove >> 8));
        opens = seal(link, move) == sealedMove;
    }

    // slither-disable-next-line assembly
    function mix(uint256 a, uint256 b) internal pure returns (uint256 hash) {
        assembly ("memory-safe") {
            mstore(0, a)
            mstore(0x20, b)
            hash := keccak256(0, 0x40)
        }
    }
}
// forge-lint: disable-end(unsafe-typecast)
