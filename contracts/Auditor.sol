// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Outcome, Place, StateRules, Step, StepResult} from "./StateRules.sol";
import {ForwardedViews} from "./core/ForwardedViews.sol";
import {IAuditedDealer, RoundRecord} from "./interfaces/IAuditedDealer.sol";
import {DealView, IDealer} from "./interfaces/IDealer.sol";
import {IStateGame} from "./interfaces/IStateGame.sol";
import {ITurnGameExtras} from "./interfaces/ITurnGameExtras.sol";
import {Reason} from "./interfaces/MatchView.sol";
import {HandKey} from "./libraries/Deck.sol";
import {DeckMessages} from "./libraries/DeckMessages.sol";
import {DeckRecord, DeckRecords} from "./libraries/DeckRecord.sol";
import {Audit, Finding, Progress, RoundAudit} from "./libraries/RoundAudit.sol";
import {StoredStates} from "./libraries/StoredState.sol";

/// @title Checks deck messages and audits rounds, for every `AuditedDealer`
/// @notice A game calls this contract, which reads the match back from its caller. The contract has no state, so all
/// games on a chain can share one deployment. Call the game, and not this contract.
contract Auditor is ForwardedViews {
    /// @dev The most cards in one message.
    uint256 private constant MAX_RUN = 16;
    uint256 private constant TURN_LIMIT = 2047;
    /// @dev A call pauses once its checks have used this much gas. The amount does not depend on the gas that the call is
    /// given, so a node's estimate covers the same work as the transaction.
    uint256 private constant GAS_PER_CALL = 800_000;
    /// @dev Rules that run out of this much gas have failed.
    uint256 private constant GAS_FOR_RULES = 8_000_000;

    /// @notice Checks the message of the player who is due in phase `Deal`, and applies the cards that it deals.
    /// @return record The caller's `RoundRecord.Deck` after the message.
    /// @return places The `Place` of each card that the message is for.
    /// @return cards Each card that is turned face up, and a zero for each other. It is empty if A must still answer, and
    /// stops at a card that ends the match.
    /// @return result What the rules give for the last of `cards`.
    function takeDeckMessage(uint256 id, uint16 turn, bytes calldata message)
        external
        view
        returns (bytes memory record, bytes memory places, bytes memory cards, StepResult memory result)
    {
        StateRules rules = StateRules(ITurnGameExtras(msg.sender).rules());
        DeckRecord memory deck = DeckRecords.unpack(IAuditedDealer(msg.sender).recordOf(id, RoundRecord.Deck));
        result.state = IStateGame(msg.sender).stateOf(id);
        uint256 deckSize = rules.deckSize();
        if (deck.dealt < deck.requested) {
            places = DeckMessages.pendingPlaces(deck);
            cards = DeckMessages.takeFromA(deck, places, deckSize, message);
        } else {
            places = rules.cardsDue(result.state, _longestRun(deckSize - deck.dealt, turn));
            cards = DeckMessages.takeFromB(deck, places, deckSize, message);
        }
        record = deck.pack();
        (cards, result) = _applyCards(rules, result, places, cards);
    }

    /// @notice Continues the audit of a match in which both players have revealed their hand links.
    /// @return isPaused Whether the audit needs another call. `result.state` is then its progress.
    /// @return reason Why the match is settled now, with `result.outcome`. If it is `None` and the audit is not paused,
    /// nobody has cheated, and `result` is what the rules give for the show.
    /// @return result As above.
    // slither-disable-next-line unused-return
    function audit(uint256 id) external view returns (bool isPaused, Reason reason, StepResult memory result) {
        uint256 gasBefore = gasleft();
        try this.auditOrRevert{gas: GAS_FOR_RULES}(msg.sender, id) returns (
            bool paused, Reason found, StepResult memory shown
        ) {
            return (paused, found, shown);
        } catch {
            // A call that runs out of gas leaves only a 64th for each caller, where one that reverts returns the rest.
            bool mayLackGas = gasleft() < gasBefore / 2 && gasBefore < GAS_FOR_RULES + GAS_FOR_RULES / 32;
            if (mayLackGas) revert IAuditedDealer.TooLittleGas();
        }
        // The rules have failed on steps that had no fault. No clock runs now, so only this can end the match.
        (result.outcome, reason) = IAuditedDealer(msg.sender).endingOf(id);
        if (reason == Reason.None) (result.outcome, reason) = (Outcome.Draw, Reason.Draw);
    }

    /// @notice `audit` for any game, which reverts if the rules fail.
    function auditOrRevert(address game, uint256 id)
        external
        view
        returns (bool isPaused, Reason reason, StepResult memory result)
    {
        Audit memory round = _load(game, id);
        uint256 gasNow = gasleft();
        round.pauseAt = gasNow - _least(gasNow, GAS_PER_CALL);

        Finding finding = RoundAudit.run(round);
        if (finding == Finding.FaultOfA || finding == Finding.FaultOfB) {
            result.outcome = finding == Finding.FaultOfA ? Outcome.BWins : Outcome.AWins;
            return (false, Reason.Cheating, result);
        }
        if (finding == Finding.Sound) (result.outcome, reason) = IAuditedDealer(game).endingOf(id);
        if (reason != Reason.None) return (false, reason, result);
        if (finding == Finding.Paused || gasleft() < round.pauseAt) {
            result.state = abi.encode(round.progress);
            return (true, Reason.None, result);
        }

        result = round.rules.resolveShow(round.progress.state, round.hands[0], round.hands[1]);
        _requireStorable(round.rules, result);
    }

    function _load(address game, uint256 id) private view returns (Audit memory round) {
        IAuditedDealer dealer = IAuditedDealer(game);
        round.rules = StateRules(ITurnGameExtras(game).rules());
        round.deck = DeckRecords.unpack(dealer.recordOf(id, RoundRecord.Deck));
        DealView memory deal = IDealer(game).dealOf(id);
        round.secrets[0] = HandKey(deal.handLinks[0], uint256(deal.word));
        round.secrets[1] = HandKey(deal.handLinks[1], uint256(deal.word));

        bytes memory progress = dealer.recordOf(id, RoundRecord.Progress);
        if (progress.length != 0) {
            round.progress = abi.decode(progress, (Progress));
        } else if (round.rules.movesDependOnHands()) {
            bytes memory start = dealer.recordOf(id, RoundRecord.Start);
            round.progress.state = start.length != 0 ? start : round.rules.initialState();
        } else {
            // The dealer has checked each move in full, so a replay could only arrive at the dealer's own state.
            round.progress.state = IStateGame(game).stateOf(id);
            round.progress.cards = round.deck.dealt;
            round.progress.isReplayed = true;
        }
        if (!round.progress.isReplayed) round.transcript = dealer.recordOf(id, RoundRecord.Transcript);
        RoundAudit.restore(round);
    }

    function _longestRun(uint256 cardsLeft, uint16 turn) private pure returns (uint256) {
        if (cardsLeft == 0) revert IAuditedDealer.DeckExhausted();
        return _least(MAX_RUN, _least(cardsLeft, TURN_LIMIT - turn));
    }

    // slither-disable-next-line calls-loop
    function _applyCards(StateRules rules, StepResult memory result, bytes memory places, bytes memory cards)
        private
        pure
        returns (bytes memory applied, StepResult memory)
    {
        for (uint256 i; i < cards.length && result.outcome == Outcome.Ongoing; ++i) {
            result = rules.resolveCard(result.state, Place(uint8(places[i])), uint8(cards[i]));
            applied = bytes.concat(applied, cards[i]);
        }
        return (applied, result);
    }

    /// @dev The game would refuse such a result, and with no clock running the match could then never end.
    function _requireStorable(StateRules rules, StepResult memory result) private pure {
        uint256 length = result.state.length;
        if (length == 0 || length > StoredStates.MAX_BYTES) revert IStateGame.InvalidStateLength(length);
        if (result.step != Step.Roll && result.step != Step.Both) return;
        // slither-disable-next-line unused-return
        (bool rolls, bool sealedMoves,) = rules.features();
        if (!(result.step == Step.Roll ? rolls : sealedMoves)) revert IStateGame.UndeclaredStep(uint8(result.step));
    }

    function _least(uint256 a, uint256 b) private pure returns (uint256) {
        return a < b ? a : b;
    }
}
