// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Outcome} from "../GameInfo.sol";
import {Reason} from "./MatchView.sol";

/// @notice What a dealer keeps of a round, which lasts from one show to the next. Each record starts empty.
enum RoundRecord {
    // The deck messages so far, packed as the library `DeckRecords` says. It starts with A's running hash and B's.
    Deck,
    // The state at the round's start. It stays empty in the first round, which starts at `initialState`.
    Start,
    // One byte for each move or roll, and the eight bytes of the seal for each hidden move.
    Transcript,
    // Where the last call of `audit` stopped, in the `Auditor`'s own encoding.
    Progress
}

/// @title Hidden moves and a shared deck, with no third party
/// @notice A game with this interface also has every function and event of `IDealer`. It does not claim that interface,
/// because it has three more phases. Moves and cards are taken on trust during play. When both players have revealed
/// their hand links, an audit checks all that was sent since the last show, and the first fault loses the match.
///
/// An outcome, the turn limit, a resignation and an agreed draw all wait for a closing audit, unless nothing has been
/// sent since the last show. The player who ended the match reveals first. A timeout is final at once.
/// @dev Nobody but the project's own developers has reviewed this protocol. A cast keeps the low bits.
///  - `key(use, n)` is `keccak256(abi.encode(link, word, use, n))`, where `link` is the seat's next hand link.
///  - The seal of a seat's hidden move number `n` is that of `IDealer`, with `uint192(key(0, n))` for the link.
///  - A seat's permutation starts in order. For each `n` from 0, the entry `n` is swapped with the entry
///    `n + key(1, n) % (deckSize - n)`. The deck's card `k` is `permA[permB[k]]`.
///  - For card `k`, B sends the byte `permB[k]`. If the card is turned face up, A then sends the card.
///  - A card for B takes an oblivious transfer (Tzeng, 2002) on the curve BN254, whose generator is `G`. B sends
///    `R = x*G + permB[k]*C`. A sends `S = a*G` and, for each `j`, the byte `permA[j] ^ pad(a*(R - j*C), j)`. B opens its
///    entry with `x*S`. `x` and `a` are B's and A's `key(2, k)`, a point is sent as its two coordinates, and
///    `pad(P, j)` is `uint8(keccak256(abi.encode(P.x, P.y, j)))`. `C` is defined in the library `Deck`.
///  - For each card that a seat sends bytes for, its running hash becomes
///    `uint192(keccak256(abi.encodePacked(hash, place, bytes)))`.
interface IAuditedDealer {
    /// @notice A player made a hidden move. It counts in `totalTurns`.
    event MoveHidden(uint256 indexed id, address indexed player, uint64 sealedMove);
    /// @notice A player sent its part for some cards. `places` has each card's `Place` as one byte. `cards` is empty if A
    /// must still answer. Otherwise it has a byte for each card that left the deck, up to any that ended the match: the
    /// card if it was turned face up, or else zero. Each of those counts in `totalTurns`.
    event DeckMessage(uint256 indexed id, address indexed player, bytes places, bytes cards, bytes message);
    /// @notice The match will be settled like this, unless the closing audit finds a fault or a player runs out of time.
    event MatchEnding(uint256 indexed id, address indexed player, Outcome outcome, Reason reason);
    /// @notice The audit has made progress, and needs another call.
    event AuditPaused(uint256 indexed id);

    /// @notice The match has ended, and waits only for its audit.
    error AlreadyEnding(uint256 id);
    /// @notice The cards that are due take a message of `expected` bytes.
    error WrongMessageLength(uint256 expected);
    /// @notice A point in the message is not on the curve.
    error NotOnCurve();
    /// @notice An index or a card in the message is not below the deck's size, or has been sent before.
    error InvalidCard(uint8 card);
    /// @notice The rules asked for a card, and the deck has none left.
    error DeckExhausted();
    /// @notice The rules' deck has more than 64 cards.
    error DeckTooLarge(uint8 size);
    /// @notice The call was given too little gas to decide the audit.
    error TooLittleGas();
    /// @notice The constructor was given an address with no code for the `Auditor` or for `MatchLists`.
    error SharedCodeMissing(address place);

    /// @notice Makes one hidden move of the caller's, or several in a row, if the match is at `board` after `turn` moves.
    function hideMoves(uint256 id, uint64[] calldata sealedMoves, uint16 turn, uint192 board) external;

    /// @notice Sends the caller's bytes for each card that is due, one after another, under the same guard. The cards
    /// are those of the rules' `cardsDue`, for a limit of 16, the cards left or the turns left, whichever is least.
    function dealCards(uint256 id, bytes calldata message, uint16 turn, uint192 board) external;

    /// @notice Continues an audit that did not fit in the second `showHand`. Anyone may call it.
    function audit(uint256 id) external;

    /// @notice One record of the steps since the last show.
    function recordOf(uint256 id, RoundRecord record) external view returns (bytes memory);

    /// @notice How the match ends if the closing audit finds no fault. It is `Ongoing` and `None` until then.
    function endingOf(uint256 id) external view returns (Outcome outcome, Reason reason);

    /// @notice The shared contract without state that checks deck messages and audits rounds.
    function auditor() external view returns (address);
}
