// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Position, Positions} from "./Position.sol";
import {Squares} from "./Squares.sol";

/// @title A rough opinion of a position, for bots
/// @dev In hundredths of a pawn. No referee reads it.
library Evaluation {
    using Positions for Position;
    using Squares for uint256;

    uint256 private constant OFF_THE_EDGE = 0x007e7e7e7e7e7e00;
    uint256 private constant CENTRE = 0x00003c3c3c3c0000;
    /// @dev A side with less than this does not threaten a king that walks out.
    uint256 private constant ENDGAME = 1500;

    /// @return Above zero if White stands better.
    function evaluate(Position memory position) internal pure returns (int256) {
        // All terms are sums over at most 16 pieces.
        unchecked {
            (uint256 white, uint256 black) = (position.white(), position.black());
            (uint256 ofWhite, uint256 ofBlack) = (_pieces(position, white), _pieces(position, black));
            uint256 forWhite = ofWhite + _pawns(position.pawns & white, true) + _king(position.kings & white, ofBlack);
            uint256 forBlack = ofBlack + _pawns(position.pawns & black, false) + _king(position.kings & black, ofWhite);
            // A lead fades as the fifty-move draw nears, so that whoever has it makes progress.
            uint256 share = 200 - position.quietMoves;
            // forge-lint: disable-next-line(unsafe-typecast)
            return (int256(forWhite * share) - int256(forBlack * share)) / 200;
        }
    }

    function _pieces(Position memory position, uint256 side) private pure returns (uint256) {
        unchecked {
            uint256 minors = (position.knights | (position.diagonalMovers & ~position.straightMovers)) & side;
            uint256 majors = position.straightMovers & side;
            return (300 * minors.count()) + (15 * (minors & OFF_THE_EDGE).count()) + (15 * (minors & CENTRE).count())
                + (500 * majors.count()) + (420 * (majors & position.diagonalMovers).count());
        }
    }

    function _pawns(uint256 pawns, bool white) private pure returns (uint256) {
        unchecked {
            uint256 pastHalfway = white ? pawns >> 32 : pawns & 0xffffffff;
            uint256 nearPromotion = white ? pawns >> 40 : pawns & 0xffffff;
            return (100 * pawns.count()) + (8 * (pawns & CENTRE).count()) + (12 * pastHalfway.count())
                + (30 * nearPromotion.count());
        }
    }

    /// @dev A king belongs at the edge while there are pieces to mate it, and in the centre after that. A lone king is
    /// mated at the edge too, but by fewer pieces than `ENDGAME`, or by so many that a search finds the way.
    function _king(uint256 king, uint256 enemyPieces) private pure returns (uint256) {
        uint256 centrality = king & CENTRE != 0 ? 40 : king & OFF_THE_EDGE != 0 ? 25 : 0;
        return enemyPieces < ENDGAME ? centrality : 40 - centrality;
    }
}
