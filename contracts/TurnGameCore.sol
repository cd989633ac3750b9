// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {AppMeta} from "./AppMeta.sol";
import {GameManifest} from "./GameManifest.sol";
import {RivalryMemory} from "./RivalryMemory.sol";
import {ISupportsInterface} from "./interfaces/IAppMeta.sol";
import {IRivalryMemory} from "./interfaces/IRivalryMemory.sol";
import {ITurnGame, MatchView, Outcome, Reason, Seat, Status} from "./interfaces/ITurnGame.sol";
import {ITurnGameExtras} from "./interfaces/ITurnGameExtras.sol";
import {MatchState, MatchStates} from "./libraries/MatchState.sol";

// Clocks run for hours, and a block's timestamp can be nudged by seconds.
// slither-disable-start timestamp

/// @title The referee: offers, clocks and settlement
/// @notice What `TurnGame` and `Referee` share. They differ in where the rules at the end of this file come from.
abstract contract TurnGameCore is ITurnGame, RivalryMemory, GameManifest {
    uint256 private constant MAX_TURNS = 1000;
    uint256 private constant ROSTER_SIZE = 64;
    uint256 private constant MAX_SCAN = 1000;
    uint256 private constant RECENT_MATCHES = 50;
    uint256 private constant MAX_PLAYER_NAME_BYTES = 32;

    // slither-disable-start naming-convention
    /// @inheritdoc ITurnGame
    uint64 public immutable TURN_TIMEOUT;
    /// @inheritdoc ITurnGame
    uint64 public immutable OFFER_TIMEOUT;
    // slither-disable-end naming-convention
    /// @inheritdoc ITurnGame
    uint256 public matchCount;
    /// @inheritdoc ITurnGameExtras
    mapping(address account => string) public nameOf;

    mapping(uint256 id => MatchState) private _states;
    /// @dev Matches that the account entered by its own calls, up to the first zero. Nothing is removed: the next
    /// match takes the place of one that is no longer live, so settlement and expiry cost no write here.
    mapping(address account => uint48[ROSTER_SIZE]) private _rosters;
    mapping(address from => mapping(address to => uint256 id)) private _latestChallenge;
    /// @dev A linked list of the offers to each account.
    mapping(address to => uint256 id) private _latestOfferTo;
    mapping(uint256 id => uint256) private _earlierOffer;
    /// @dev How often a move has led to each `repetitionKey`.
    mapping(uint256 id => mapping(uint192 key => uint256)) private _timesReached;

    constructor(string memory name, string memory purpose, uint64 turnTimeout, uint64 offerTimeout)
        GameManifest(name, purpose)
    {
        if (turnTimeout == 0 || turnTimeout > type(uint32).max) revert InvalidTimeout(turnTimeout);
        if (offerTimeout == 0 || offerTimeout > type(uint32).max) revert InvalidTimeout(offerTimeout);
        TURN_TIMEOUT = turnTimeout;
        OFFER_TIMEOUT = offerTimeout;
        _describeGame();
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
        MatchState state = _openState(id);
        if (!_offerExpired(state) && !_isSeated(id, msg.sender)) revert NotInvited(id, msg.sender);

        _states[id] = state.withStatus(Status.Cancelled);
        emit MatchCancelled(id, msg.sender);
    }

    /// @inheritdoc ITurnGame
    function submitMove(uint256 id, uint8 move, uint16 turn, bytes32 tag) external {
        MatchState state = _activeState(id);
        if (turn != state.turns()) revert WrongTurn(id, turn, state.turns());
        _play(id, state, move);
        _tagMove(id, turn, tag);
    }

    /// @inheritdoc ITurnGame
    function playMove(uint256 id, uint8 move) external {
        _play(id, _activeState(id), move);
    }

    /// @inheritdoc ITurnGameExtras
    function offerDraw(uint256 id, uint16 turn) external {
        MatchState state = _activeState(id);
        if (turn != state.turns()) revert WrongTurn(id, turn, state.turns());
        if (!_isSeated(id, msg.sender)) revert NotAPlayer(id, msg.sender);
        if (state.isLate(TURN_TIMEOUT)) revert DeadlinePassed(id, _turnDeadline(state));

        bool isA = msg.sender == _player(id, Seat.A);
        // Slither splits the condition in two, and then misses that its result is used.
        // slither-disable-next-line unused-return
        if (state.offersDraw(isA ? Seat.B : Seat.A)) {
            _settle(id, state, Outcome.Draw, Reason.Draw);
        } else {
            _states[id] = state.withDrawOffer(isA ? Seat.A : Seat.B);
            emit DrawOffered(id, msg.sender, turn);
        }
    }

    /// @inheritdoc ITurnGame
    function resign(uint256 id) external {
        MatchState state = _activeState(id);
        if (!_isSeated(id, msg.sender)) revert NotAPlayer(id, msg.sender);
        _settle(id, state, msg.sender == _player(id, Seat.A) ? Outcome.BWins : Outcome.AWins, Reason.Resignation);
    }

    /// @inheritdoc ITurnGame
    function claimTimeout(uint256 id) external {
        MatchState state = _activeState(id);
        uint256 deadline = _turnDeadline(state);
        if (block.timestamp <= deadline) revert DeadlineNotPassed(id, deadline);
        _settle(id, state, state.isAToMove() ? Outcome.BWins : Outcome.AWins, Reason.Timeout);
    }

    /// @inheritdoc ITurnGameExtras
    function setName(string calldata name) external {
        if (bytes(name).length > MAX_PLAYER_NAME_BYTES) revert NameTooLong(bytes(name).length, MAX_PLAYER_NAME_BYTES);
        nameOf[msg.sender] = name;
        emit NameSet(msg.sender, name);
    }

    /// @inheritdoc ITurnGameExtras
    function drawOfferedBy(uint256 id) external view returns (address) {
        MatchState state = _stateOf(id);
        if (!_isRunning(state)) return address(0);
        if (state.offersDraw(Seat.A)) return _player(id, Seat.A);
        return state.offersDraw(Seat.B) ? _player(id, Seat.B) : address(0);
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
        } else if (state.isActive()) {
            game.currentTurn = _mover(id, state);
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
            if (!_isRunning(state) || _mover(ids[i], state) != account) ids[i] = 0;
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
    function supportsInterface(bytes4 interfaceId)
        public
        view
        virtual
        override(AppMeta, ISupportsInterface)
        returns (bool)
    {
        return interfaceId == type(ITurnGame).interfaceId || interfaceId == type(IRivalryMemory).interfaceId
            || interfaceId == type(ITurnGameExtras).interfaceId || super.supportsInterface(interfaceId);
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
        MatchState state = _openState(id);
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
        if (state.isActive()) return Stage.Playing;
        return _isOffered(id) ? Stage.Offered : Stage.Void;
    }

    function _resultOf(uint256 id) internal view override returns (uint16 totalTurns, uint8 victoryReason) {
        MatchState state = _stateOf(id);
        return (state.turns(), uint8(state.reason()));
    }

    function _play(uint256 id, MatchState state, uint8 move) private {
        // `_mover`, spelt out: a call would cost every move 50 gas.
        address mover = state.isAToMove() ? _pairingOf(id).playerA : _pairingOf(id).playerB;
        if (msg.sender != mover) revert NotYourTurn(id, mover);
        if (state.isLate(TURN_TIMEOUT)) revert DeadlinePassed(id, _turnDeadline(state));

        (uint192 board, Outcome outcome, Seat next, uint192 key) = _resolveMove(state.board(), move);
        state = state.afterMove(board, next);
        _states[id] = state;
        emit MovePlayed(id, msg.sender, move);

        if (outcome != Outcome.Ongoing) {
            _settle(id, state, outcome, outcome == Outcome.Draw ? Reason.Draw : Reason.Win);
        } else if (state.turns() == MAX_TURNS || (key != 0 && _standsAThirdTime(id, key))) {
            _settle(id, state, Outcome.Draw, Reason.Draw);
        }
    }

    /// @dev The start is not stored, which spares every match a write.
    function _standsAThirdTime(uint256 id, uint192 key) private returns (bool) {
        uint256 times = ++_timesReached[id][key];
        return times == 3 || (times == 2 && key == repetitionKey(initialBoard()));
    }

    function _describeGame() private {
        (uint8 columns, uint8 rows) = boardShape();
        _describeRules(howToPlay(), legend(), columns, rows);
        uint8[] memory moves = legalMovesOf(initialBoard());
        _describeCalls(initialBoard(), moves.length == 0 ? 0 : moves[0]);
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

    function _openState(uint256 id) private view returns (MatchState state) {
        state = _stateOf(id);
        if (!state.isIn(Status.Open)) revert WrongStatus(id, state.status());
    }

    /// @dev An unknown match is not active, so a move need not check that first.
    function _activeState(uint256 id) private view returns (MatchState state) {
        state = _states[id];
        if (!state.isActive()) revert WrongStatus(id, _stateOf(id).status());
    }

    function _mover(uint256 id, MatchState state) private view returns (address) {
        return state.isAToMove() ? _pairingOf(id).playerA : _pairingOf(id).playerB;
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
        return state.touchedAt() + TURN_TIMEOUT;
    }

    function _offerDeadline(MatchState state) private view returns (uint256) {
        return state.touchedAt() + OFFER_TIMEOUT;
    }

    function _offerExpired(MatchState state) private view returns (bool) {
        return block.timestamp > _offerDeadline(state);
    }

    function _isRunning(MatchState state) private view returns (bool) {
        return state.isActive() && !state.isLate(TURN_TIMEOUT);
    }

    function _isOffered(uint256 id) private view returns (bool) {
        return id != 0 && _states[id].isIn(Status.Open) && !_offerExpired(_states[id]);
    }

    function _isLive(uint256 id) private view returns (bool) {
        return id != 0 && (_states[id].isActive() || _isOffered(id));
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

    /// @notice As `Rules.resolveMove`.
    function _resolveMove(uint192 board, uint8 move)
        internal
        view
        virtual
        returns (uint192 next, Outcome outcome, Seat seat, uint192 key);

    /// @inheritdoc ITurnGame
    function initialBoard() public view virtual returns (uint192);

    /// @inheritdoc ITurnGame
    function legalMovesOf(uint192 board) public view virtual returns (uint8[] memory);

    /// @inheritdoc ITurnGame
    function cellsOf(uint192 board) public view virtual returns (uint8[] memory);

    /// @inheritdoc ITurnGame
    function boardShape() public view virtual returns (uint8 columns, uint8 rows);

    /// @inheritdoc ITurnGameExtras
    function howToPlay() public view virtual returns (string memory);

    /// @inheritdoc ITurnGameExtras
    function legend() public view virtual returns (string[] memory);

    /// @notice As `Rules.repetitionKey`.
    function repetitionKey(uint192 board) public view virtual returns (uint192);
}
// slither-disable-end timestamp
