// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Sea} from "./Battle.sol";
import {SHIPS, Sets, Ships} from "./Ships.sol";

/// @title A random fleet that would have given every answer so far
/// @dev This is a backtracking search. It places the sunken ships, then a ship on each hit that is left, and then the
/// other ships. Every such fleet can be found, though not all are equally likely.
library Guess {
    using Sets for uint256;

    struct Search {
        uint256 hits;
        /// @dev The set of sunken ships.
        uint256 sunk;
        /// @dev The placements that the answers leave for each ship.
        uint256[] allowed;
        uint8[] fleet;
        uint256 random;
        uint256 triesLeft;
    }

    /// @dev After a false answer there may be no such fleet, and a full search would run out of gas.
    uint256 private constant MAX_TRIES = 1000;

    /// @return Each ship's placement, or an empty list if no fleet was found.
    function fleetIn(Sea memory sea, uint256 random) internal pure returns (uint8[] memory) {
        // slither-disable-next-line uninitialized-local
        Search memory search;
        search.hits = sea.hits;
        search.allowed = new uint256[](SHIPS);
        search.fleet = new uint8[](SHIPS);
        search.random = random;
        search.triesLeft = MAX_TRIES;
        for (uint256 ship; ship < SHIPS; ++ship) {
            search.allowed[ship] = sea.placementsOf(ship);
            if (sea.isSunk(ship)) search.sunk |= ship.only();
        }
        return _complete(search, SHIPS.only() - 1, 0) ? search.fleet : new uint8[](0);
    }

    /// @dev Places a set of ships beside the cells that are taken, and returns whether that was possible.
    function _complete(Search memory search, uint256 ships, uint256 taken) private pure returns (bool) {
        uint256 uncovered = search.hits & ~taken;
        if (_shipsNeeded(uncovered) > ships.size()) return false;
        if (ships == 0) return true;

        uint256 wrecks = ships & search.sunk;
        if (wrecks != 0 || uncovered == 0) {
            uint256 ship = (wrecks != 0 ? wrecks : ships).lowest();
            return _tryEach(search, ships, taken, ship, Ships.placementsWithin(ship, ~taken));
        }
        uint256 hit = uncovered.lowest();
        for (uint256 untried = ships; untried != 0;) {
            uint256 ship = untried.pick(_nextRandom(search));
            if (_tryEach(search, ships, taken, ship, Ships.placementsThrough(ship, ~taken, hit))) return true;
            untried ^= ship.only();
        }
        return false;
    }

    function _tryEach(Search memory search, uint256 ships, uint256 taken, uint256 ship, uint256 placements)
        private
        pure
        returns (bool)
    {
        placements &= search.allowed[ship];
        while (placements != 0 && search.triesLeft != 0) {
            --search.triesLeft;
            uint256 placement = placements.pick(_nextRandom(search));
            // A placement is below 200.
            // forge-lint: disable-next-line(unsafe-typecast)
            search.fleet[ship] = uint8(placement);
            if (_complete(search, ships ^ ship.only(), taken | Ships.cellsOf(ship, placement))) return true;
            placements ^= placement.only();
        }
        return false;
    }

    /// @dev A lower bound: it counts hits of which no two can be on the same ship.
    function _shipsNeeded(uint256 hits) private pure returns (uint256 count) {
        for (; hits != 0; ++count) {
            hits &= ~Ships.reachFrom(hits.lowest());
        }
    }

    function _nextRandom(Search memory search) private pure returns (uint256) {
        search.random = uint256(keccak256(abi.encode(search.random)));
        return search.random;
    }
}
