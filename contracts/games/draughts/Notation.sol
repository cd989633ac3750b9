// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Defaults} from "../../Rules.sol";
import {Moves} from "./Moves.sol";
import {Position} from "./Position.sol";

/// @title Squares 1 to 32, as in a printed diagram: Black starts at the top, on 1 to 12
library Notation {
    function nameOf(uint256 move, bool jumping) internal pure returns (string memory) {
        // slither-disable-next-line unused-return
        (uint256 from,, uint256 to) = Moves.path(move, jumping);
        return string.concat(_squareName(from), jumping ? "x" : "-", _squareName(to));
    }

    function nextJumpName(uint256 move) internal pure returns (string memory) {
        // slither-disable-next-line unused-return
        (,, uint256 to) = Moves.path(move, true);
        return string.concat("x", _squareName(to));
    }

    /// @notice Such as "Black jumps from 15 to 22."
    function describe(Position memory position, uint256 move, bool jumping, Position memory next)
        internal
        pure
        returns (string memory)
    {
        // slither-disable-next-line unused-return
        (uint256 from,, uint256 to) = Moves.path(move, jumping);
        bool isCrowned = position.kings & from == 0 && next.kings & to != 0;
        string memory start = string.concat(position.blackToMove ? "Black" : "White", jumping ? " jumps" : " moves");
        return string.concat(
            start, " from ", _squareName(from), " to ", _squareName(to), isCrowned ? " and is crowned." : "."
        );
    }

    function legend() internal pure returns (string[] memory symbols) {
        symbols = new string[](5);
        (symbols[0], symbols[1], symbols[2], symbols[3], symbols[4]) = (".", "b", "w", "B", "W");
    }

    function cellNames() internal pure returns (string[] memory names) {
        names = new string[](64);
        for (uint8 number = 1; number <= 32; ++number) {
            names[_cellAt(number)] = Defaults.moveName(number);
        }
    }

    function cellsOf(Position memory position) internal pure returns (uint8[] memory cells) {
        cells = new uint8[](64);
        uint256 black = position.blackToMove ? position.ours : position.theirs;
        uint256 occupied = position.ours | position.theirs;
        for (uint256 number = 1; number <= 32; ++number) {
            uint256 square = _squareAt(number);
            if (square & occupied == 0) continue;
            cells[_cellAt(number)] = (square & black != 0 ? 1 : 2) + (square & position.kings != 0 ? 2 : 0);
        }
    }

    function _squareName(uint256 square) private pure returns (string memory) {
        uint8 number = 1;
        while (_squareAt(number) != square) ++number;
        return Defaults.moveName(number);
    }

    function _squareAt(uint256 number) private pure returns (uint256) {
        // Numbers are from 1 to 32.
        unchecked {
            return uint256(1) << ((number - 1) + ((number - 1) / 8));
        }
    }

    /// @dev The top row, and every other one, begins with a light square.
    function _cellAt(uint256 number) private pure returns (uint256) {
        unchecked {
            return (2 * number) - ((number - 1) % 8 < 4 ? 1 : 2);
        }
    }
}
