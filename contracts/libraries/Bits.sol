// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// @title From the bit sets that rules are written in to the lists that the ABI returns
library Bits {
    /// @notice The positions of the set bits, lowest first.
    function positions(uint256 set) internal pure returns (uint8[] memory list) {
        // `set` and `rest` are non-zero where one is taken off, and no count passes 256.
        unchecked {
            uint256 count = 0;
            for (uint256 rest = set; rest != 0; rest &= rest - 1) {
                ++count;
            }
            list = new uint8[](count);
            count = 0;
            for (uint8 bit = 0; set != 0; set >>= 1) {
                if (set & 1 == 1) list[count++] = bit;
                ++bit;
            }
        }
    }

    /// @notice `count` cells, where bit i of a player's set says that the player holds cell i.
    function cells(uint256 ofA, uint256 ofB, uint256 count) internal pure returns (uint8[] memory list) {
        list = new uint8[](count);
        uint256 held = ofA | ofB;
        for (uint256 i; i < count; ++i) {
            if ((held >> i) & 1 != 0) list[i] = (ofA >> i) & 1 != 0 ? 1 : 2;
        }
    }
}
