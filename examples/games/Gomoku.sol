// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Outcome, Owner, Seat, StateRules, Surface} from "turngrid/StateRules.sol";
import {Text} from "turngrid/libraries/Text.sol";

/// @title Gomoku on a board of 15 by 15
/// @notice A move is the number of an empty cell, counted row by row from the top left.
contract Gomoku is StateRules {
    struct Game {
        bytes cells; // EMPTY, BLACK or WHITE
        uint8 stones;
    }

    uint8 private constant SIZE = 15;
    uint8 private constant CELLS = SIZE * SIZE;
    bytes1 private constant EMPTY = 0x00;
    bytes1 private constant BLACK = 0x01;
    bytes1 private constant WHITE = 0x02;

    function about() public pure override returns (string memory name, string memory purpose) {
        return ("Gomoku", "Place stones in turn. Five or more in a row, a column or a diagonal win.");
    }

    function boardShape() public pure override returns (uint8 columns, uint8 rows) {
        return (SIZE, SIZE);
    }

    function initialState() public pure override returns (bytes memory) {
        return abi.encode(Game({cells: new bytes(CELLS), stones: 0}));
    }

    function seatToMove(bytes memory state) public pure override returns (Seat) {
        return abi.decode(state, (Game)).stones % 2 == 0 ? Seat.A : Seat.B;
    }

    function legalMovesOf(bytes memory state) public pure override returns (uint8[] memory moves) {
        Game memory game = abi.decode(state, (Game));
        moves = new uint8[](CELLS - game.stones);
        uint256 count = 0;
        for (uint8 cell = 0; cell < CELLS; ++cell) {
            if (game.cells[cell] == EMPTY) moves[count++] = cell;
        }
    }

    function applyMove(bytes memory state, uint8 move) public pure override returns (bytes memory, Outcome outcome) {
        Game memory game = abi.decode(state, (Game));
        if (move >= CELLS || game.cells[move] != EMPTY) revert InvalidMove();

        bool isBlack = game.stones % 2 == 0;
        game.cells[move] = isBlack ? BLACK : WHITE;
        game.stones += 1;

        if (_longestLine(game.cells, move) >= 5) outcome = isBlack ? Outcome.AWins : Outcome.BWins;
        else if (game.stones == CELLS) outcome = Outcome.Draw;
        return (abi.encode(game), outcome);
    }

    function cellsOf(bytes memory state) public pure override returns (uint8[] memory cells) {
        Game memory game = abi.decode(state, (Game));
        cells = new uint8[](CELLS);
        for (uint256 cell = 0; cell < CELLS; ++cell) {
            cells[cell] = uint8(game.cells[cell]);
        }
    }

    // The public functions below are optional. They name the moves, style the board and guide the bots.

    function moveName(bytes memory, uint8 move) public pure override returns (string memory) {
        return string(abi.encodePacked(bytes("abcdefghijklmno")[move % SIZE], Text.decimal(SIZE - move / SIZE)));
    }

    function eventText(bytes memory state, uint8 move) public pure override returns (string memory) {
        return string.concat(seatToMove(state) == Seat.A ? "Black" : "White", " plays ", moveName(state, move), ".");
    }

    function cellNames() public pure override returns (string[] memory names) {
        names = new string[](CELLS);
        for (uint8 cell = 0; cell < CELLS; ++cell) {
            names[cell] = moveName("", cell);
        }
    }

    function seatNames() public pure override returns (string memory a, string memory b) {
        return ("Black", "White");
    }

    function boardStyle() public pure override returns (Surface, Owner top, uint24 colourA, uint24 colourB) {
        return (Surface.Lines, Owner.Nobody, 0x1d2127, 0xffffff);
    }

    /// @notice A stone is worth more the longer its line is.
    function evaluate(bytes memory state) public pure override returns (int256 blacksLead) {
        bytes memory cells = abi.decode(state, (Game)).cells;
        for (uint8 cell = 0; cell < CELLS; ++cell) {
            if (cells[cell] == EMPTY) continue;
            int256 worth = int256(4) ** _longestLine(cells, cell);
            blacksLead += cells[cell] == BLACK ? worth : -worth;
        }
    }

    /// @dev The length of the longest unbroken line through the stone on `cell`.
    function _longestLine(bytes memory cells, uint8 cell) private pure returns (uint256 longest) {
        // How far the next cell's number is along a row, down a column and down each diagonal.
        uint8[4] memory steps = [1, SIZE, SIZE + 1, SIZE - 1];
        for (uint256 i = 0; i < steps.length; ++i) {
            uint256 step = steps[i];
            uint256 first = cell;
            uint256 last = cell;
            while (first >= step && _areJoined(cells, first - step, first)) first -= step;
            while (last + step < CELLS && _areJoined(cells, last, last + step)) last += step;
            uint256 length = (last - first) / step + 1;
            if (length > longest) longest = length;
        }
    }

    /// @dev Whether two cells hold the same colour, and the step between them does not wrap around the board's edge.
    function _areJoined(bytes memory cells, uint256 a, uint256 b) private pure returns (bool) {
        return cells[a] == cells[b] && a % SIZE <= b % SIZE + 1 && b % SIZE <= a % SIZE + 1;
    }
}
