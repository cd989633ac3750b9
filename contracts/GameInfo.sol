// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// @notice The outcome of a move: whether the match has ended, and who has won.
enum Outcome {
    Ongoing,
    AWins,
    BWins,
    Draw
}

/// @notice A side of the board. A moves first.
enum Seat {
    A,
    B
}

/// @notice What happens next in a position.
enum Step {
    // The seat to move makes an ordinary move.
    Move,
    // Chance makes one of the legal moves, each equally likely.
    Roll,
    // This move and the other seat's next are chosen at once, and then applied in order.
    Both,
    // Both hands go to `applyShow`, and new ones are dealt.
    Show,
    // The seat to move chooses a move that nobody else sees. Only `StateRules` has this step and the next two.
    Hide,
    // The deck's next card goes face down to the seat to move.
    Deal,
    // The deck's next card is turned face up, and played as a move.
    Flip
}

/// @notice What a board's cells look like. `Usual` leaves it to the legend. `Lines` has pieces on the crossings, as in Go.
/// `Hexagons` sets each row half a cell to the right of the last. `Points` shades cells by the number in their name.
enum Surface {
    Usual,
    Plain,
    Chequered,
    Lines,
    Hexagons,
    Points
}

/// @notice How a cell's value is drawn. `Usual` infers the shape from the legend. `Disc` shows the value's symbol on a
/// disc, and `Sign` shows the symbol alone. `Count` and `Die` show the number in the symbol. `Crowned` is a draughts
/// king. `Card` is a playing card whose symbol is its rank and suit, such as "As" or "Th", and `CardBack` is a card that
/// lies face down. `Block` fills its cell, as part of a ship does. `Dot` and `Burst` mark a miss and a hit.
enum Shape {
    Usual,
    Disc,
    Sign,
    Count,
    Die,
    Cross,
    Ring,
    Stone,
    Crowned,
    Pawn,
    Knight,
    Bishop,
    Rook,
    Queen,
    King,
    Card,
    CardBack,
    Block,
    Dot,
    Burst
}

/// @notice The seat that owns a piece or a side of the board.
enum Owner {
    Nobody,
    A,
    B
}

/// @notice A named rectangle of the grid, such as a fleet, a player's cards or the table.
struct Area {
    string name;
    /// Whose it is. A page draws the visitor's own areas nearest to the visitor.
    Owner owner;
    /// Its top left cell, counting from 0.
    uint8 column;
    uint8 row;
    /// Its size.
    uint8 columns;
    uint8 rows;
}

/// @notice A number that is shown beside the board, such as a pot, a stack of chips or a score.
struct Counter {
    string name;
    /// The player beside whom it is shown.
    Owner owner;
    int256 value;
}

/// @title What a game says about itself, whatever its position
/// @notice `Rules` and `StateRules` both inherit this contract. A game must implement `about` and `boardShape`.
abstract contract GameInfo {
    /// @notice The game's name, and one sentence on what it is.
    function about() public pure virtual returns (string memory name, string memory purpose);

    /// @notice The size of the grid that `cellsOf` fills.
    function boardShape() public pure virtual returns (uint8 columns, uint8 rows);

    /// @notice Optional: the rules and the move notation, enough for a stranger to play.
    function howToPlay() public pure virtual returns (string memory) {
        return "";
    }

    /// @notice Optional: the symbol of each cell value. 0 is empty, odd values are A's and even ones B's.
    function legend() public pure virtual returns (string[] memory) {
        return Defaults.legend();
    }

    /// @notice Optional: what the names of moves call each cell, in the order of `cellsOf`, with "" for a cell that has
    /// no name. Boards are drawn with these as coordinates. No referee reads them.
    function cellNames() public pure virtual returns (string[] memory) {
        return new string[](0);
    }

    /// @notice Optional: what people call A and B, such as "White" and "Black". Without names, the seats are called by
    /// their symbols if `legend` has one piece for each, and otherwise A and B. No referee reads them.
    function seatNames() public pure virtual returns (string memory a, string memory b) {
        return ("", "");
    }

    /// @notice Optional: how the board is drawn. No referee reads it.
    /// @return surface What its cells look like.
    /// @return top The seat that sits at the top, for which the board is turned round.
    /// @return colourA A's colour, such as `0xcc3322`.
    /// @return colourB B's colour. If both colours are equal, the default colours are used.
    function boardStyle() public pure virtual returns (Surface surface, Owner top, uint24 colourA, uint24 colourB) {
        return (Surface.Usual, Owner.Nobody, 0, 0);
    }

    /// @notice Optional: the parts into which the grid is divided. Each is drawn by itself, and a cell outside all of them
    /// is not drawn. Without areas, the grid is one board. No referee reads them.
    function boardAreas() public pure virtual returns (Area[] memory) {
        return new Area[](0);
    }

    /// @notice Optional: how a cell value other than 0 is drawn, and whose it is. No referee reads it.
    function pieceStyle(uint8) public pure virtual returns (Shape shape, Owner owner) {
        return (Shape.Usual, Owner.Nobody);
    }
}

/// @title The default results of a game's optional functions
library Defaults {
    /// @notice An empty cell, A's and B's.
    function legend() internal pure returns (string[] memory symbols) {
        symbols = new string[](3);
        (symbols[0], symbols[1], symbols[2]) = (".", "X", "O");
    }

    /// @notice A for an odd cell value, and B for an even one.
    function owner(uint8 value) internal pure returns (Owner) {
        return value % 2 == 1 ? Owner.A : Owner.B;
    }

    /// @notice The move's number, in decimal.
    function moveName(uint8 move) internal pure returns (string memory) {
        bytes memory digits = new bytes(move < 10 ? 1 : move < 100 ? 2 : 3);
        for (uint256 i = digits.length; i != 0; move /= 10) {
            digits[--i] = bytes1(0x30 + (move % 10));
        }
        return string(digits);
    }
}
