// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// A game takes its types from this file.
// forge-lint: disable-next-line(unused-import)
import {Area, Counter, Defaults, GameInfo, Outcome, Owner, Seat, Shape, Step, Surface} from "./GameInfo.sol";
import {Steps} from "./libraries/Steps.sol";

/// @notice What only one seat knows, from one `Show` to the next.
struct Hand {
    /// A random word, from which the rules derive the seat's dice or other secrets.
    uint256 random;
    /// The cards that have been dealt to the seat, in order.
    uint8[] cards;
    /// The seat's hidden moves, in order.
    uint8[] hidden;
}

/// @notice Where a card from the deck goes: face down to a seat, or face up on the table.
enum Place {
    A,
    B,
    Table
}

/// @notice All that a referee needs to know after a step.
struct StepResult {
    /// The state after the step.
    bytes state;
    /// Whether the step ends the match. If it does, `step`, `seat` and `repetitionKey` are zero.
    Outcome outcome;
    /// What happens next.
    Step step;
    /// Who moves next at `Move`, `Both` and `Hide`, or who gets the card at `Deal`.
    Seat seat;
    /// The move that was made, or rolled.
    uint8 move;
    /// The new state's `repetitionKey`.
    uint192 repetitionKey;
}

/// @title The rules of a game whose state has any shape
/// @notice A game inherits this contract, and implements its first five functions, with `about` and `boardShape` from
/// `GameInfo`. The game keeps its state in a struct, and converts it with `abi.encode` and `abi.decode`.
/// @dev A state has 1 to 2,048 bytes. `abi.encode` pads each element of an array to 32 bytes, so a grid belongs in
/// `bytes`. Only `cellsOf`, `cellsFor`, `handName`, `countersOf`, `statusText`, `positionName` and `isConsistent` are
/// called with the state of a finished match.
abstract contract StateRules is GameInfo {
    /// @notice The rules do not allow the move.
    error InvalidMove();
    /// @notice Where the card after a flip goes depends on the flipped card. Put a move between the two.
    error UnevenDeal();
    /// @notice The game has a `Step.Hide`, but `movesDependOnHands` is false, so no audit would check the hidden move.
    error UnauditedMove();

    /// @notice The state before the first move. A moves in it.
    function initialState() public pure virtual returns (bytes memory);

    /// @notice Who moves in a state, or gets the card. It is called only at `Move`, `Both`, `Hide` and `Deal`.
    function seatToMove(bytes memory state) public pure virtual returns (Seat);

    /// @notice The legal moves of a state, each once. There is at least one, except at `Show` and `Deal`. At `Flip`
    /// they are the cards that could come.
    function legalMovesOf(bytes memory state) public pure virtual returns (uint8[] memory);

    /// @notice The state after a move, and whether the move ends the match. Reverts with `InvalidMove()` for any move
    /// that `legalMovesOf` does not list.
    function applyMove(bytes memory state, uint8 move) public pure virtual returns (bytes memory next, Outcome outcome);

    /// @notice The board's cells, row by row from the top. Each is an index into `legend`.
    function cellsOf(bytes memory state) public pure virtual returns (uint8[] memory);

    /// @notice Optional: which steps the game has besides `Step.Move`. The referee refuses any other step. A game that
    /// has none of them needs no commit-reveal protocol, and pays nothing for one.
    /// @return rolls Whether the game has `Step.Roll`.
    /// @return sealedMoves Whether the game has `Step.Both`.
    /// @return hands Whether the game has any of `Step.Show`, `Step.Hide`, `Step.Deal` and `Step.Flip`, or a `movesFor`.
    function features() public pure virtual returns (bool rolls, bool sealedMoves, bool hands) {
        return (false, false, false);
    }

    /// @notice Optional: what happens next. At `Both`, the first move must not end the match, and the second seat's
    /// moves and their names must not depend on it. At `Show` there are no legal moves, and no `Show` follows one.
    function stepOf(bytes memory) public pure virtual returns (Step) {
        return Step.Move;
    }

    /// @notice For a game with hands: a seat's hand as its player sees it, such as "2 3 3 5 6".
    function handName(bytes memory, Seat, Hand memory) public pure virtual returns (string memory) {
        return "";
    }

    /// @notice For a game with hands: the state after A's hand and B's are shown, and whether that ends the match.
    function applyShow(bytes memory, Hand memory, Hand memory) public pure virtual returns (bytes memory, Outcome) {
        revert InvalidMove();
    }

    /// @notice For a game with cards: how many the deck has, up to 64. Cards are numbered from 0, and the deck is
    /// shuffled again after each show.
    function deckSize() public pure virtual returns (uint8) {
        return 0;
    }

    /// @notice Optional: what a card is called, such as "As".
    function cardName(uint8 card) public pure virtual returns (string memory) {
        return Defaults.moveName(card);
    }

    /// @notice For a game with `Hide` or `Deal`: the public state after such a step, whatever the move or the card was.
    function applySecret(bytes memory) public pure virtual returns (bytes memory) {
        revert InvalidMove();
    }

    /// @notice Optional: the legal moves that the mover's hand allows, such as the cards that it holds or the true answer
    /// to a shot. There is at least one. The referee takes any legal move on trust, and the audit then checks it.
    function movesFor(bytes memory state, Hand memory) public pure virtual returns (uint8[] memory) {
        return legalMovesOf(state);
    }

    /// @notice Optional: return false if the game has neither `Step.Hide` nor a `movesFor`, as in poker. The audit then
    /// checks only the cards, and saves the gas of replaying the moves.
    function movesDependOnHands() public pure virtual returns (bool) {
        return true;
    }

    /// @notice Optional: whether `movesFor` leaves exactly one move here, whatever the hand. A client then plays the move
    /// without asking. Anywhere else, an instant reply would give the hand away.
    function isForced(bytes memory) public pure virtual returns (bool) {
        return false;
    }

    /// @notice Optional: `cellsOf`, as a seat sees the board while it holds a hand. No referee reads it.
    function cellsFor(bytes memory state, Seat, Hand memory) public pure virtual returns (uint8[] memory) {
        return cellsOf(state);
    }

    /// @notice Optional: one sentence on what the show of A's hand and B's does. No referee reads it.
    function showText(bytes memory, Hand memory, Hand memory) public pure virtual returns (string memory) {
        return "";
    }

    /// @notice Optional, for bots: hidden moves that a seat could have made, given all that the state shows. The last
    /// argument is a random word. An empty list means no guess. No referee reads it.
    function guessHidden(bytes memory, Seat, uint256) public pure virtual returns (uint8[] memory) {
        return new uint8[](0);
    }

    /// @notice Optional: what a legal move is called. No two moves of a state share a name, and a name that is a number
    /// is the move's own.
    function moveName(bytes memory, uint8 move) public pure virtual returns (string memory) {
        return Defaults.moveName(move);
    }

    /// @notice `moveName` of each move, in the order of `legalMovesOf`. Override it only to make it cheaper.
    function moveNames(bytes memory state) public pure virtual returns (string[] memory names) {
        uint8[] memory moves = legalMovesOf(state);
        names = new string[](moves.length);
        for (uint256 i; i < moves.length; ++i) {
            names[i] = moveName(state, moves[i]);
        }
    }

    /// @notice Optional: other ways in which people write a legal move, accepted wherever its name is. The first is
    /// for records, such as SAN. No referee reads them.
    function moveAliases(bytes memory, uint8) public pure virtual returns (string[] memory) {
        return new string[](0);
    }

    /// @notice Optional: a key that is equal for states that count as the same. A match is drawn when a key occurs for
    /// the third time, counting the first state. Zero is never counted. Any other key adds a storage write to the move.
    /// In a game with `features`, chance or secrets decide what follows a state, so no repetition is counted.
    function repetitionKey(bytes memory) public pure virtual returns (uint192) {
        return 0;
    }

    /// @notice Optional: how good a state looks, for bots that search. Above zero favours A. No referee reads it.
    function evaluate(bytes memory) public pure virtual returns (int256) {
        return 0;
    }

    /// @notice Optional: what the board does not show, such as check or the score. No referee reads it.
    function statusText(bytes memory) public pure virtual returns (string memory) {
        return "";
    }

    /// @notice Optional: one sentence on what a legal move does in a state, such as "Hearts takes the 7". It is never
    /// given a move that is still secret. No referee reads it.
    function eventText(bytes memory, uint8) public pure virtual returns (string memory) {
        return "";
    }

    /// @notice Optional: the numbers of a state, finished or not, such as the pot or the scores. No referee reads them.
    function countersOf(bytes memory) public pure virtual returns (Counter[] memory) {
        return new Counter[](0);
    }

    /// @notice Optional: a state in the game's usual notation, such as FEN. No referee reads it.
    function positionName(bytes memory) public pure virtual returns (string memory) {
        return "";
    }

    /// @notice Optional: the game's own invariant, such as 48 seeds in all, which tests check in every state. No
    /// referee reads it.
    function isConsistent(bytes memory) public pure virtual returns (bool) {
        return true;
    }

    /// @notice For the referee: at `Both`, the legal moves of the seat whose move is applied second.
    function secondMovesOf(bytes memory state) external pure returns (uint8[] memory) {
        return legalMovesOf(_stateForSecondSeat(state));
    }

    /// @notice For the referee: `moveName` of each move of `secondMovesOf`.
    function secondMoveNames(bytes memory state) external pure returns (string[] memory) {
        return moveNames(_stateForSecondSeat(state));
    }

    /// @notice For the referee: applies a move.
    function resolveMove(bytes memory state, uint8 move) public pure returns (StepResult memory result) {
        (bytes memory next, Outcome outcome) = applyMove(state, move);
        result = _toStepResult(next, outcome);
        result.move = move;
    }

    /// @notice For a dealer: applies a move, a roll or a hidden move.
    /// @param taken `Move`, where `input` is the move; `Roll`, where `input` is a random word; or `Hide`.
    function resolveDealtStep(bytes memory state, Step taken, uint256 input) external pure returns (StepResult memory) {
        if (taken == Step.Roll) {
            uint8[] memory moves = legalMovesOf(state);
            return resolveMove(state, moves[input % moves.length]);
        }
        if (taken == Step.Hide && !movesDependOnHands()) revert UnauditedMove();
        // A dealer passes no move of more than eight bits.
        // forge-lint: disable-next-line(unsafe-typecast)
        return _resolveKnownStep(state, taken, uint8(input));
    }

    /// @notice For a dealer: applies the deck's next card. `card` is read only if `place` is the table.
    function resolveCard(bytes memory state, Place place, uint8 card) external pure returns (StepResult memory) {
        Step step = stepOf(state);
        if (!Steps.isCard(step) || _placeOfNextCard(step, state) != place) revert UnevenDeal();
        return _resolveKnownStep(state, step, card);
    }

    /// @notice For a dealer and its players: the `Place` of each card that is due now, one byte for each. The cards
    /// travel together, in one message from each player. Override it only to make it cheaper.
    /// @param limit The most cards to list.
    function cardsDue(bytes memory state, uint256 limit) external pure virtual returns (bytes memory places) {
        Outcome outcome = Outcome.Ongoing;
        while (places.length < limit && outcome == Outcome.Ongoing) {
            Step step = stepOf(state);
            if (!Steps.isCard(step)) break;
            places = abi.encodePacked(places, _placeOfNextCard(step, state));
            if (step == Step.Deal) state = applySecret(state);
            else (state, outcome) = applyMove(state, legalMovesOf(state)[0]);
        }
    }

    /// @notice For the audit: replays a step, if the mover's hand allowed it.
    /// @param step What `stepOf` gives for the state.
    /// @param move The move, roll or card, if the step has one.
    /// @param hand The mover's hand before the step, if the step has a mover.
    function replayStep(bytes memory state, Step step, uint8 move, Hand memory hand)
        external
        pure
        returns (bool isAllowed, StepResult memory result)
    {
        // A `movesFor` that tries moves on the state in place must not change what is replayed, so it gets a copy.
        isAllowed = !Steps.isChoice(step) || Steps.isAmong(move, movesFor(bytes.concat(state), hand));
        if (isAllowed) result = _resolveKnownStep(state, step, move);
    }

    /// @notice For the audit: applies a show.
    function resolveShow(bytes memory state, Hand memory a, Hand memory b)
        external
        pure
        returns (StepResult memory result)
    {
        // With the call in a branch, solc does not warn of unreachable code in games that have no `applyShow`.
        if (state.length != 0) (result.state, result.outcome) = applyShow(state, a, b);
        return _toStepResult(result.state, result.outcome);
    }

    function _resolveKnownStep(bytes memory state, Step step, uint8 move) private pure returns (StepResult memory) {
        if (step != Step.Hide && step != Step.Deal) return resolveMove(state, move);
        // With the call in a branch, solc does not warn of unreachable code in games that have no `applySecret`.
        if (state.length != 0) state = applySecret(state);
        return _toStepResult(state, Outcome.Ongoing);
    }

    function _toStepResult(bytes memory next, Outcome outcome) private pure returns (StepResult memory result) {
        result.state = next;
        result.outcome = outcome;
        if (outcome != Outcome.Ongoing) return result;

        result.step = stepOf(next);
        result.repetitionKey = repetitionKey(next);
        if (Steps.isChoice(result.step) || result.step == Step.Deal) result.seat = seatToMove(next);
    }

    function _placeOfNextCard(Step step, bytes memory state) private pure returns (Place) {
        return step == Step.Flip ? Place.Table : Place(uint8(seatToMove(state)));
    }

    function _stateForSecondSeat(bytes memory state) private pure returns (bytes memory) {
        (bytes memory next,) = applyMove(state, legalMovesOf(state)[0]);
        return next;
    }
}
