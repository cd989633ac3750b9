// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {StateRules, Step} from "../StateRules.sol";
import {ITurnGame} from "../interfaces/ITurnGame.sol";
import {Bits} from "../libraries/Bits.sol";
import {Steps} from "../libraries/Steps.sol";
import {FixedRound, FixedRounds} from "./FixedRound.sol";
import {Rigging} from "./Rigging.sol";
import {RulesCalls, RulesPosition} from "./RulesCalls.sol";

/// @title Lets a test choose the cards and the hidden moves of a game with an `AuditedDealer`
/// @dev No audit runs. Each move is checked against the mover's hand when the test plays it.
library AuditedRigging {
    /// @notice `movesFor` does not list this move for the mover's hand, so a player who made it would lose at the audit.
    error ForbiddenByHand(uint8 move);

    /// @notice Plays the step that is due in an active match. `move` is a card at `Deal` and `Flip`.
    function play(ITurnGame game, uint256 id, uint8 move) internal {
        if (!handAllows(game, id, move)) revert ForbiddenByHand(move);
        RulesPosition memory position = RulesCalls.positionOf(game, id);
        FixedRound storage round = FixedRounds.get(game, id);
        Step step = position.step();
        if (Steps.isCard(step)) round.draw(move, StateRules(position.rules).deckSize());
        if (step != Step.Hide && step != Step.Deal) return Rigging.play(game, id, move);

        uint256 seat = uint256(position.seatToMove());
        if (step == Step.Hide) round.hands[seat].hidden.push(move);
        else round.hands[seat].cards.push(move);
        Rigging.playWithResultOf(game, id, position.stepCall(step));
        Rigging.skipDealing(game, id);
    }

    /// @notice Whether the mover's hand allows a move in an active match. A roll or a card depends on no hand.
    function handAllows(ITurnGame game, uint256 id, uint8 move) internal view returns (bool) {
        RulesPosition memory position = RulesCalls.positionOf(game, id);
        if (!Steps.isChoice(position.step())) return true;
        uint256 seat = uint256(position.seatToMove());
        StateRules rules = StateRules(position.rules);
        return Steps.isAmong(move, rules.movesFor(position.state, FixedRounds.get(game, id).hands[seat]));
    }

    /// @notice The cards that are still in the deck, and their names.
    function cardsLeft(ITurnGame game, uint256 id) internal view returns (uint8[] memory cards, string[] memory names) {
        StateRules rules = StateRules(game.rules());
        cards = Bits.positions((2 ** uint256(rules.deckSize()) - 1) & ~FixedRounds.get(game, id).drawn);
        names = new string[](cards.length);
        for (uint256 i; i < cards.length; ++i) {
            names[i] = rules.cardName(cards[i]);
        }
    }
}
