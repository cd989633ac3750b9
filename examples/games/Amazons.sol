// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Defaults, Outcome, Owner, Seat, Shape, StateRules, Surface} from "turngrid/StateRules.sol";
import {Text} from "turngrid/libraries/Text.sol";

/// @title The Game of the Amazons, on a board of 10 by 10
/// @notice A position can have over 2,000 turns, and a move is one byte, so a turn is three moves by the same seat.
/// Each move is the number of a cell, counted row by row from the top left.
contract Amazons is StateRules {
    enum Stage {
        Choose,
        Move,
        Shoot
    }

    struct Game {
        bytes cells; // EMPTY, WHITE, BLACK or ARROW
        Seat seat;
        Stage stage;
        uint8 amazon; // The cell of the chosen amazon, while it moves and shoots
    }

    uint8 private constant SIZE = 10;
    uint8 private constant CELLS = SIZE * SIZE;
    /// @dev The most cells that a queen in the centre of the empty board can reach.
    uint256 private constant MAX_REACH = 35;
    bytes1 private constant EMPTY = 0x00;
    bytes1 private constant WHITE = 0x01;
    bytes1 private constant BLACK = 0x02;
    bytes1 private constant ARROW = 0x03;

    function about() public pure override returns (string memory name, string memory purpose) {
        return ("Amazons", "Move an amazon and shoot an arrow. The last player who can move wins.");
    }

    function howToPlay() public pure override returns (string memory) {
        return "White (W) and Black (B) each have four amazons. In a turn, one amazon moves like a chess queen, and "
            "then shoots an arrow (#) in the same way. The arrow blocks its cell for good. Nothing is captured or "
            "jumped over. A player who cannot move loses. A turn is three cells: the amazon, where it moves, and "
            "where its arrow lands, as in d1 d7 g7.";
    }

    function boardShape() public pure override returns (uint8 columns, uint8 rows) {
        return (SIZE, SIZE);
    }

    function initialState() public pure override returns (bytes memory) {
        uint8[4] memory blacks = [3, 6, 30, 39];
        bytes memory cells = new bytes(CELLS);
        for (uint256 i = 0; i < 4; ++i) {
            cells[blacks[i]] = BLACK;
            cells[CELLS - 1 - blacks[i]] = WHITE;
        }
        return abi.encode(Game({cells: cells, seat: Seat.A, stage: Stage.Choose, amazon: 0}));
    }

    function seatToMove(bytes memory state) public pure override returns (Seat) {
        return abi.decode(state, (Game)).seat;
    }

    function legalMovesOf(bytes memory state) public pure override returns (uint8[] memory) {
        return _legalMoves(abi.decode(state, (Game)));
    }

    function applyMove(bytes memory state, uint8 move) public pure override returns (bytes memory, Outcome outcome) {
        Game memory game = abi.decode(state, (Game));
        if (!_contains(_legalMoves(game), move)) revert InvalidMove();

        if (game.stage == Stage.Choose) {
            game.amazon = move;
            game.stage = Stage.Move;
        } else if (game.stage == Stage.Move) {
            game.cells[move] = game.cells[game.amazon];
            game.cells[game.amazon] = EMPTY;
            game.amazon = move;
            game.stage = Stage.Shoot;
        } else {
            bool isWhite = game.seat == Seat.A;
            game.cells[move] = ARROW;
            game.amazon = 0;
            game.stage = Stage.Choose;
            game.seat = isWhite ? Seat.B : Seat.A;
            if (_legalMoves(game).length == 0) outcome = isWhite ? Outcome.AWins : Outcome.BWins;
        }
        return (abi.encode(game), outcome);
    }

    function cellsOf(bytes memory state) public pure override returns (uint8[] memory cells) {
        Game memory game = abi.decode(state, (Game));
        cells = new uint8[](CELLS);
        for (uint256 cell = 0; cell < CELLS; ++cell) {
            cells[cell] = uint8(game.cells[cell]);
        }
    }

    function moveName(bytes memory, uint8 move) public pure override returns (string memory) {
        return string(abi.encodePacked(bytes("abcdefghij")[move % SIZE], Text.decimal(SIZE - move / SIZE)));
    }

    function statusText(bytes memory state) public pure override returns (string memory) {
        Game memory game = abi.decode(state, (Game));
        if (game.stage == Stage.Choose) return "";
        string memory action = game.stage == Stage.Move ? " moves." : " shoots.";
        return string.concat("The amazon on ", moveName(state, game.amazon), action);
    }

    function eventText(bytes memory state, uint8 move) public pure override returns (string memory) {
        Game memory game = abi.decode(state, (Game));
        string memory action = [" picks the amazon on ", " moves it to ", " shoots an arrow to "][uint8(game.stage)];
        return string.concat(game.seat == Seat.A ? "White" : "Black", action, moveName(state, move), ".");
    }

    function cellNames() public pure override returns (string[] memory names) {
        names = new string[](CELLS);
        for (uint8 cell = 0; cell < CELLS; ++cell) {
            names[cell] = moveName("", cell);
        }
    }

    function legend() public pure override returns (string[] memory symbols) {
        symbols = new string[](4);
        symbols[0] = ".";
        symbols[1] = "W";
        symbols[2] = "B";
        symbols[3] = "#";
    }

    function seatNames() public pure override returns (string memory a, string memory b) {
        return ("White", "Black");
    }

    function boardStyle() public pure override returns (Surface, Owner top, uint24 colourA, uint24 colourB) {
        return (Surface.Chequered, Owner.B, 0xffffff, 0x1d2127);
    }

    function pieceStyle(uint8 value) public pure override returns (Shape, Owner) {
        if (bytes1(value) == ARROW) return (Shape.Cross, Owner.Nobody);
        return (Shape.Queen, Defaults.owner(value));
    }

    /// @notice How many more cells White's amazons can reach than Black's.
    function evaluate(bytes memory state) public pure override returns (int256 whitesLead) {
        bytes memory cells = abi.decode(state, (Game)).cells;
        for (uint8 cell = 0; cell < CELLS; ++cell) {
            if (cells[cell] == WHITE) whitesLead += int256(_reach(cells, cell, SIZE).length);
            if (cells[cell] == BLACK) whitesLead -= int256(_reach(cells, cell, SIZE).length);
        }
    }

    function _legalMoves(Game memory game) private pure returns (uint8[] memory) {
        if (game.stage != Stage.Choose) return _reach(game.cells, game.amazon, SIZE);

        // An amazon that can move can always shoot, if only back to where it came from.
        bytes1 own = game.seat == Seat.A ? WHITE : BLACK;
        uint8[] memory movable = new uint8[](4);
        uint256 count = 0;
        for (uint8 cell = 0; cell < CELLS; ++cell) {
            if (game.cells[cell] == own && _reach(game.cells, cell, 1).length != 0) movable[count++] = cell;
        }
        return _firstOf(movable, count);
    }

    /// @dev The empty cells that a queen on `from` can reach, at most `distance` cells away.
    function _reach(bytes memory cells, uint8 from, uint256 distance) private pure returns (uint8[] memory) {
        uint8[] memory reached = new uint8[](MAX_REACH);
        uint256 count = 0;
        for (uint8 dy = 0; dy < 3; ++dy) {
            for (uint8 dx = 0; dx < 3; ++dx) {
                // With no direction, the first step meets the queen itself.
                uint8 cell = from;
                for (uint256 step = 0; step < distance; ++step) {
                    cell = _neighbour(cell, dx, dy);
                    if (cell == CELLS || cells[cell] != EMPTY) break;
                    reached[count++] = cell;
                }
            }
        }
        return _firstOf(reached, count);
    }

    /// @dev The next cell in a direction, or `CELLS` beyond the edge of the board. `dx` and `dy` are 0 to go back, 1 to
    /// stay and 2 to go forward.
    function _neighbour(uint8 cell, uint8 dx, uint8 dy) private pure returns (uint8) {
        uint8 column = cell % SIZE + dx;
        uint8 row = cell / SIZE + dy;
        if (column == 0 || column > SIZE || row == 0 || row > SIZE) return CELLS;
        return (row - 1) * SIZE + column - 1;
    }

    function _firstOf(uint8[] memory list, uint256 count) private pure returns (uint8[] memory first) {
        first = new uint8[](count);
        for (uint256 i = 0; i < count; ++i) {
            first[i] = list[i];
        }
    }

    function _contains(uint8[] memory list, uint8 wanted) private pure returns (bool) {
        for (uint256 i = 0; i < list.length; ++i) {
            if (list[i] == wanted) return true;
        }
        return false;
    }
}
