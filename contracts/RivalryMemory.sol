// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {IRivalryMemory, MatchReflection, RivalryState} from "./interfaces/IRivalryMemory.sol";

/// @title Records, reflections and rematches for any two-player game
/// @notice Inherit this contract to give a game everything in `IRivalryMemory`. The game keeps its own rules and its
/// own record of each match, and numbers its matches from 1. It tells this contract about three moments:
///
/// - When a match is offered, it calls `_seat`.
/// - When the offer is accepted, it calls `_recordStart`.
/// - When the match ends, in any way, it calls `_recordResult` exactly once.
///
/// It also implements the four hooks at the end of this file, which `rematch`, `conclude` and `matchReflections` call.
/// The game's own functions for offering and accepting usually call `_makeOffer` and `_acceptOffer` too.
///
/// `turngrid new --template memory` writes a whole example, and `turngrid test` checks a game's hooks.
/// @dev This contract is inherited, not shared. A shared deployment would let one rogue game forge records. It would
/// also either block settlement when it reverts, or lose results under `try`.
abstract contract RivalryMemory is IRivalryMemory {
    /// @notice The stages of a match that this contract distinguishes.
    enum Stage {
        /// The offer was cancelled or has expired. A rematch in this stage can be offered again.
        Void,
        /// The offer is waiting for an answer.
        Offered,
        /// The match has started, and has no result yet.
        Playing,
        /// The result is recorded, so the players may conclude the match and ask for a rematch.
        Settled
    }

    /// @dev The `earlier` fields form three linked lists of matches (A's, B's and the pair's), in the two slots that
    /// the players' addresses need anyway.
    struct Pairing {
        address playerA;
        uint48 earlierOfA;
        uint48 earlierOfPair;
        address playerB;
        uint48 earlierOfB;
        uint40 startedAt;
        /// Bit 0 is set once A has concluded, and bit 1 once B has.
        uint8 concluded;
        uint48 rematchOf;
        uint48 rematchId;
    }

    /// @dev One slot for both sides. "Low" is the player with the lower address.
    struct Record {
        uint32 encounters;
        uint32 lowWins;
        uint32 highWins;
        uint32 draws;
        uint64 lastPlayedAt;
        uint48 latestMatch;
    }

    struct Thoughts {
        bytes32 opening;
        bytes32 retrospective;
    }

    uint256 private constant MAX_NOTE_BYTES = 1024;
    uint256 private constant MAX_PAGE = 100;

    mapping(uint256 id => Pairing) private _pairings;
    mapping(address low => mapping(address high => Record)) private _records;
    mapping(address player => uint256 id) private _latestMatch;
    mapping(address player => mapping(address rival => bytes32)) private _hypotheses;
    mapping(uint256 id => mapping(address player => Thoughts)) private _thoughts;

    /// @inheritdoc IRivalryMemory
    mapping(address player => bytes32) public currentDoctrine;
    /// @inheritdoc IRivalryMemory
    mapping(bytes32 noteHash => string) public notes;

    /// @inheritdoc IRivalryMemory
    function conclude(uint256 id, bytes32 retrospectiveHash, bytes32 hypothesisHash) public {
        address opponent = _opponentInSettled(id);
        Pairing storage pairing = _pairings[id];
        bool isA = msg.sender == pairing.playerA;
        if (_hasConcluded(pairing, isA)) revert AlreadyConcluded(id, msg.sender);

        pairing.concluded |= isA ? 1 : 2;
        _thoughts[id][msg.sender].retrospective = retrospectiveHash;
        if (hypothesisHash != 0) _hypotheses[msg.sender][opponent] = hypothesisHash;

        emit MatchConcluded(id, msg.sender, retrospectiveHash, hypothesisHash);
    }

    /// @inheritdoc IRivalryMemory
    function rematch(uint256 id, bytes32 openingStrategyHash) public returns (uint256 rematchId) {
        _opponentInSettled(id);
        Pairing storage pairing = _pairings[id];
        rematchId = pairing.rematchId;
        Stage stage = rematchId == 0 ? Stage.Void : _stageOf(rematchId);
        if (stage > Stage.Offered) revert RematchStarted(id, rematchId);

        if (stage == Stage.Offered) {
            _acceptOffer(rematchId);
        } else {
            rematchId = _makeOffer(pairing.playerB, pairing.playerA);
            pairing.rematchId = _link(rematchId);
            _pairings[rematchId].rematchOf = _link(id);
            emit RematchOffered(id, rematchId);
        }
        _commitOpening(rematchId, openingStrategyHash);
    }

    /// @inheritdoc IRivalryMemory
    function concludeAndRematch(
        uint256 id,
        bytes32 retrospectiveHash,
        bytes32 hypothesisHash,
        bytes32 openingStrategyHash
    ) external returns (uint256 rematchId) {
        conclude(id, retrospectiveHash, hypothesisHash);
        return rematch(id, openingStrategyHash);
    }

    /// @inheritdoc IRivalryMemory
    function setDoctrine(bytes32 doctrine) external {
        currentDoctrine[msg.sender] = doctrine;
        emit DoctrineSet(msg.sender, doctrine);
    }

    /// @inheritdoc IRivalryMemory
    function publishNote(string calldata text) external returns (bytes32 noteHash) {
        if (bytes(text).length > MAX_NOTE_BYTES) revert NoteTooLong(bytes(text).length, MAX_NOTE_BYTES);
        noteHash = keccak256(bytes(text));
        notes[noteHash] = text;
        emit NotePublished(noteHash, msg.sender);
    }

    /// @inheritdoc IRivalryMemory
    function rivalries(address a, address b) public view returns (RivalryState memory state) {
        Record storage record = _recordOf(a, b);
        state.encounters = record.encounters;
        (state.wins, state.losses) = (record.lowWins, record.highWins);
        if (a > b) (state.wins, state.losses) = (state.losses, state.wins);
        state.draws = record.draws;
        state.lastHypothesisHash = _hypotheses[a][b];
        state.lastPlayedAt = record.lastPlayedAt;
    }

    /// @inheritdoc IRivalryMemory
    function rivalriesOf(address account, address[] calldata opponents)
        external
        view
        virtual
        returns (RivalryState[] memory states)
    {
        states = new RivalryState[](opponents.length);
        for (uint256 i; i < states.length; ++i) {
            states[i] = rivalries(account, opponents[i]);
        }
    }

    /// @inheritdoc IRivalryMemory
    function matchReflections(uint256 id, address player) external view returns (MatchReflection memory reflection) {
        (reflection.totalTurns, reflection.victoryReason) = _resultOf(id);
        Thoughts storage thoughts = _thoughts[id][player];
        reflection.openingStrategyHash = thoughts.opening;
        reflection.retrospectiveHash = thoughts.retrospective;
    }

    /// @notice Seats the players of a new offer. Call it from `_makeOffer`.
    /// @param id A new id, from 1 to 2^48 - 1. Zero means "no match" in the lists and in `rematch`.
    /// @param playerB Another account than `playerA`, or zero while anyone may accept.
    function _seat(uint256 id, address playerA, address playerB) internal {
        Pairing storage pairing = _pairings[id];
        pairing.playerA = playerA;
        pairing.playerB = playerB;
    }

    /// @notice Counts an encounter between the two players, and adds the match to their histories. Call it once for
    /// each match, from `_acceptOffer`.
    /// @param playerB The player in seat B: `_pairingOf(id).playerB`, or the caller if anyone could accept. Do not
    /// always pass the caller, because the player who accepts a rematch may have seat A.
    function _recordStart(uint256 id, address playerB) internal {
        Pairing storage pairing = _pairings[id];
        address playerA = pairing.playerA;
        Record storage record = _recordOf(playerA, playerB);

        // Read first, so that the optimizer can join the writes to each slot.
        (uint48 latestOfA, uint48 latestOfB) = (_replaceLatest(playerA, id), _replaceLatest(playerB, id));
        (uint32 encounters, uint48 latestOfPair) = (record.encounters + 1, record.latestMatch);
        pairing.earlierOfA = latestOfA;
        pairing.earlierOfPair = latestOfPair;
        pairing.playerB = playerB;
        pairing.earlierOfB = latestOfB;
        pairing.startedAt = uint40(block.timestamp);
        record.encounters = encounters;
        record.lastPlayedAt = uint64(block.timestamp);
        record.latestMatch = _link(id);
    }

    /// @notice Counts the result of a started match. Call it wherever a match becomes `Settled`: after a win, a draw, a
    /// resignation or a timeout.
    /// @dev Every call counts, so the game must refuse to end a match that is not `Playing`.
    /// @param winner One of the two players, or zero for a draw.
    function _recordResult(uint256 id, address winner) internal {
        Pairing storage pairing = _pairings[id];
        Record storage record = _recordOf(pairing.playerA, pairing.playerB);
        // No count can pass `encounters`, which is checked.
        unchecked {
            if (winner == address(0)) ++record.draws;
            else if (winner < _opponentOf(id, winner)) ++record.lowWins;
            else ++record.highWins;
        }
        record.lastPlayedAt = uint64(block.timestamp);
    }

    /// @notice Stores the caller's opening for a match, unless it is zero. It is optional: call it where a player
    /// offers or accepts a match, but not from the hooks, because `rematch` calls it itself.
    function _commitOpening(uint256 id, bytes32 openingStrategyHash) internal {
        if (openingStrategyHash == 0) return;
        _thoughts[id][msg.sender].opening = openingStrategyHash;
        emit OpeningCommitted(id, msg.sender, openingStrategyHash);
    }

    /// @notice Logs the caller's tag for a move, unless it is zero. It is optional.
    /// @param turn The number of moves that the match had before this move.
    function _tagMove(uint256 id, uint16 turn, bytes32 tag) internal {
        if (tag != 0) emit MoveTagged(id, msg.sender, turn, tag);
    }

    /// @notice The seats of a match, as `playerA` and `playerB`, and its links to other matches. Do not write to it.
    function _pairingOf(uint256 id) internal view returns (Pairing storage) {
        return _pairings[id];
    }

    /// @notice Returns the opponent of `player`. Reverts for anyone who is not a player of the match.
    function _opponentOf(uint256 id, address player) internal view returns (address) {
        Pairing storage pairing = _pairings[id];
        if (player == pairing.playerA) return pairing.playerB;
        if (player == pairing.playerB) return pairing.playerA;
        revert NotAPlayer(id, player);
    }

    /// @notice Whether A, or else B, has concluded the match.
    function _hasConcluded(Pairing storage pairing, bool isA) internal view returns (bool) {
        return pairing.concluded & (isA ? 1 : 2) != 0;
    }

    /// @notice A page of the matches that `player` has started, latest first, padded with zeros to `limit`.
    /// @param pairOnly Whether to list only those against `rival`.
    /// @param cursor Zero for the first page, and then the `next` of the page before.
    /// @return ids The matches' ids.
    /// @return next The cursor of the next page, or zero after the last page.
    // slither-disable-next-line dead-code
    function _historyPage(address player, bool pairOnly, address rival, uint256 cursor, uint256 limit)
        internal
        view
        returns (uint256[] memory ids, uint256 next)
    {
        ids = _emptyPage(limit);
        next = cursor;
        if (cursor == 0) {
            next = _earlierMatch(player, pairOnly, rival, 0);
        } else {
            (address mine, address other) = (_pairings[cursor].playerA, _pairings[cursor].playerB);
            if (player != mine) (mine, other) = (other, mine);
            if (_stageOf(cursor) <= Stage.Offered || player != mine || (pairOnly && other != rival)) {
                revert InvalidCursor(cursor);
            }
        }
        for (uint256 i; i < limit && next != 0; ++i) {
            ids[i] = next;
            next = _earlierMatch(player, pairOnly, rival, next);
        }
    }

    /// @notice The match that `player` started before `id`, or its latest match if `id` is zero. It returns zero if
    /// there is none.
    /// @param pairOnly Whether to count only the matches against `rival`.
    function _earlierMatch(address player, bool pairOnly, address rival, uint256 id) internal view returns (uint256) {
        if (id == 0) return pairOnly ? _recordOf(player, rival).latestMatch : _latestMatch[player];
        Pairing storage pairing = _pairings[id];
        if (pairOnly) return pairing.earlierOfPair;
        return player == pairing.playerA ? pairing.earlierOfA : pairing.earlierOfB;
    }

    /// @notice Allocates a page of ids. Reverts unless `limit` is 1 to 100.
    // slither-disable-next-line dead-code
    function _emptyPage(uint256 limit) internal pure returns (uint256[] memory) {
        if (limit == 0 || limit > MAX_PAGE) revert InvalidLimit(limit);
        return new uint256[](limit);
    }

    /// @notice Narrows an id to the 48 bits in which it is stored.
    function _link(uint256 id) internal pure returns (uint48) {
        // Ids count transactions, so they never reach 2^48.
        // forge-lint: disable-next-line(unsafe-typecast)
        return uint48(id);
    }

    function _replaceLatest(address player, uint256 id) private returns (uint48 earlier) {
        earlier = _link(_latestMatch[player]);
        _latestMatch[player] = id;
    }

    /// @dev Reverts unless the match is settled, and the caller played in it.
    function _opponentInSettled(uint256 id) private view returns (address) {
        if (_stageOf(id) != Stage.Settled) revert NotSettled(id);
        return _opponentOf(id, msg.sender);
    }

    function _recordOf(address a, address b) private view returns (Record storage) {
        if (a > b) (a, b) = (b, a);
        return _records[a][b];
    }

    /// @notice Hook: creates an offer of a match between these players, in the stage `Offered`.
    /// @dev Call `_seat(id, playerA, playerB)`, with the players in the order given, and store the caller as the maker
    /// of the offer. `rematch` swaps the seats, so the caller may be either player.
    /// @return id The id of the new match, which is never zero and never used again.
    function _makeOffer(address playerA, address playerB) internal virtual returns (uint256 id);

    /// @notice Hook: accepts an offer for the caller, moves it to the stage `Playing`, and calls `_recordStart`.
    /// @dev It must revert unless the match is `Offered`, if the caller made the offer, and if the offer is to another
    /// account. Compare the caller with the stored maker, and not with seat A: either seat can offer a rematch.
    function _acceptOffer(uint256 id) internal virtual;

    /// @notice Hook: the stage of a match.
    /// @dev It must revert with `UnknownMatch(id)` if no match has this id, zero included.
    function _stageOf(uint256 id) internal view virtual returns (Stage);

    /// @notice Hook: how long a match has lasted, and how it ended.
    /// @dev It must revert with `UnknownMatch(id)` if no match has this id, zero included.
    /// @return totalTurns The number of moves so far.
    /// @return victoryReason 0 until the match is `Settled`. Then 1 for a win by the rules, 2 for a resignation, 3 for a
    /// timeout, or 4 for a draw.
    function _resultOf(uint256 id) internal view virtual returns (uint16 totalTurns, uint8 victoryReason);
}
