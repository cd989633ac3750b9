// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";
import {AppMeta} from "./AppMeta.sol";
import {GameManifest} from "./GameManifest.sol";
import {RivalryMemory} from "./RivalryMemory.sol";
import {IRivalryMemory} from "./interfaces/IRivalryMemory.sol";
import {ITurnGame, MatchView, Outcome, Reason, Seat, Status} from "./interfaces/ITurnGame.sol";
import {MatchState, MatchStates} from "./libraries/MatchState.sol";

// Clocks run for hours, and a block's timestamp can be nudged by seconds.
// slither-disable-start timestamp

/// @title The referee: offers, clocks and settlement
/// @notice A game inherits this, and writes its name, its purpose and the six rules at the end of this file.
abstract contract TurnGame is ITurnGame, RivalryMemory, GameManifest {
    uint256 private constant MAX_TURNS = 1000;
    uint256 private constant ROSTER_SIZE = 64;
    uint256 private constant MAX_SCAN = 1000;
    uint256 private constant RECENT_MATCHES = 50;

    // slither-disable-start naming-convention
    /// @inheritdoc ITurnGame
    uint64 public immutable TURN_TIMEOUT;
    /// @inheritdoc ITurnGame
    uint64 public immutable OFFER_TIMEOUT;
    // slither-disable-end naming-convention
    /// @inheritdoc ITurnGame
    uint256 public matchCount;

    mapping(uint256 id => MatchState) private _states;
    /// @dev Matches that the account entered by its own calls, up to the first zero. Nothing is removed: the next
    /// match takes the place of one that is no longer live, so settlement and expiry cost no write here.
    mapping(address account => uint48[ROSTER_SIZE]) private _rosters;
    mapping(address from => mapping(address to => uint256 id)) private _latestChallenge;
    /// @dev A linked list of the offers to each account.
    mapping(address to => uint256 id) private _latestOfferTo;
    mapping(uint256 id => uint256) private _earlierOffer;

    constructor(string memory name, string memory purpose, uint64 turnTimeout, uint64 offerTimeout)
        GameManifest(name, purpose)
    {
        if (turnTimeout == 0 || turnTimeout > type(uint32).max) revert InvalidTimeout(turnTimeout);
        if (offerTimeout == 0 || offerTimeout > type(uint32).max) revert InvalidTimeout(offerTimeout);
        TURN_TIMEOUT = turnTimeout;
        OFFER_TIMEOUT = offerTimeout;
        emit GameDeployed(turnTimeout, offerTimeout);
    }

    /// @inheritdoc ITurnGame
    function issueChallenge(address opponent, bytes32 openingStrategyHash) external returns (uint256 id) {
        if (opponent == msg.sender) revert SelfPlay(opponent);
        uint256 pending = pendingChallenge(msg.sender, opponent);
        if (pending != 0) revert ChallengePending(pending);

        id = _makeOffer(msg.sender, opponent);
        if (opponent != address(0)) _latestChallenge[msg.sender][opponent] = id;
        _commitOpening(id, openingStrategyHash);
    }

    /// @inheritdoc ITurnGame
    function acceptChallenge(uint256 id, bytes32 openingStrategyHash) external {
        _acceptOffer(id);
        _commitOpening(id, openingStrategyHash);
    }

    /// @inheritdoc ITurnGame
    function createMatch() public returns (uint256 id) {
        return _makeOffer(msg.sender, address(0));
    }

    /// @inheritdoc ITurnGame
    function joinMatch(uint256 id) public {
        _acceptOffer(id);
    }

    /// @inheritdoc ITurnGame
    function cancelMatch(uint256 id) external {
        MatchState state = _stateIn(id, Status.Open);
        if (!_offerExpired(state) && !_isSeated(id, msg.sender)) revert NotInvited(id, msg.sender);

        _states[id] = state.withStatus(Status.Cancelled);
        emit MatchCancelled(id, msg.sender);
    }

    /// @inheritdoc ITurnGame
    function submitMove(uint256 id, uint8 move, uint16 turn, bytes32 tag) external {
        MatchState state = _stateIn(id, Status.Active);
        if (turn != state.turns()) revert WrongTurn(id, turn, state.turns());
        _play(id, state, move);
        _tagMove(id, turn, tag);
    }

    /// @inheritdoc ITurnGame
    function playMove(uint256 id, uint8 move) external {
        _play(id, _stateIn(id, Status.Active), move);
    }

    /// @inheritdoc ITurnGame
    function resign(uint256 id) external {
        MatchState state = _stateIn(id, Status.Active);
        if (!_isSeated(id, msg.sender)) revert NotAPlayer(id, msg.sender);
        _settle(id, state, msg.sender == _player(id, Seat.A) ? Outcome.BWins : Outcome.AWins, Reason.Resignation);
    }

    /// @inheritdoc ITurnGame
    function claimTimeout(uint256 id) external {
        MatchState state = _stateIn(id, Status.Active);
        uint256 deadline = _turnDeadline(state);
        if (block.timestamp <= deadline) revert DeadlineNotPassed(id, deadline);
        _settle(id, state, seatToMove(state.board()) == Seat.A ? Outcome.BWins : Outcome.AWins, Reason.Timeout);
    }

    /// @inheritdoc ITurnGame
    function getMatch(uint256 id) public view returns (MatchView memory game) {
        MatchState state = _stateOf(id);
        Pairing storage pairing = _pairingOf(id);
        game.matchId = id;
        game.playerA = pairing.playerA;
        game.playerB = pairing.playerB;
        game.status = state.status();
        game.board = state.board();
        game.creator = _player(id, state.creatorSeat());
        game.winner = _winner(id, state.result());
        game.reason = state.reason();
        game.totalTurns = state.turns();
        game.concludedA = pairing.concludedA;
        game.concludedB = pairing.concludedB;
        game.rematchOf = pairing.rematchOf;
        game.rematchId = pairing.rematchId;
        game.cells = cellsOf(state.board());
        if (state.isIn(Status.Open)) {
            game.deadline = _offerDeadline(state);
            game.expired = _offerExpired(state);
        } else if (state.isIn(Status.Active)) {
            game.currentTurn = _player(id, seatToMove(state.board()));
            game.deadline = _turnDeadline(state);
            game.expired = block.timestamp > game.deadline;
            if (!game.expired) game.legalMoves = legalMovesOf(state.board());
        }
    }

    /// @inheritdoc ITurnGame
    function getLegalMoves(uint256 id) external view returns (uint8[] memory) {
        return getMatch(id).legalMoves;
    }

    /// @inheritdoc ITurnGame
    function getActiveMatchesFor(address account) external view returns (MatchView[] memory) {
        uint256[] memory ids = _liveMatches(account);
        for (uint256 i; i < ROSTER_SIZE; ++i) {
            MatchState state = _states[ids[i]];
            bool running = state.isIn(Status.Active) && block.timestamp <= _turnDeadline(state);
            if (!running || _player(ids[i], seatToMove(state.board())) != account) ids[i] = 0;
        }
        return _views(ids);
    }

    /// @inheritdoc ITurnGame
    function getMatchesFor(address account) external view returns (MatchView[] memory) {
        return _views(_liveMatches(account));
    }

    /// @inheritdoc ITurnGame
    function hasLiveMatch(address account) external view returns (bool) {
        return _count(_liveMatches(account)) != 0;
    }

    /// @inheritdoc ITurnGame
    function getOpenMatches(uint256 cursor, uint256 limit)
        external
        view
        returns (MatchView[] memory page, uint256 next)
    {
        return getChallengesFor(address(0), cursor, limit);
    }

    /// @inheritdoc ITurnGame
    function getChallengesFor(address account, uint256 cursor, uint256 limit)
        public
        view
        returns (MatchView[] memory page, uint256 next)
    {
        uint256[] memory ids = _emptyPage(limit);
        bool lobby = account == address(0);
        if (cursor == 0) next = lobby ? matchCount : _latestOfferTo[account];
        else if (_isOfferCursor(account, cursor)) next = cursor;
        else revert InvalidCursor(cursor);

        uint256 found = 0;
        for (uint256 scanned; scanned < MAX_SCAN && found < limit && next != 0; ++scanned) {
            MatchState state = _states[next];
            // Offers expire in the order of their ids, so nothing older than a match this stale can be open.
            if (_offerExpired(state)) return (_views(ids), 0);
            if (state.isIn(Status.Open) && state.isNamed() != lobby) ids[found++] = next;
            next = lobby ? next - 1 : _earlierOffer[next];
        }
        page = _views(ids);
    }

    /// @inheritdoc ITurnGame
    function getRivalOffersFor(address account) external view returns (MatchView[] memory) {
        (uint256[] memory recent,) = _historyPage(account, false, address(0), 0, RECENT_MATCHES);
        uint256[] memory ids = _emptyPage(2 * RECENT_MATCHES);
        for (uint256 i; i < RECENT_MATCHES && recent[i] != 0; ++i) {
            address rival = _opponentOf(recent[i], account);
            _addOnce(ids, pendingChallenge(rival, account));
            uint256 again = _pairingOf(recent[i]).rematchId;
            if (_isOffered(again) && _player(again, _states[again].creatorSeat()) == rival) _addOnce(ids, again);
        }
        return _views(ids);
    }

    /// @inheritdoc ITurnGame
    function getHistoryFor(address account, uint256 cursor, uint256 limit)
        external
        view
        returns (MatchView[] memory page, uint256 next)
    {
        uint256[] memory ids;
        (ids, next) = _historyPage(account, false, address(0), cursor, limit);
        page = _views(ids);
    }

    /// @inheritdoc ITurnGame
    function getRivalryLog(address a, address b, uint256 cursor, uint256 limit)
        external
        view
        returns (MatchView[] memory page, uint256 next)
    {
        uint256[] memory ids;
        (ids, next) = _historyPage(a, true, b, cursor, limit);
        page = _views(ids);
    }

    /// @inheritdoc ITurnGame
    function pendingChallenge(address from, address to) public view returns (uint256 id) {
        id = _latestChallenge[from][to];
        if (!_isOffered(id)) id = 0;
    }

    /// @inheritdoc AppMeta
    function supportsInterface(bytes4 interfaceId) public view virtual override(AppMeta, IERC165) returns (bool) {
        return interfaceId == type(ITurnGame).interfaceId || interfaceId == type(IRivalryMemory).interfaceId
            || super.supportsInterface(interfaceId);
    }

    function _makeOffer(address playerA, address playerB) internal virtual override returns (uint256 id) {
        id = ++matchCount;
        _enterRoster(id);
        bool named = playerB != address(0);
        _states[id] = MatchStates.offered(initialBoard(), named, msg.sender == playerA ? Seat.A : Seat.B);
        _seat(id, playerA, playerB);
        if (named) {
            address addressee = _opponentOf(id, msg.sender);
            _earlierOffer[id] = _latestOfferTo[addressee];
            _latestOfferTo[addressee] = id;
        }

        emit GameCreated(id, msg.sender);
        if (named) emit ChallengeIssued(id, playerA, playerB);
    }

    function _acceptOffer(uint256 id) internal override {
        MatchState state = _stateIn(id, Status.Open);
        if (msg.sender == _player(id, state.creatorSeat())) revert OwnOffer(id);
        if (state.isNamed() && !_isSeated(id, msg.sender)) revert NotInvited(id, msg.sender);
        if (_offerExpired(state)) revert DeadlinePassed(id, _offerDeadline(state));

        _enterRoster(id);
        _states[id] = state.withStatus(Status.Active);
        _recordStart(id, state.isNamed() ? _player(id, Seat.B) : msg.sender);
        emit GameJoined(id, msg.sender);
    }

    function _stageOf(uint256 id) internal view override returns (Stage) {
        MatchState state = _stateOf(id);
        if (state.isIn(Status.Settled)) return Stage.Settled;
        if (state.isIn(Status.Active)) return Stage.Playing;
        return _isOffered(id) ? Stage.Offered : Stage.Void;
    }

    function _resultOf(uint256 id) internal view override returns (uint16 totalTurns, uint8 victoryReason) {
        MatchState state = _stateOf(id);
        return (state.turns(), uint8(state.reason()));
    }

    function _play(uint256 id, MatchState state, uint8 move) private {
        uint192 board = state.board();
        address mover = _player(id, seatToMove(board));
        if (msg.sender != mover) revert NotYourTurn(id, mover);
        if (block.timestamp > _turnDeadline(state)) revert DeadlinePassed(id, _turnDeadline(state));

        Outcome outcome;
        (board, outcome) = applyMove(board, move);
        state = state.afterMove(board);
        _states[id] = state;
        emit MovePlayed(id, msg.sender, move);

        if (outcome != Outcome.Ongoing) {
            _settle(id, state, outcome, outcome == Outcome.Draw ? Reason.Draw : Reason.Win);
        } else if (state.turns() == MAX_TURNS) {
            _settle(id, state, Outcome.Draw, Reason.Draw);
        }
    }

    function _settle(uint256 id, MatchState state, Outcome outcome, Reason reason) private {
        address winner = _winner(id, outcome);
        _states[id] = state.settled(outcome, reason);
        _recordResult(id, winner);
        emit GameFinished(id, winner, _nameOf(reason));
    }

    function _enterRoster(uint256 id) private {
        uint48[ROSTER_SIZE] storage roster = _rosters[msg.sender];
        for (uint256 i; i < ROSTER_SIZE; ++i) {
            if (!_isLive(roster[i])) {
                roster[i] = _link(id);
                return;
            }
        }
        revert TooManyMatches(msg.sender, ROSTER_SIZE);
    }

    function _stateOf(uint256 id) private view returns (MatchState state) {
        state = _states[id];
        if (!state.exists()) revert UnknownMatch(id);
    }

    function _stateIn(uint256 id, Status status) private view returns (MatchState state) {
        state = _stateOf(id);
        if (!state.isIn(status)) revert WrongStatus(id, state.status());
    }

    function _player(uint256 id, Seat seat) private view returns (address) {
        Pairing storage pairing = _pairingOf(id);
        return seat == Seat.A ? pairing.playerA : pairing.playerB;
    }

    function _isSeated(uint256 id, address account) private view returns (bool) {
        return account == _player(id, Seat.A) || account == _player(id, Seat.B);
    }

    function _winner(uint256 id, Outcome outcome) private view returns (address) {
        if (outcome == Outcome.AWins) return _player(id, Seat.A);
        return outcome == Outcome.BWins ? _player(id, Seat.B) : address(0);
    }

    function _turnDeadline(MatchState state) private view returns (uint256) {
        // Both terms fit 64 bits.
        unchecked {
            return state.touchedAt() + TURN_TIMEOUT;
        }
    }

    function _offerDeadline(MatchState state) private view returns (uint256) {
        return state.touchedAt() + OFFER_TIMEOUT;
    }

    function _offerExpired(MatchState state) private view returns (bool) {
        return block.timestamp > _offerDeadline(state);
    }

    function _isOffered(uint256 id) private view returns (bool) {
        return id != 0 && _states[id].isIn(Status.Open) && !_offerExpired(_states[id]);
    }

    function _isLive(uint256 id) private view returns (bool) {
        return id != 0 && (_states[id].isIn(Status.Active) || _isOffered(id));
    }

    function _isOfferCursor(address account, uint256 id) private view returns (bool) {
        MatchState state = _stateOf(id);
        if (account == address(0)) return true;
        return state.isNamed() && account == _player(id, state.creatorSeat() == Seat.A ? Seat.B : Seat.A);
    }

    /// @dev In this and the other lists of ids, zero is a gap.
    function _liveMatches(address account) private view returns (uint256[] memory ids) {
        ids = _emptyPage(ROSTER_SIZE);
        for (uint256 i; i < ROSTER_SIZE; ++i) {
            uint256 id = _rosters[account][i];
            if (id == 0) break;
            if (_isLive(id)) ids[i] = id;
        }
    }

    function _views(uint256[] memory ids) private view returns (MatchView[] memory views) {
        views = new MatchView[](_count(ids));
        uint256 filled = 0;
        for (uint256 i; filled < views.length; ++i) {
            if (ids[i] != 0) views[filled++] = getMatch(ids[i]);
        }
    }

    function _count(uint256[] memory ids) private pure returns (uint256 count) {
        for (uint256 i; i < ids.length; ++i) {
            if (ids[i] != 0) ++count;
        }
    }

    function _addOnce(uint256[] memory ids, uint256 id) private pure {
        uint256 i = 0;
        while (ids[i] != 0 && ids[i] != id) ++i;
        ids[i] = id;
    }

    function _nameOf(Reason reason) private pure returns (string memory) {
        if (reason == Reason.Win) return "Win";
        if (reason == Reason.Draw) return "Draw";
        return reason == Reason.Timeout ? "Timeout" : "Resignation";
    }

    /// @inheritdoc ITurnGame
    function initialBoard() public pure virtual returns (uint192);

    /// @inheritdoc ITurnGame
    function seatToMove(uint192 board) public pure virtual returns (Seat);

    /// @inheritdoc ITurnGame
    function legalMovesOf(uint192 board) public pure virtual returns (uint8[] memory);

    /// @inheritdoc ITurnGame
    function applyMove(uint192 board, uint8 move) public pure virtual returns (uint192 next, Outcome outcome);

    /// @inheritdoc ITurnGame
    function cellsOf(uint192 board) public pure virtual returns (uint8[] memory);

    /// @inheritdoc ITurnGame
    function boardShape() public pure virtual returns (uint8 columns, uint8 rows);
}
// slither-disable-end timestamp
