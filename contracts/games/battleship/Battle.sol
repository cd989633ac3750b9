// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {ALL_CELLS, CELLS, SHIPS, SIZE, Sets, Ships} from "./Ships.sol";

/// @dev The answers to a shot. They are above every shot and placement. `SUNK` plus a ship's number sinks that ship.
uint8 constant MISS = 200;
uint8 constant HIT = 201;
uint8 constant SUNK = 202;
uint256 constant NO_TARGET = CELLS;

/// @notice What both players know of one player's waters.
struct Sea {
    uint256 shots;
    uint256 hits;
    /// @dev 24 bits for each ship, which are zero while it floats. The low 8 are the cell whose shot sank it. The next
    /// 10 say which placements through that cell had been wholly hit by then.
    uint256 wrecks;
}

/// @dev Seats are 0 for A and 1 for B.
struct Battle {
    Sea[2] seas;
    /// @dev How many ships have been placed: first A's five, and then B's.
    uint256 placed;
    uint256 shooter;
    /// @dev The cell of the shot that has yet to be answered, or `NO_TARGET`.
    uint256 target;
}

using Seas for Sea global;
using Battles for Battle global;

/// @title Shots, hits and sunken ships
library Seas {
    using Sets for uint256;

    uint256 private constant WRECK_BITS = 24;
    /// @dev A ship through a cell starts up to four cells to the left of it, or up to four above it.
    uint256 private constant STARTS = 10;

    /// @notice Records a legal answer to a shot.
    function record(Sea memory sea, uint256 cell, uint256 answer) internal pure {
        sea.shots |= cell.only();
        if (answer != MISS) sea.hits |= cell.only();
        if (answer < SUNK) return;

        uint256 placements = Ships.placementsThrough(answer - SUNK, sea.hits, cell);
        uint256 wreck = cell;
        for (uint256 i; i < STARTS; ++i) {
            if (placements & _start(cell, i) != 0) wreck |= (8 + i).only();
        }
        sea.wrecks |= wreck << (WRECK_BITS * (answer - SUNK));
    }

    /// @notice Whether an answer is legal. A ship can sink only if it floats, and if it fits on the hits.
    function allows(Sea memory sea, uint256 cell, uint256 answer) internal pure returns (bool) {
        if (answer < SUNK) return answer >= MISS;
        uint256 ship = answer - SUNK;
        return ship < SHIPS && !sea.isSunk(ship) && Ships.placementsThrough(ship, sea.hits | cell.only(), cell) != 0;
    }

    function trueAnswer(Sea memory sea, uint256 cell, uint8[] memory fleet) internal pure returns (uint8) {
        for (uint8 ship; ship < fleet.length; ++ship) {
            uint256 cells = Ships.cellsOf(ship, fleet[ship]);
            if (cells.has(cell)) return cells & ~sea.hits == cell.only() ? SUNK + ship : HIT;
        }
        return MISS;
    }

    /// @notice The placements of a ship that agree with every answer so far, if the other ships are ignored.
    function placementsOf(Sea memory sea, uint256 ship) internal pure returns (uint256 placements) {
        uint256 wreck = _wreck(sea, ship);
        if (wreck == 0) {
            return Ships.placementsWithin(ship, ~sea.shots | sea.hits) & ~Ships.placementsWithin(ship, sea.hits);
        }
        for (uint256 i; i < STARTS; ++i) {
            if (wreck.has(8 + i)) placements |= _start(wreck & 0xff, i);
        }
    }

    function isSunk(Sea memory sea, uint256 ship) internal pure returns (bool) {
        return _wreck(sea, ship) != 0;
    }

    function shipsAfloat(Sea memory sea) internal pure returns (uint256 count) {
        for (uint256 ship; ship < SHIPS; ++ship) {
            if (!sea.isSunk(ship)) ++count;
        }
    }

    /// @notice The cells whose shots sank a ship.
    function sinkingShots(Sea memory sea) internal pure returns (uint256 cells) {
        for (uint256 ship; ship < SHIPS; ++ship) {
            if (sea.isSunk(ship)) cells |= (_wreck(sea, ship) & 0xff).only();
        }
    }

    function _wreck(Sea memory sea, uint256 ship) private pure returns (uint256) {
        unchecked {
            return (sea.wrecks >> (WRECK_BITS * ship)) & 0xffffff;
        }
    }

    /// @dev The set of one placement, which is empty if the ship would start before the first cell.
    // slither-disable-next-line divide-before-multiply
    function _start(uint256 cell, uint256 index) private pure returns (uint256) {
        uint256 distance = index / 2;
        return index % 2 == 0 ? cell.only() >> distance : (cell.only() >> (SIZE * distance)) << CELLS;
    }
}

// `seat ^ 1` is the other seat, and no mistaken power.
// slither-disable-start incorrect-exp

/// @title The public state, in three words
/// @dev Each of the first two has a sea's hits above its shots. This is the third:
///  255  248  247   244  243  240  239      120  119        0
/// | target |  shooter  | placed | B's wrecks | A's wrecks |
library Battles {
    uint256 private constant WRECKS = (1 << 120) - 1;

    function decode(bytes memory state) internal pure returns (Battle memory battle) {
        (uint256 a, uint256 b, uint256 rest) = abi.decode(state, (uint256, uint256, uint256));
        battle.seas[0] = Sea({shots: a & ALL_CELLS, hits: a >> CELLS, wrecks: rest & WRECKS});
        battle.seas[1] = Sea({shots: b & ALL_CELLS, hits: b >> CELLS, wrecks: (rest >> 120) & WRECKS});
        battle.placed = (rest >> 240) & 15;
        battle.shooter = (rest >> 244) & 15;
        battle.target = rest >> 248;
    }

    function encode(Battle memory battle) internal pure returns (bytes memory) {
        Sea memory a = battle.seas[0];
        Sea memory b = battle.seas[1];
        uint256 turn = (battle.placed << 240) | (battle.shooter << 244) | (battle.target << 248);
        return abi.encode(a.shots | (a.hits << CELLS), b.shots | (b.hits << CELLS), a.wrecks | (b.wrecks << 120) | turn);
    }

    function isPlacing(Battle memory battle) internal pure returns (bool) {
        return battle.placed < 2 * SHIPS;
    }

    function isAnswering(Battle memory battle) internal pure returns (bool) {
        return battle.target != NO_TARGET;
    }

    function mover(Battle memory battle) internal pure returns (uint256) {
        if (battle.isPlacing()) return battle.placed / SHIPS;
        return battle.isAnswering() ? battle.shooter ^ 1 : battle.shooter;
    }

    function nextShip(Battle memory battle) internal pure returns (uint256) {
        return battle.placed % SHIPS;
    }

    /// @notice The waters of the shooter's opponent.
    function underFire(Battle memory battle) internal pure returns (Sea memory) {
        return battle.seas[battle.shooter ^ 1];
    }
}
// slither-disable-end incorrect-exp
