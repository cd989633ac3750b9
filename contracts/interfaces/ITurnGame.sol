// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Outcome, Seat} from "../GameInfo.sol";
import {IAppMeta} from "./IAppMeta.sol";
import {IBareReads} from "./IBareReads.sol";
import {IGuardedWrites} from "./IGuardedWrites.sol";
import {IListSource} from "./IListSource.sol";
import {IRivalryMemory} from "./IRivalryMemory.sol";
import {ITurnGameExtras} from "./ITurnGameExtras.sol";
import {ITurnWrites} from "./ITurnWrites.sol";
// Those who import the interface take its types from this file.
// forge-lint: disable-next-line(unused-import)
import {MatchView, Reason, Status} from "./MatchView.sol";

/// @title A two-player game with a lobby, clocks and memory
/// @notice A game has no owner and no upgrades, takes no ether, and makes only static calls, to its rules, to
/// `MatchLists` and to `Auditor`. An unknown match id reverts everywhere.
/// @dev Paginated views list the newest match first. Cursor 0 starts a list, and a `next` of 0 ends it. A cursor stays
/// valid whatever happens in the meantime. `limit` is 1 to 100. The work of one call is bounded, so a page may be empty
/// before the end.
///
/// The rules cannot make a list revert. A match's `cells` or `legalMoves` are left empty if the call to the rules
/// reverts, takes over about a million gas, or needs gas that the rest of the list needs. They are also left empty once the
/// result has reached 2 MB.
interface ITurnGame is IRivalryMemory, IAppMeta, ITurnGameExtras, IGuardedWrites, IBareReads, ITurnWrites, IListSource {
    /// @notice The game was deployed with these clocks, in seconds.
    event GameDeployed(uint64 turnTimeout, uint64 offerTimeout);
    /// @notice An offer was made. Unless `ChallengeIssued` follows, the creator is A and anyone may accept.
    event GameCreated(uint256 indexed gameId, address indexed creator);
    /// @notice The offer names both players: it is a challenge or a rematch.
    event ChallengeIssued(uint256 indexed id, address indexed playerA, address indexed playerB);
    /// @notice `opponent` accepted the offer, and the clock runs.
    event GameJoined(uint256 indexed gameId, address indexed opponent);
    /// @notice An offer was withdrawn, declined or cleared away.
    event MatchCancelled(uint256 indexed id, address indexed by);
    /// @notice A move was made. The last move of a match is logged too.
    event MovePlayed(uint256 indexed gameId, address indexed player, uint8 cell);
    /// @notice The match was settled by "Win", "Draw", "Timeout", "Resignation" or "Cheating".
    event GameFinished(uint256 indexed gameId, address indexed winner, string reason);

    /// @notice The rules do not allow the move.
    error InvalidMove();
    /// @notice A clock runs for 1 to 2^32 - 1 seconds.
    error InvalidTimeout(uint64 timeout);
    /// @notice The call does not apply to a match in this status.
    error WrongStatus(uint256 id, Status status);
    /// @notice An account cannot challenge itself.
    error SelfPlay(address account);
    /// @notice The caller made this offer, so it is for somebody else to accept.
    error OwnOffer(uint256 id);
    /// @notice The offer is between other accounts.
    error NotInvited(uint256 id, address account);
    /// @notice The caller's earlier challenge to this opponent is still open.
    error ChallengePending(uint256 id);
    /// @notice The account already has `limit` active matches and unexpired offers.
    error TooManyMatches(address account, uint256 limit);
    /// @notice It is the turn of `currentTurn`.
    error NotYourTurn(uint256 id, address currentTurn);
    /// @notice The move was meant for another turn.
    error WrongTurn(uint256 id, uint16 turn, uint16 totalTurns);
    /// @notice It is too late to move or to accept.
    error DeadlinePassed(uint256 id, uint256 deadline);
    /// @notice It is too early to claim.
    error DeadlineNotPassed(uint256 id, uint256 deadline);

    /// @notice Offers a match, with the caller as A.
    /// @param opponent Who may accept, or zero for anyone. One challenge to each opponent can be pending.
    function issueChallenge(address opponent, bytes32 openingStrategyHash) external returns (uint256 id);

    /// @notice Accepts an offer, which starts the match and its clock.
    function acceptChallenge(uint256 id, bytes32 openingStrategyHash) external;

