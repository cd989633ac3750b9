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
    Show
}

/// @notice What a dealer holds for a match.
struct DealView {
    /// `Move` unless the match is active.
    Phase phase;
    /// The other player has done its half of this `Commit`, `Reveal` or `Show`.
    bool isSecond;
    /// A's and B's: the head of the chain, and later the last link that was revealed.
    uint192[2] rollLinks;
    uint192[2] handLinks;
    /// What the present hands are dealt from. Zero until the opening reveals.
    bytes32 word;
    /// Zero except in `Answer` and `Open`.
    uint64 seal;
}

/// @title Dice, sealed moves and hidden hands, from the two players' own secrets
/// @notice One player is always due, as `currentTurn`, and each step restarts the clock. So to withhold a step is to
/// lose on time. Each player commits the heads of two hash chains, and reveals them backwards, a link at a time.
/// @dev With `mix(a, b) = keccak256(abi.encode(a, b))`, where a cast keeps the low bits:
///  - before `link` comes `uint192(keccak256(abi.encode(link, id, seat)))`, and a chain needs 2,048 links;
///  - a roll is `legalMovesOf(board)[mix(linkA, linkB) % their count]`;
///  - the word is `mix(mix(linkA, linkB), 0)`, of the opening's roll links, and later of each show's hand links;
///  - a hand is `mix(its owner's next hand link, word)`;
///  - a seal is `nonce << 8 | move ^ uint8(mix(link, nonce))`, where `nonce` is `uint56(mix(link, move))` and `link` is
///    the sealer's next roll link.
interface IDealer {
    /// @notice A player fixed the two chains from which all its rolls and hands will come.
    event Committed(uint256 indexed id, address indexed player, uint192 rollHead, uint192 handHead);
    /// @notice A player gave its next roll link: alone, or just before the `MovePlayed` of an answer or an opening.
    event Revealed(uint256 indexed id, address indexed player, uint192 link);
    /// @notice Chance made a move, from the players' latest roll links. It counts in `totalTurns`.
    event Rolled(uint256 indexed id, uint8 move);
    /// @notice A player sealed its move.
    event Sealed(uint256 indexed id, address indexed player, uint64 sealedMove);
    /// @notice A player gave its next hand link.
    event HandRevealed(uint256 indexed id, address indexed player, uint192 link);
    /// @notice Both hands went to the rules.
    event HandsShown(uint256 indexed id, uint256 handA, uint256 handB);

    /// @notice The call does not apply in this phase. A draw is offered or accepted only in `Move` and `Seal`, and an
    /// offer lapses when the match enters any other phase.
    error WrongPhase(uint256 id, Phase phase);
    /// @notice The link is not the next of the caller's chain.
    error WrongLink(uint256 id, uint192 link);
    /// @notice The move is not the one that was sealed.
    error WrongSeal(uint256 id, uint8 move);

    /// @notice Fixes the caller's chains for a match.
    function commit(uint256 id, uint192 rollHead, uint192 handHead) external;

    /// @notice Gives the caller's next roll link. The second of a pair makes the roll.
    function reveal(uint256 id, uint192 link) external;

    /// @notice Fixes the caller's move unseen, if the match stands at `board` after `turn` moves. A seal of a move that
    /// is not legal cannot be opened.
    function seal(uint256 id, uint16 turn, uint192 board, uint64 sealedMove) external;

    /// @notice Makes the caller's move in the open, under the same guard, and gives its next roll link.
    function answerSeal(uint256 id, uint8 move, uint16 turn, uint192 board, uint192 link) external;

    /// @notice Makes the sealed move, and gives the caller's next roll link. If a roll follows, this link and the
    /// answer's make it.
    function open(uint256 id, uint8 move, uint192 link) external;

    /// @notice Gives the caller's next hand link. The second of a pair shows both hands, and deals new ones.
    function showHand(uint256 id, uint192 link) external;

    /// @notice The phase of a match, and what its players have committed to.
    function dealOf(uint256 id) external view returns (DealView memory);
}
