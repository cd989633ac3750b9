// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Position, Positions} from "./Position.sol";
import {Squares} from "./Squares.sol";

/// @title A position in 192 bits
/// @dev
///   191     185       184       183    180   179  176   175    170   169    164   163  64   63       0
/// | quiet moves | Black moves | en passant | castling | Black's king | White's king | pieces | occupied |
///
/// `occupied` is the set of squares with a piece other than a king. `pieces` has a decimal digit for each of those, the
/// lowest square's last: 30 digits fit 100 bits, where 4 bits a piece would not. `en passant` is a file from 1, or 0.
/// `castling` has a bit for each of a1, h1, a8 and h8.
library Packing {
    using Positions for Position;
    using Squares for uint256;

    uint256 private constant PIECES = 64;
    uint256 private constant WHITE_KING = 164;
    uint256 private constant BLACK_KING = 170;
    uint256 private constant CASTLING = 176;
    uint256 private constant EN_PASSANT = 180;
    uint256 private constant BLACK_MOVES = 184;
    uint256 private constant QUIET_MOVES = 185;
    uint192 private constant BELOW_QUIET_MOVES = (1 << 185) - 1;

    /// @dev On the way to and from digits, one word holds four planes: a set of squares for each bit of a digit. So a
    /// piece costs one multiplication, and no branch. This is a1 in each plane.
    uint256 private constant PLANES = 1 | (1 << 64) | (1 << 128) | (1 << 192);
    /// @dev A digit times this has its bits 64 apart.
    uint256 private constant SPREAD = 1 | (1 << 63) | (1 << 126) | (1 << 189);
    /// @dev Modulo this, bits that are 64 apart come together again.
    uint256 private constant GATHER = (1 << 63) - 1;

    function whiteToMove(uint256 board) internal pure returns (bool) {
        return (board >> BLACK_MOVES) & 1 == 0;
    }

    function withoutQuietMoves(uint192 board) internal pure returns (uint192) {
        return board & BELOW_QUIET_MOVES;
    }

    function unpack(uint256 board) internal pure returns (Position memory position) {
        uint256 occupied = board & Squares.ALL;
        uint256 planes = _planesOf((board >> PIECES) % (1 << 100), occupied);
        position.diagonalMovers = (planes >> 64) & Squares.ALL;
        position.straightMovers = (planes >> 128) & Squares.ALL;
        position.knights = planes >> 192;
        position.pawns = occupied & ~((planes >> 64) | (planes >> 128) | (planes >> 192));

        uint256 blackKing = uint256(1) << ((board >> BLACK_KING) & 63);
        position.kings = blackKing | (uint256(1) << ((board >> WHITE_KING) & 63));
        uint256 black = (planes & Squares.ALL) | blackKing;
        uint256 white = (occupied | position.kings) ^ black;
        position.whiteToMove = whiteToMove(board);
        (position.ours, position.theirs) = position.whiteToMove ? (white, black) : (black, white);

        uint256 rights = board >> CASTLING;
        position.castlers = (rights & 1) | ((rights & 2) << 6) | ((rights & 4) << 54) | ((rights & 8) << 60);
        uint256 file = (board >> EN_PASSANT) & 15;
        if (file != 0) position.enPassant = uint256(1) << ((position.whiteToMove ? 39 : 15) + file);
        position.quietMoves = board >> QUIET_MOVES;
    }

    function pack(Position memory position) internal pure returns (uint192) {
        uint256 black = position.black();
        uint256 occupied = (position.ours | position.theirs) ^ position.kings;
        uint256 planes =
            black | (position.diagonalMovers << 64) | (position.straightMovers << 128) | (position.knights << 192);
        uint256 board = occupied | (_digitsOf(planes, occupied) << PIECES);
        board |= (position.kings & ~black).index() << WHITE_KING;
        board |= (position.kings & black).index() << BLACK_KING;

        uint256 rooks = position.castlers;
        board |= ((rooks & 1) | ((rooks >> 6) & 2) | ((rooks >> 54) & 4) | ((rooks >> 60) & 8)) << CASTLING;
        if (position.enPassant != 0) board |= ((position.enPassant.index() % 8) + 1) << EN_PASSANT;
        if (!position.whiteToMove) board |= uint256(1) << BLACK_MOVES;
        // The match ends at 100 quiet moves, which fit the top 7 bits.
        // forge-lint: disable-next-line(unsafe-typecast)
        return uint192(board | (position.quietMoves << QUIET_MOVES));
    }

    function _planesOf(uint256 digits, uint256 occupied) private pure returns (uint256 planes) {
        unchecked {
            while (occupied != 0) {
                uint256 square = occupied.first();
                planes |= (((digits % 10) * SPREAD) & PLANES) * square;
                digits /= 10;
                occupied ^= square;
            }
        }
    }

    function _digitsOf(uint256 planes, uint256 occupied) private pure returns (uint256 digits) {
        unchecked {
            for (uint256 place = 1; occupied != 0; place *= 10) {
                uint256 square = occupied.first();
                digits += (((planes / square) & PLANES) % GATHER) * place;
                occupied ^= square;
            }
        }
    }
}
