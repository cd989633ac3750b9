// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {MatchList} from "./interfaces/IBareReads.sol";
import {IStateGame} from "./interfaces/IStateGame.sol";
import {ITurnGame, MatchView} from "./interfaces/ITurnGame.sol";
import {ListAnswer} from "./libraries/ListAnswer.sol";
import {ListedIds} from "./libraries/ListedIds.sol";

/// @title Builds the lists of matches for every game
/// @notice A game forwards each call for a list to this contract, which reads the matches back from its caller. The
/// contract has no state, so all games on a chain can share one deployment. Call the game, and not this contract.
/// @dev `ListAnswer` ends the call with a list's result, so no list assigns its return values.
contract MatchLists {
    /// @notice As `ITurnGame.hasLiveMatch`.
    function hasLiveMatch(address account) external view returns (bool) {
        return ListedIds.live(ITurnGame(msg.sender), account).length != 0;
    }

    /// @notice As `ITurnGame.getMatchesFor`.
    function getMatchesFor(address account) external view returns (MatchView[] memory) {
        _sendWhole(MatchList.Live, account);
    }

    /// @notice As `ITurnGame.getActiveMatchesFor`.
    function getActiveMatchesFor(address account) external view returns (MatchView[] memory) {
        _sendWhole(MatchList.ToMove, account);
    }

    /// @notice As `ITurnGame.getRivalOffersFor`.
    function getRivalOffersFor(address account) external view returns (MatchView[] memory) {
        _sendWhole(MatchList.RivalOffers, account);
    }

    /// @notice As `ITurnGame.getOpenMatches`.
    function getOpenMatches(uint256 cursor, uint256 limit) external view returns (MatchView[] memory, uint256) {
        _sendPage(MatchList.Offers, address(0), address(0), cursor, limit, true);
    }

    /// @notice As `ITurnGame.getChallengesFor`.
    function getChallengesFor(address account, uint256 cursor, uint256 limit)
        external
        view
        returns (MatchView[] memory, uint256)
    {
        _sendPage(MatchList.Offers, account, address(0), cursor, limit, true);
    }

    /// @notice As `ITurnGame.getHistoryFor`.
    function getHistoryFor(address account, uint256 cursor, uint256 limit)
        external
        view
        returns (MatchView[] memory, uint256)
    {
        _sendPage(MatchList.History, account, address(0), cursor, limit, true);
    }

    /// @notice As `ITurnGame.getRivalryLog`.
    function getRivalryLog(address a, address b, uint256 cursor, uint256 limit)
        external
        view
        returns (MatchView[] memory, uint256)
    {
        _sendPage(MatchList.Rivalry, a, b, cursor, limit, true);
    }

    /// @notice As `IBareReads.getBareList`.
    function getBareList(MatchList list, address account, address rival, uint256 cursor, uint256 limit)
        external
        view
        returns (MatchView[] memory, uint256)
    {
        _sendPage(list, account, rival, cursor, limit, false);
    }

    /// @notice As `IStateGame.statesOf`.
    // slither-disable-next-line calls-loop
    function statesOf(uint256[] calldata ids) external view returns (bytes[] memory states) {
        states = new bytes[](ids.length);
        for (uint256 i; i < ids.length; ++i) {
            states[i] = IStateGame(msg.sender).stateOf(ids[i]);
        }
    }

    function _sendWhole(MatchList list, address account) private view {
        ITurnGame game = ITurnGame(msg.sender);
        ListAnswer.sendWhole(game, _wholeIds(game, list, account));
    }

    /// @param callsRules Whether to fill in each match's cells and legal moves.
    function _sendPage(MatchList list, address account, address rival, uint256 cursor, uint256 limit, bool callsRules)
        private
        view
    {
        ITurnGame game = ITurnGame(msg.sender);
        uint256[] memory ids;
        uint256 next = 0;
        if (list < MatchList.Offers) ids = _wholeIds(game, list, account);
        else if (list == MatchList.Offers) (ids, next) = ListedIds.offers(game, account, cursor, limit);
        else (ids, next) = ListedIds.history(game, list, account, rival, cursor, limit);
        ListAnswer.sendPage(game, ids, next, callsRules);
    }

    function _wholeIds(ITurnGame game, MatchList list, address account) private view returns (uint256[] memory) {
        if (list == MatchList.Live) return ListedIds.live(game, account);
        if (list == MatchList.ToMove) return ListedIds.toMove(game, account);
        return ListedIds.rivalOffers(game, account);
    }
}
