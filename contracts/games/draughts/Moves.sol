// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Position, SET_BITS, SQUARES} from "./Position.sol";

/// @title The legal moves, and what they do
/// @notice A move is one step or one jump: 35 times its direction, plus the bit of the square that it leaves. The
/// directions are down and left, down and right, up and right, and up and left. Black's men go down.
library Moves {
    uint256 private constant END_ROWS = 0xf | (0xf << 31);

    /// @return moves A bit for each legal move.
    /// @return jumping Whether they are jumps. If one is, all are.
    function legal(Position memory position) internal pure returns (uint256 moves, bool jumping) {
        // No product or sum here passes 140.
        unchecked {
            uint256 empty = SQUARES & ~(position.ours | position.theirs);
            uint256 pieces = position.jumper != 0 ? position.jumper : position.ours;
            (uint256 steps, uint256 jumps) = (0, 0);
            for (uint256 direction; direction < 4; ++direction) {
                uint256 movers = (direction < 2) == position.blackToMove ? pieces : pieces & position.kings;
                uint256 opposite = (direction + 2) % 4;
                uint256 beforeEmpty = _shift(empty, opposite);
                steps |= (movers & beforeEmpty) << (direction * SET_BITS);
                jumps |= (movers & _shift(position.theirs & beforeEmpty, opposite)) << (direction * SET_BITS);
            }
            return jumps != 0 ? (jumps, true) : (steps, false);
        }
    }

    /// @return from The square that a legal move leaves.
    /// @return over The square that it jumps, or none.
    /// @return to The square that it reaches.
    function path(uint256 move, bool jumping) internal pure returns (uint256 from, uint256 over, uint256 to) {
        from = uint256(1) << (move % SET_BITS);
        to = _shift(from, move / SET_BITS);
        if (jumping) (over, to) = (to, _shift(to, move / SET_BITS));
    }

    /// @notice Makes a legal move, in place. The turn passes unless the piece must jump again.
    function play(Position memory position, uint256 move, bool jumping) internal pure {
        (uint256 from, uint256 over, uint256 to) = path(move, jumping);
        bool byKing = position.kings & from != 0;
        bool crowned = !byKing && to & END_ROWS != 0;
        position.ours ^= from | to;
        position.theirs ^= over;
        position.kings = (position.kings & ~(from | over)) | (byKing || crowned ? to : 0);
        position.quietMoves = byKing && !jumping ? position.quietMoves + 1 : 0;

        if (jumping && !crowned) {
            position.jumper = to;
            (, bool jumpsAgain) = legal(position);
            if (jumpsAgain) return;
        }
        position.jumper = 0;
        position.blackToMove = !position.blackToMove;
        (position.ours, position.theirs) = (position.theirs, position.ours);
    }

    /// @dev A set, one step on.
    function _shift(uint256 set, uint256 direction) private pure returns (uint256) {
        uint256 bits = direction & 1 == 0 ? 4 : 5;
        return direction < 2 ? set << bits : set >> bits;
    }
}
