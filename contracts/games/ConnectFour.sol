// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Defaults, Owner, Shape, Surface} from "../Rules.sol";
import {Outcome, Seat, TurnGame} from "../TurnGame.sol";
import {Bits} from "../libraries/Bits.sol";

/// @title Four in a row on 7 columns of 6
/// @notice A move is a column, 0 to 6, from the left.
/// @dev
///   129     128      111    64   47     0
/// | over | B to move | B's discs | A's discs |
///
/// A set of discs has one byte for each row, from the bottom. The eighth bit of each byte stays empty, so that no line
/// wraps around an edge.
contract ConnectFour is TurnGame {
    uint192 private constant GRID = 0x7f7f7f7f7f7f;
    uint192 private constant BOTTOM_ROW = 0x7f;
    uint192 private constant LEFT_COLUMN = 0x010101010101;
    uint192 private constant B_TO_MOVE = 2 ** 128;
    uint192 private constant OVER = 2 ** 129;

    constructor(uint64 turnTimeout, uint64 offerTimeout)
        TurnGame(
            "ConnectFour", "Two agents drop discs into 7 columns, and four in a row wins.", turnTimeout, offerTimeout
        )
    {}

    function initialBoard() public pure override returns (uint192) {
        return 0;
    }

    function seatToMove(uint192 board) public pure override returns (Seat) {
        return board & B_TO_MOVE == 0 ? Seat.A : Seat.B;
    }

    function legalMovesOf(uint192 board) public pure override returns (uint8[] memory) {
        uint192 topRow = (board | (board >> 64)) >> 40;
        return Bits.positions(board & OVER == 0 ? ~topRow & BOTTOM_ROW : 0);
    }

    function applyMove(uint192 board, uint8 move) public pure override returns (uint192 next, Outcome outcome) {
        uint192 taken = (board | (board >> 64)) & GRID;
        uint192 disc = ((taken << 8) | BOTTOM_ROW) & ~taken & (LEFT_COLUMN << move);
        if (move > 6 || disc == 0 || board & OVER != 0) revert InvalidMove();

        uint8 side = board & B_TO_MOVE == 0 ? 0 : 64;
        next = (board | (disc << side)) ^ B_TO_MOVE;
        if (_hasLine((next >> side) & GRID)) return (next | OVER, side == 0 ? Outcome.AWins : Outcome.BWins);
        if (taken | disc == GRID) return (next | OVER, Outcome.Draw);
    }

    function cellsOf(uint192 board) public pure override returns (uint8[] memory) {
        return Bits.cells(_fromTheTop(board), _fromTheTop(board >> 64), 42);
    }

    function boardShape() public pure override returns (uint8 columns, uint8 rows) {
        return (7, 6);
    }

    function seatNames() public pure returns (string memory a, string memory b) {
        return ("Red", "Yellow");
    }

    function boardStyle() public pure returns (Surface surface, Owner top, uint24 colourA, uint24 colourB) {
        return (Surface.Plain, Owner.Nobody, 0xd23b2a, 0xf2c230);
    }

    function pieceStyle(uint8 value) public pure returns (Shape shape, Owner owner) {
        return (Shape.Stone, Defaults.owner(value));
    }

    function eventText(uint192 board, uint8 move) public pure returns (string memory) {
        return string.concat(
            board & B_TO_MOVE == 0 ? "Red" : "Yellow", " drops a disc in column ", moveName(board, move), "."
        );
    }

    function howToPlay() public pure override returns (string memory) {
        return "Red (seat A) and Yellow take turns to drop a disc into one of 7 columns, where it falls to the lowest "
            "empty of 6 rows. Four of your discs in a row, column or diagonal win, and a full board is a draw. A move "
            "is a column that is not full, 0 to 6 from the left. In text, Red is X and Yellow is O.";
    }

    /// @dev Neighbours are 1 bit apart in a row, 8 in a column, and 7 or 9 on the diagonals.
    function _hasLine(uint256 discs) private pure returns (bool) {
        uint256 row = discs & (discs >> 1);
        uint256 column = discs & (discs >> 8);
        uint256 falling = discs & (discs >> 7);
        uint256 rising = discs & (discs >> 9);
        return
            (row & (row >> 2)) | (column & (column >> 16)) | (falling & (falling >> 14)) | (rising & (rising >> 18))
                != 0;
    }

    /// @dev A set of discs with one bit for each cell, top row first.
    function _fromTheTop(uint256 discs) private pure returns (uint256 cells) {
        for (uint256 row; row < 6; ++row) {
            cells = (cells << 7) | (discs & BOTTOM_ROW);
            discs >>= 8;
        }
    }
}
