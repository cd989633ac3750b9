// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Moves} from "./Moves.sol";
import {Notation} from "./Notation.sol";
import {Move, PAWN, Position, Positions} from "./Position.sol";
import {Squares} from "./Squares.sol";

/// @title Moves in algebraic notation
library Algebraic {
    using Moves for Position;
    using Notation for Position;
    using Positions for Position;
    using Squares for uint256;

    /// @notice SAN first, and then the other ways in which people write a legal move. It plays the move, in place.
    function spellings(Position memory position, Move memory move) internal pure returns (string[] memory all) {
        string[5] memory forms;
        if (position.pawns & move.from != 0) forms = _ofPawn(move);
        else forms = _ofPiece(position, move);
        position.play(move);

        // Each form may leave out its mark of check, and a mate may be marked as a check.
        uint256 marks = !position.inCheck() ? 1 : position.at(0).from == 0 ? 3 : 2;
        uint256 count = 0;
        while (count < forms.length && bytes(forms[count]).length != 0) ++count;
        all = new string[](marks * count);
        for (uint256 i; i < all.length; ++i) {
            all[i] = string.concat(forms[i % count], ["#", "+", ""][3 - marks + (i / count)]);
        }
    }

    function _ofPawn(Move memory move) private pure returns (string[5] memory forms) {
        (string memory from, string memory to) = (Notation.squareName(move.from), Notation.squareName(move.to));
        bool takes = bytes(from)[0] != bytes(to)[0];
        string memory short = takes ? string.concat(_part(from, 0), "x", to) : to;
        string memory long = string.concat(from, takes ? "x" : "-", to);
        (forms[0], forms[1]) = (short, long);
        if (move.promotion == PAWN) return forms;

        string memory piece = Notation.letter(move.promotion + 1);
        (forms[0], forms[1]) = (string.concat(short, "=", piece), string.concat(long, "=", piece));
        (forms[2], forms[3]) = (string.concat(short, piece), string.concat(long, piece));
    }

    function _ofPiece(Position memory position, Move memory move) private pure returns (string[5] memory forms) {
        (string memory from, string memory to) = (Notation.squareName(move.from), Notation.squareName(move.to));
        if (position.kings & move.from != 0 && (move.to == move.from << 2 || move.to == move.from >> 2)) {
            (forms[0], forms[1]) = move.to > move.from ? ("O-O", "0-0") : ("O-O-O", "0-0-0");
            forms[2] = string.concat(from, "-", to);
            return forms;
        }
        string memory piece = Notation.letter(position.kindOn(move.from) + 1);
        bool takes = position.theirs & move.to != 0;
        string memory ending = takes ? string.concat("x", to) : to;
        (uint256 rank, uint256 file) = move.from.straights();
        uint256 rivals = position.rivalsOf(move);
        string memory byFile = rivals & file == 0 ? _part(from, 0) : rivals & rank == 0 ? _part(from, 1) : from;

        forms[0] = string.concat(piece, rivals == 0 ? "" : byFile, ending);
        forms[1] = string.concat(from, takes ? "x" : "-", to);
        forms[2] = string.concat(piece, forms[1]);
        // Some name the file although the other piece is pinned, and some leave out the mark of a capture.
        forms[3] = string.concat(piece, rivals == 0 ? byFile : from, ending);
        if (takes) forms[4] = string.concat(piece, rivals == 0 ? "" : byFile, to);
    }

    /// @dev The file of a square's name, or its rank.
    function _part(string memory square, uint256 place) private pure returns (string memory) {
        return string(bytes.concat(bytes(square)[place]));
    }
}
