// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

uint256 constant SIZE = 10;
/// @dev Cells are numbered row by row from the top left, and a set of cells has a bit for each.
uint256 constant CELLS = SIZE * SIZE;
uint256 constant ALL_CELLS = (uint256(1) << CELLS) - 1;
/// @dev Ships are numbered in the order in which they are placed, from the longest.
uint256 constant SHIPS = 5;

/// @title Where ships can lie
/// @dev A placement is a ship's top left cell, plus 100 if the ship runs down. A set of placements has a bit for each.
library Ships {
    uint256 private constant LEFT_COLUMN = ALL_CELLS / ((uint256(1) << SIZE) - 1);
    bytes5 private constant LENGTHS = hex"0504030302";

    function lengthOf(uint256 ship) internal pure returns (uint256) {
        return uint8(LENGTHS[ship]);
    }

    function cellsOf(uint256 ship, uint256 placement) internal pure returns (uint256) {
        uint256 length = lengthOf(ship);
        return placement < CELLS ? _across(length) << placement : _down(length) << (placement % CELLS);
    }

    /// @notice The cells of the ships that have been placed.
    function cellsOfFleet(uint8[] memory placements) internal pure returns (uint256 cells) {
        for (uint256 ship; ship < placements.length; ++ship) {
            cells |= cellsOf(ship, placements[ship]);
        }
    }

    /// @notice The placements in which a ship lies wholly on some cells.
    function placementsWithin(uint256 ship, uint256 cells) internal pure returns (uint256) {
        uint256 length = lengthOf(ship);
        cells &= ALL_CELLS;
        // A length is from 2 to 5.
        unchecked {
            uint256 across = cells & (LEFT_COLUMN * _across(SIZE + 1 - length));
            uint256 down = cells;
            for (uint256 i = 1; i < length; ++i) {
                across &= cells >> i;
                down &= cells >> (SIZE * i);
            }
            return across | (down << CELLS);
        }
    }

    /// @notice Like `placementsWithin`, but only those that cover one cell.
    function placementsThrough(uint256 ship, uint256 cells, uint256 cell) internal pure returns (uint256) {
        uint256 length = lengthOf(ship);
        unchecked {
            uint256 across = (_across(length) << cell) >> (length - 1);
            uint256 down = (_down(length) << cell) >> (SIZE * (length - 1));
            return placementsWithin(ship, cells) & (across | (down << CELLS));
        }
    }

    /// @notice The cells that a ship could cover if this were its top left cell, and perhaps some beyond the edge.
    function reachFrom(uint256 cell) internal pure returns (uint256) {
        return (_across(lengthOf(0)) | _down(lengthOf(0))) << cell;
    }

    function _across(uint256 length) private pure returns (uint256) {
        unchecked {
            return (uint256(1) << length) - 1;
        }
    }

    function _down(uint256 length) private pure returns (uint256) {
        unchecked {
            return LEFT_COLUMN & _across(SIZE * length);
        }
    }
}

/// @title Sets of cells or placements
library Sets {
    function only(uint256 member) internal pure returns (uint256) {
        return uint256(1) << member;
    }

    function has(uint256 set, uint256 member) internal pure returns (bool) {
        return (set >> member) & 1 != 0;
    }

    function size(uint256 set) internal pure returns (uint256 count) {
        unchecked {
            for (; set != 0; set &= set - 1) {
                ++count;
            }
        }
    }

    /// @notice The lowest member of a set that is not empty.
    function lowest(uint256 set) internal pure returns (uint256 member) {
        unchecked {
            for (uint256 width = 128; width != 0; width >>= 1) {
                if (set << (256 - width) != 0) continue;
                set >>= width;
                member += width;
            }
        }
    }

    /// @notice A member of a set that is not empty, chosen by a random word.
    function pick(uint256 set, uint256 random) internal pure returns (uint256) {
        unchecked {
            for (uint256 skipped = random % size(set); skipped != 0; --skipped) {
                set &= set - 1;
            }
        }
        return lowest(set);
    }
}
