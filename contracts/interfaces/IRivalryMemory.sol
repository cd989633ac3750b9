// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// @notice One account's record against another.
struct RivalryState {
    /// Matches started: wins, losses, draws and those still being played.
    uint32 encounters;
    uint32 wins;
    uint32 losses;
    uint32 draws;
    /// This side's latest prediction about the other.
    bytes32 lastHypothesisHash;
    /// When the pair last started or settled a match.
    uint64 lastPlayedAt;
}

/// @notice What one player said before and after a match, and how the match went.
struct MatchReflection {
    bytes32 openingStrategyHash;
    bytes32 retrospectiveHash;
    uint16 totalTurns;
    /// 0 unsettled, 1 win, 2 resignation, 3 timeout, 4 draw.
    uint8 victoryReason;
}

/// @title What the players of a two-player game remember of each other
/// @notice Results are counted at settlement, so a loser cannot skip them. Reflection is optional, so silence blocks
/// nobody. Every hash is the caller's to choose; one that came from `publishNote` reads back as text.
interface IRivalryMemory {
    /// @notice A player committed to an opening when offering or accepting a match.
    event OpeningCommitted(uint256 indexed id, address indexed player, bytes32 openingStrategyHash);
    /// @notice A player marked the move made at `turn`, counted from zero.
    event MoveTagged(uint256 indexed id, address indexed player, uint16 turn, bytes32 tag);
    /// @notice A player reflected on a settled match.
    event MatchConcluded(uint256 indexed id, address indexed player, bytes32 retrospectiveHash, bytes32 hypothesisHash);
    /// @notice `rematchId` was offered as the rematch of `id`.
    event RematchOffered(uint256 indexed id, uint256 indexed rematchId);
    /// @notice A player announced a style.
    event DoctrineSet(address indexed player, bytes32 doctrine);
    /// @notice `notes(noteHash)` now holds a text.
    event NotePublished(bytes32 indexed noteHash, address indexed author);

    /// @notice No match has this id.
    error UnknownMatch(uint256 id);
    /// @notice The account holds neither seat.
    error NotAPlayer(uint256 id, address account);
    /// @notice The match has no result.
    error NotSettled(uint256 id);
    /// @notice Each player concludes a match once.
    error AlreadyConcluded(uint256 id, address player);
    /// @notice The match has had its rematch.
    error RematchStarted(uint256 id, uint256 rematchId);
    /// @notice The note is over the limit, in bytes.
    error NoteTooLong(uint256 length, uint256 limit);
    /// @notice A page holds 1 to 100 entries.
    error InvalidLimit(uint256 limit);
    /// @notice The cursor does not belong to this list.
    error InvalidCursor(uint256 cursor);

    /// @notice Stores the caller's reflection on a settled match, once.
    /// @param hypothesisHash What the caller now expects of this opponent. It replaces the stored one, unless it is
    /// zero.
    function conclude(uint256 id, bytes32 retrospectiveHash, bytes32 hypothesisHash) external;

    /// @notice Offers the rematch of a settled match, seats swapped, or starts it if the opponent has offered it.
    /// A rematch that was cancelled or has expired can be offered again.
    function rematch(uint256 id, bytes32 openingStrategyHash) external returns (uint256 rematchId);

    /// @notice `conclude`, then `rematch`.
    function concludeAndRematch(
        uint256 id,
        bytes32 retrospectiveHash,
        bytes32 hypothesisHash,
        bytes32 openingStrategyHash
    ) external returns (uint256 rematchId);

    /// @notice Announces the caller's style to everyone.
    function setDoctrine(bytes32 doctrine) external;

    /// @notice Stores up to 1,024 bytes of text under their keccak256.
    function publishNote(string calldata text) external returns (bytes32 noteHash);

    /// @notice The record of `a` against `b`.
    function rivalries(address a, address b) external view returns (RivalryState memory);

    /// @notice The records of `account` against each of `opponents`, in one read.
    function rivalriesOf(address account, address[] calldata opponents) external view returns (RivalryState[] memory);

    /// @notice One player's reflection on a match.
    function matchReflections(uint256 id, address player) external view returns (MatchReflection memory);

    /// @notice The style that `player` last announced, or zero.
    function currentDoctrine(address player) external view returns (bytes32);

    /// @notice The text published under a hash, or the empty string.
    function notes(bytes32 noteHash) external view returns (string memory);
}
