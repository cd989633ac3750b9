// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// @notice Where a match stands. An offer is a match that is still `Open`.
enum Status {
    Open,
    Active,
    Settled,
    Cancelled
}

/// @notice Why a match was settled.
enum Reason {
    None,
    Win,
    Resignation,
    Timeout,
    Draw,
    Cheating
}

/// @notice Everything about one match, in one read.
struct MatchView {
    uint256 matchId;
    address playerA;
    /// Zero in an offer to anyone.
    address playerB;
    /// Zero unless the match is active.
    address currentTurn;
    /// The last second for the next move, or for accepting an offer. Zero once the match has ended.
    /// No clock runs during an audit, and the deadline is then `type(uint64).max`.
    uint256 deadline;
    Status status;
    /// The game's packed position or, in a game with `StateRules`, the hash of its state.
    uint192 board;
    /// Who made the offer: A, or either player of a rematch.
    address creator;
    /// Zero unless somebody won.
    address winner;
    Reason reason;
    uint16 totalTurns;
    /// The deadline has passed and nobody has acted on it.
    bool expired;
    bool concludedA;
    bool concludedB;
    /// The match that this one is the rematch of, or zero.
    uint256 rematchOf;
    /// The latest rematch offered for this match, or zero.
    uint256 rematchId;
    /// Row by row from the top, as indexes into `legend`: 0 is empty, odd values are A's and even ones B's. The array
    /// is empty if the rules were not called, or if their call failed in a list.
    uint8[] cells;
    /// Empty whenever `cells` would be, and also if no move would succeed now.
    uint8[] legalMoves;
}
