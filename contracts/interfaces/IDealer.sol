// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// @notice What the player who is due must send.
enum Phase {
    // `submitMoveAt`, or any other call that moves. None of them works in another phase.
    Move,
    // `commit`: A, then B. An opening `Reveal` by B, then A, follows.
    Commit,
    // `reveal`: whoever acted last, then the other.
    Reveal,
    // `seal`: the seat whose move the rules apply second.
    Seal,
    // `answerSeal`: the other seat.
    Answer,
    // `open`: the seat that sealed.
    Open,
    // `showHand`: whoever acted last, then the other.
    Show,
    // `hideMoves`. Only an `IAuditedDealer` has this phase and the next two.
    Hide,
    // `dealCards`: B, and then A unless every card goes to A.
    Deal,
    // `audit`, by anyone. No clock runs.
    Audit
}

/// @notice What a dealer holds for a match.
struct DealView {
    /// `Move` unless the match is active.
    Phase phase;
    /// The other player has done its half of this `Commit`, `Reveal`, `Show` or `Deal`.
    bool isSecond;
    /// A's and B's: the head of the chain, and later the last link that was revealed.
    uint192[2] rollLinks;
    uint192[2] handLinks;
    /// The public randomness from which the current hands are derived. Zero until the opening reveals.
    bytes32 word;
    /// Zero except in `Answer` and `Open`.
    uint64 seal;
}

/// @title Dice, sealed moves and hidden hands, from the two players' own secrets
/// @notice Randomness and secrecy come from a commit-reveal protocol. Each player commits to the heads of two hash
/// chains, and reveals the chains backwards, one *link* (one preimage) at a time. One player must always act, as
/// `currentTurn` shows, and each step restarts the clock. A player who withholds a step therefore loses on time.
/// @dev With `mix(a, b) = keccak256(abi.encode(a, b))`, where a cast keeps the low bits:
///  - before `link` comes `uint192(keccak256(abi.encode(link, id, seat)))`, and a chain needs 2,048 links;
///  - a roll is `legalMovesOf(board)[mix(linkA, linkB) % their count]`;
///  - the word is `mix(mix(linkA, linkB), 0)`, of the opening's roll links, and later of each show's hand links;
///  - a hand is `mix(its owner's next hand link, word)`;
///  - a seal is `nonce << 8 | move ^ uint8(mix(link, nonce))`, where `nonce` is `uint56(mix(link, move))` and `link` is
///    the sealer's next roll link.
interface IDealer {
    /// @notice A player committed to the two hash chains from which all its rolls and hands are derived.
    event Committed(uint256 indexed id, address indexed player, uint192 rollHead, uint192 handHead);
    /// @notice A player revealed its next roll link, either alone or just before the `MovePlayed` of an answer or an
    /// opening.
    event Revealed(uint256 indexed id, address indexed player, uint192 link);
    /// @notice Chance made a move, from the players' latest roll links. It counts in `totalTurns`.
    event Rolled(uint256 indexed id, uint8 move);
    /// @notice A player sealed its move.
    event Sealed(uint256 indexed id, address indexed player, uint64 sealedMove);
    /// @notice A player revealed its next hand link.
    event HandRevealed(uint256 indexed id, address indexed player, uint192 link);
    /// @notice Both hands were shown, and passed to the rules' `applyShow`.
    event HandsShown(uint256 indexed id, uint256 handA, uint256 handB);

    /// @notice The call does not apply in this phase. A draw can be offered or accepted only in `Move`, `Seal` and
    /// `Hide`, and an offer expires when the match enters any other phase.
    error WrongPhase(uint256 id, Phase phase);
    /// @notice The link is not the next of the caller's chain.
    error WrongLink(uint256 id, uint192 link);
    /// @notice The move is not the one that was sealed.
    error WrongSeal(uint256 id, uint8 move);

    /// @notice Commits the caller to the heads of its two hash chains for a match.
    function commit(uint256 id, uint192 rollHead, uint192 handHead) external;

    /// @notice Reveals the caller's next roll link. The second player's reveal makes the roll.
    function reveal(uint256 id, uint192 link) external;

    /// @notice Commits the caller to an encrypted move, if the match is at `board` after `turn` moves. The seal of an
    /// illegal move cannot be opened.
    function seal(uint256 id, uint16 turn, uint192 board, uint64 sealedMove) external;

    /// @notice Makes the caller's move publicly, under the same guard as `seal`, and reveals the caller's next roll
    /// link.
    function answerSeal(uint256 id, uint8 move, uint16 turn, uint192 board, uint192 link) external;

    /// @notice Makes the sealed move, and reveals the caller's next roll link. If a roll follows, it is derived from
    /// this link and the answer's.
    function open(uint256 id, uint8 move, uint192 link) external;

    /// @notice Reveals the caller's next hand link. The second player's call shows both hands, and deals new ones.
    function showHand(uint256 id, uint192 link) external;

    /// @notice The phase of a match, and what its players have committed to.
    function dealOf(uint256 id) external view returns (DealView memory);
}
