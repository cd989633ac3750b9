// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {BISHOP, KNIGHT, Move, PAWN, Position, QUEEN, ROOK} from "./Position.sol";
import {Squares} from "./Squares.sol";

/// @title The legal moves, in a fixed order
/// @notice Pieces go from a1 to h8, with the king last. Each one's targets go from a1 to h8, and promotions as queen,
/// rook, bishop and knight.
/// @dev No move is tried out: checks and pins narrow each piece's targets. No list is built, and a walk stops at the
/// move that it wants.
library Moves {
    using Squares for uint256;

    /// @notice The move at a place in the order. Past the last, its `from` is empty.
    function at(Position memory position, uint256 place) internal pure returns (Move memory move) {
        (move,) = _walk(position, place);
    }

    function count(Position memory position) internal pure returns (uint256 moves) {
        (, moves) = _walk(position, type(uint256).max);
    }

    function inCheck(Position memory position) internal pure returns (bool) {
        return _isAttacked(position, position.kings & position.ours, position.ours | position.theirs);
    }

    /// @notice The pawns that can take en passant without leaving their king in check.
    function enPassantTakers(Position memory position) internal pure returns (uint256 takers) {
        uint256 victim = position.enPassant.ahead(!position.whiteToMove);
        uint256 neighbours = victim.beside() & position.pawns & position.ours;
        for (; neighbours != 0; neighbours = neighbours.withoutFirst()) {
            // Two pawns leave a rank at once, which no pin foresees.
            uint256 pawn = neighbours.first();
            uint256 occupied = (position.ours | position.theirs) ^ (pawn | victim | position.enPassant);
            if (!_isAttacked(position, position.kings & position.ours, occupied)) takers |= pawn;
        }
    }

    /// @notice The other pieces of the same kind that could make a move to the same square. It is not for pawns.
    function rivalsOf(Position memory position, Move memory move) internal pure returns (uint256 rivals) {
        uint256 occupied = position.ours | position.theirs;
        uint256 alike = position.ours & ~(move.from | position.pawns | position.kings);
        alike &= position.diagonalMovers & move.from != 0 ? position.diagonalMovers : ~position.diagonalMovers;
        alike &= position.straightMovers & move.from != 0 ? position.straightMovers : ~position.straightMovers;
        uint256 king = position.kings & position.ours;
        if (alike == 0 || move.from == king) return 0;

        (uint256 defences, uint256 pinned) = _threats(position, king, occupied);
        for (; alike != 0; alike = alike.withoutFirst()) {
            uint256 targets = _targets(position, alike.first(), defences);
            if (alike.first() & pinned != 0) targets &= king.lineThrough(alike.first());
            if (targets & move.to != 0) rivals |= alike.first();
        }
    }

    /// @return move The move at `wanted`, if there is one.
    /// @return passed Otherwise, the number of moves.
    function _walk(Position memory position, uint256 wanted) private pure returns (Move memory move, uint256 passed) {
        uint256 king = position.kings & position.ours;
        (uint256 defences, uint256 pinned) = _threats(position, king, position.ours | position.theirs);
        uint256 waiting = position.ours ^ king;
        uint256 from;
        unchecked {
            do {
                uint256 targets;
                if (waiting == 0) {
                    from = king;
                    targets = _kingTargets(position, king, defences == Squares.ALL);
                } else {
                    from = waiting.first();
                    waiting ^= from;
                    targets = _targets(position, from, defences);
                    if (from & pinned != 0) targets &= king.lineThrough(from);
                }

                if (targets == 0) continue;
                bool promotes = from & position.pawns != 0 && targets & Squares.END_RANKS != 0;
                uint256 moves = promotes ? 4 * targets.count() : targets.count();
                if (wanted - passed < moves) return (_pick(from, targets, promotes, wanted - passed), passed);
                passed += moves;
            } while (from != king);
        }
    }

    /// @dev The move at a place among one piece's.
    function _pick(uint256 from, uint256 targets, bool promotes, uint256 place) private pure returns (Move memory) {
        uint256 promotion = PAWN;
        unchecked {
            if (promotes) (promotion, place) = ([QUEEN, ROOK, BISHOP, KNIGHT][place % 4], place / 4);
            for (; place != 0; --place) {
                targets = targets.withoutFirst();
            }
        }
        return Move({from: from, to: targets.first(), promotion: promotion});
    }

    /// @dev Where a piece other than the king can go, if it is not pinned.
    function _targets(Position memory position, uint256 from, uint256 defences) private pure returns (uint256 targets) {
        uint256 occupied = position.ours | position.theirs;
        if (from & position.pawns != 0) {
            bool white = position.whiteToMove;
            uint256 step = from.ahead(white);
            targets = step & ~occupied;
            targets |= (white ? (targets & Squares.RANK_3) << 8 : (targets & Squares.RANK_6) >> 8) & ~occupied;
            targets = (targets | (step.beside() & position.theirs)) & defences;
            if (position.enPassant != 0 && enPassantTakers(position) & from != 0) targets |= position.enPassant;
            return targets;
        }
        if (from & position.knights != 0) targets = from.knightLeaps();
        if (from & position.diagonalMovers != 0) targets = from.bishopRays(occupied);
        if (from & position.straightMovers != 0) targets |= from.rookRays(occupied);
        return targets & ~position.ours & defences;
    }

    function _kingTargets(Position memory position, uint256 king, bool safe) private pure returns (uint256 targets) {
        // The king does not shelter the squares behind it.
        uint256 occupied = (position.ours | position.theirs) ^ king;
        for (uint256 steps = king.kingSteps() & ~position.ours; steps != 0; steps = steps.withoutFirst()) {
            if (!_isAttacked(position, steps.first(), occupied)) targets |= steps.first();
        }
        if (!safe) return targets;

        for (uint256 rooks = position.castlers & position.ours; rooks != 0; rooks = rooks.withoutFirst()) {
            uint256 rook = rooks.first();
            (uint256 crossed, uint256 landing) = rook > king ? (king << 1, king << 2) : (king >> 1, king >> 2);
            bool clear = targets & crossed != 0 && king.between(rook) & occupied == 0;
            if (clear && !_isAttacked(position, landing, occupied)) targets |= landing;
        }
    }

    function _isAttacked(Position memory position, uint256 square, uint256 occupied) private pure returns (bool) {
        (uint256 defences,) = _threats(position, square, occupied);
        return defences != Squares.ALL || square.kingSteps() & position.kings & position.theirs != 0;
    }

    /// @dev What their pieces, but for the king, would do to our king on `square`. Those not on `occupied` are gone.
    /// @return defences Where a piece would take or block every attacker: all squares if there is none.
    /// @return pinned The pieces that stand alone between the square and an attacker.
    function _threats(Position memory position, uint256 square, uint256 occupied)
        private
        pure
        returns (uint256 defences, uint256 pinned)
    {
        uint256 enemies = position.theirs & occupied & ~square;
        uint256 adjacent =
            (square.knightLeaps() & position.knights) | (square.ahead(position.whiteToMove).beside() & position.pawns);
        adjacent &= enemies;
        if (adjacent == 0) defences = Squares.ALL;
        else if (adjacent.withoutFirst() == 0) defences = adjacent;

        for (uint256 aligned = _aligned(position, square) & enemies; aligned != 0; aligned = aligned.withoutFirst()) {
            uint256 path = square.between(aligned.first());
            uint256 blockers = path & occupied;
            if (blockers == 0) defences &= path | aligned.first();
            else if (blockers.withoutFirst() == 0) pinned |= blockers;
        }
    }

    /// @dev The bishops, rooks and queens that would attack a square on an empty board.
    function _aligned(Position memory position, uint256 square) private pure returns (uint256) {
        (uint256 rank, uint256 file) = square.straights();
        (uint256 rising, uint256 falling) = square.diagonals();
        return ((rank | file) & position.straightMovers) | ((rising | falling) & position.diagonalMovers);
    }
}