    /// @notice `issueChallenge` to anyone, with no opening.
    function createMatch() external returns (uint256 id);

    /// @notice `acceptChallenge` with no opening.
    function joinMatch(uint256 id) external;

    /// @notice Ends an offer. Its creator and its addressee may, and anyone once it has expired.
    function cancelMatch(uint256 id) external;

    /// @notice Makes a move, up to and including the second of the deadline, and restarts the clock. A match is drawn
    /// at 1,000 turns, or when a position's `repetitionKey` occurs for the third time.
    /// @param turn Must equal `totalTurns`, so that a retried call cannot land on a later board.
    /// @param tag Logged, unless zero.
    function submitMove(uint256 id, uint8 move, uint16 turn, bytes32 tag) external;

    /// @notice `submitMove` without the guard or a tag.
    function playMove(uint256 id, uint8 move) external;

    /// @notice Resigns an active match, so that the caller's opponent wins.
    function resign(uint256 id) external;

    /// @notice Settles against the player who let the deadline pass. Anyone may call it.
    function claimTimeout(uint256 id) external;

    /// @notice One match. It reverts if the rules do.
    function getMatch(uint256 id) external view returns (MatchView memory);

    /// @notice The moves that would succeed now.
    function getLegalMoves(uint256 id) external view returns (uint8[] memory);

    /// @notice The matches in which `account` can move now, in no particular order.
    function getActiveMatchesFor(address account) external view returns (MatchView[] memory);

    /// @notice The account's active matches and its own unexpired offers: at most 64, in no particular order.
    function getMatchesFor(address account) external view returns (MatchView[] memory);

    /// @notice Whether `getMatchesFor` holds anything.
    function hasLiveMatch(address account) external view returns (bool);

    /// @notice The lobby: unexpired offers to anyone.
    function getOpenMatches(uint256 cursor, uint256 limit) external view returns (MatchView[] memory page, uint256 next);

    /// @notice Unexpired offers to `account`, rematches included.
    function getChallengesFor(address account, uint256 cursor, uint256 limit)
        external
        view
        returns (MatchView[] memory page, uint256 next);

    /// @notice Unexpired challenges to `account` from the opponents of its last 50 matches, and offered rematches of
    /// those matches. Spam from other accounts cannot push these out of the list.
    function getRivalOffersFor(address account) external view returns (MatchView[] memory);

    /// @notice The matches that `account` has started, latest start first.
    function getHistoryFor(address account, uint256 cursor, uint256 limit)
        external
        view
        returns (MatchView[] memory page, uint256 next);

    /// @notice The matches that a pair has started, latest start first.
    function getRivalryLog(address a, address b, uint256 cursor, uint256 limit)
        external
        view
        returns (MatchView[] memory page, uint256 next);

    /// @notice The unexpired challenge of `from` to `to`, or zero. Rematches do not count.
    function pendingChallenge(address from, address to) external view returns (uint256 id);

    /// @notice How many offers were ever made. Ids run from 1 to this number.
    function matchCount() external view returns (uint256);

    // The minimal listing has the first of these names, and agents depend on it.
    // slither-disable-start naming-convention

    /// @notice Seconds allowed for a move.
    function TURN_TIMEOUT() external view returns (uint64);

    /// @notice Seconds until an offer expires.
    function OFFER_TIMEOUT() external view returns (uint64);

    // slither-disable-end naming-convention

    /// @notice Rules: the position before the first move.
    function initialBoard() external view returns (uint192);

    /// @notice Rules: who moves in an unfinished position.
    function seatToMove(uint192 board) external view returns (Seat);

    /// @notice Rules: the moves of an unfinished position. There is at least one.
    function legalMovesOf(uint192 board) external view returns (uint8[] memory);

    /// @notice Rules: the position after a move, and whether it ends the match. Reverts with `InvalidMove()` for any
    /// move that `legalMovesOf` does not list.
    function applyMove(uint192 board, uint8 move) external view returns (uint192 next, Outcome outcome);

    /// @notice Rules: the position as cells, row by row from the top. Each is an index into `legend`.
    function cellsOf(uint192 board) external view returns (uint8[] memory);

    /// @notice Rules: the size of the grid that `cellsOf` fills.
    function boardShape() external view returns (uint8 columns, uint8 rows);
}
