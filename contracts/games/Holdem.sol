// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Area, Counter, Hand, Outcome, Owner, Place, Seat, Shape, StateRules, Step, Surface} from "../StateRules.sol";
import {Notation} from "./holdem/Notation.sol";
import {DECK_SIZE, FACE_DOWN, FIRST_FACE, FOLD, HOLE_CARDS, STACK, Stage, Table, Tables} from "./holdem/Table.sol";

// Chips and cards are below 256.
// forge-lint: disable-start(unsafe-typecast)

/// @title Heads-up no-limit Texas hold'em, for ten hands
/// @notice A is Red. A move is the mover's whole bet in this betting round, or 255 to fold. As in the Annual Computer
/// Poker Competition, the stacks are reset for each hand, and the winnings are added up.
contract Holdem is StateRules {
    function about() public pure override returns (string memory name, string memory purpose) {
        return ("Holdem", "Two agents play ten hands of no-limit Texas hold'em, and whoever wins more chips wins.");
    }

    function howToPlay() public pure override returns (string memory) {
        return "Heads-up no-limit Texas hold'em. A is Red (the bottom row) and B is Blue (the top row). Whoever has "
            "won more chips after 10 hands wins. Each hand starts with 50 chips each and blinds of 1 and 2. Red has "
            "the small blind first, and then it alternates. The small blind moves first before the flop, and last "
            "after it. The best five of your two cards and the five in the middle row win the pot. A card is its rank "
            "and suit: As, Td, 7h, 2c. A move is fold, check, call, bet 6 or raise 12, where the number is your whole "
            "bet in this betting round. A bet or a raise adds at least 2, and at least as much as the last raise, "
            "unless it is all in. Both players' cards are shown after every hand, even after a fold.";
    }

    function features() public pure override returns (bool rolls, bool sealedMoves, bool hands) {
        return (false, false, true);
    }

    function movesDependOnHands() public pure override returns (bool) {
        return false;
    }

    function deckSize() public pure override returns (uint8) {
        return DECK_SIZE;
    }

    function initialState() public pure override returns (bytes memory) {
        Table memory table = Tables.decode("");
        table.startHand();
        return table.encode();
    }

    function stepOf(bytes memory state) public pure override returns (Step) {
        Stage stage = Tables.stageOf(state);
        if (stage == Stage.Betting) return Step.Move;
        if (stage == Stage.Dealing) return Step.Deal;
        return stage == Stage.Flipping ? Step.Flip : Step.Show;
    }

    function seatToMove(bytes memory state) public pure override returns (Seat) {
        return Seat(Tables.moverOf(state));
    }

    function legalMovesOf(bytes memory state) public pure override returns (uint8[] memory moves) {
        Table memory table = Tables.decode(state);
        if (table.stage == Stage.Betting) return _bets(table);
        if (table.stage == Stage.Flipping) return _cardsToCome(table);
    }

    function applyMove(bytes memory state, uint8 move) public pure override returns (bytes memory, Outcome) {
        Table memory table = Tables.decode(state);
        if (table.stage == Stage.Betting && table.isLegalBet(move)) {
            table.act(move);
        } else if (table.stage == Stage.Flipping && move < DECK_SIZE && (table.flipped() >> move) & 1 == 0) {
            table.deal(FIRST_FACE + move);
        } else {
            revert InvalidMove();
        }
        return (table.encode(), Outcome.Ongoing);
    }

    function applySecret(bytes memory state) public pure override returns (bytes memory) {
        Table memory table = Tables.decode(state);
        if (table.stage != Stage.Dealing) revert InvalidMove();
        table.deal(FACE_DOWN);
        return table.encode();
    }

    function applyShow(bytes memory state, Hand memory a, Hand memory b)
        public
        pure
        override
        returns (bytes memory next, Outcome outcome)
    {
        Table memory table = _shown(state, a, b);
        table.lead += table.winnings();
        ++table.handsPlayed;
        table.startHand();
        if (table.isOver()) outcome = table.lead > 0 ? Outcome.AWins : table.lead < 0 ? Outcome.BWins : Outcome.Draw;
        return (table.encode(), outcome);
    }

    /// @dev The inherited function would list the whole deck for each card of the flop.
    function cardsDue(bytes memory state, uint256 limit) external pure override returns (bytes memory places) {
        Table memory table = Tables.decode(state);
        while (places.length < limit && (table.stage == Stage.Dealing || table.stage == Stage.Flipping)) {
            places = abi.encodePacked(places, table.stage == Stage.Dealing ? Place(table.mover) : Place.Table);
            table.deal(FACE_DOWN);
        }
    }

    function handName(bytes memory, Seat, Hand memory hand) public pure override returns (string memory) {
        return Notation.cardNames(hand.cards);
    }

    function cardName(uint8 card) public pure override returns (string memory) {
        return Notation.cardName(card);
    }

    function cellsOf(bytes memory state) public pure override returns (uint8[] memory) {
        return Notation.cellsOf(Tables.decode(state));
    }

    function cellsFor(bytes memory state, Seat seat, Hand memory hand) public pure override returns (uint8[] memory) {
        Table memory table = Tables.decode(state);
        table.turnUp(uint256(seat), hand.cards);
        return Notation.cellsOf(table);
    }

    function boardShape() public pure override returns (uint8 columns, uint8 rows) {
        return (Notation.COLUMNS, Notation.ROWS);
    }

    function boardAreas() public pure override returns (Area[] memory areas) {
        areas = new Area[](3);
        areas[0] = Area({name: "Cards", owner: Owner.B, column: 0, row: 0, columns: 2, rows: 1});
        areas[1] = Area({name: "Table", owner: Owner.Nobody, column: 0, row: 1, columns: Notation.COLUMNS, rows: 1});
        areas[2] = Area({name: "Cards", owner: Owner.A, column: 0, row: 2, columns: 2, rows: 1});
    }

    function legend() public pure override returns (string[] memory) {
        return Notation.legend();
    }

    function seatNames() public pure override returns (string memory a, string memory b) {
        return (Notation.seatName(0), Notation.seatName(1));
    }

    function boardStyle() public pure override returns (Surface surface, Owner top, uint24 colourA, uint24 colourB) {
        return (Surface.Plain, Owner.Nobody, 0, 0);
    }

    function pieceStyle(uint8 value) public pure override returns (Shape shape, Owner owner) {
        return (value == FACE_DOWN ? Shape.CardBack : Shape.Card, Owner.Nobody);
    }

    function moveName(bytes memory state, uint8 move) public pure override returns (string memory) {
        Table memory table = Tables.decode(state);
        return table.stage == Stage.Betting ? Notation.betName(table, move) : Notation.cardName(move);
    }

    function moveAliases(bytes memory state, uint8 move) public pure override returns (string[] memory aliases) {
        Table memory table = Tables.decode(state);
        if (table.stage == Stage.Betting) return Notation.betAliases(table, move);
    }

    function eventText(bytes memory state, uint8 move) public pure override returns (string memory) {
        Table memory table = Tables.decode(state);
        return table.stage == Stage.Betting ? Notation.betText(table, move) : Notation.cardText(table, move);
    }

    function showText(bytes memory state, Hand memory a, Hand memory b) public pure override returns (string memory) {
        return Notation.showText(_shown(state, a, b));
    }

    function statusText(bytes memory state) public pure override returns (string memory) {
        return Notation.status(Tables.decode(state));
    }

    /// @dev The pot includes this betting round's bets. Only the score is left when the match is over.
    function countersOf(bytes memory state) public pure override returns (Counter[] memory counters) {
        Table memory table = Tables.decode(state);
        counters = new Counter[](table.isOver() ? 2 : 7);
        for (uint256 seat; seat < 2; ++seat) {
            Owner owner = Owner(seat + 1);
            counters[seat] = Counter("Score", owner, seat == 0 ? table.lead : -table.lead);
            if (table.isOver()) continue;
            counters[2 + seat] = Counter("Stack", owner, int256(table.allIn() - table.bets[seat]));
            counters[4 + seat] = Counter("Bet", owner, int256(table.bets[seat]));
        }
        if (!table.isOver()) counters[6] = Counter("Pot", Owner.Nobody, int256(table.pot()));
    }

    /// @dev The chips that A has won, with those of a hand that has just been folded.
    function evaluate(bytes memory state) public pure override returns (int256) {
        Table memory table = Tables.decode(state);
        return table.stage == Stage.Folded ? table.lead + table.winnings() : table.lead;
    }

    /// @dev Nobody has put in more than its stack, or won more than a stack in each hand.
    function isConsistent(bytes memory state) public pure override returns (bool) {
        Table memory table = Tables.decode(state);
        int256 most = int256(STACK * table.handsPlayed);
        return table.staked + table.highBet() <= STACK && table.lead <= most && table.lead >= -most;
    }

    /// @dev The check or the call, the raises, and the fold if there is a bet to call.
    function _bets(Table memory table) private pure returns (uint8[] memory moves) {
        uint256 least = table.leastRaise();
        uint256 raises = table.allIn() + 1 - least;
        bool canFold = table.toCall() != 0;
        moves = new uint8[](raises + (canFold ? 2 : 1));
        moves[0] = uint8(table.highBet());
        unchecked {
            for (uint256 i; i < raises; ++i) {
                moves[i + 1] = uint8(least + i);
            }
        }
        if (canFold) moves[raises + 1] = FOLD;
    }

    function _cardsToCome(Table memory table) private pure returns (uint8[] memory cards) {
        uint256 flipped = table.flipped();
        cards = new uint8[](DECK_SIZE + HOLE_CARDS - table.dealt);
        uint256 count = 0;
        unchecked {
            for (uint256 card; card < DECK_SIZE; ++card) {
                if ((flipped >> card) & 1 == 0) cards[count++] = uint8(card);
            }
        }
    }

    function _shown(bytes memory state, Hand memory a, Hand memory b) private pure returns (Table memory table) {
        table = Tables.decode(state);
        if (stepOf(state) != Step.Show) revert InvalidMove();
        table.turnUp(0, a.cards);
        table.turnUp(1, b.cards);
    }
}
// forge-lint: disable-end(unsafe-typecast)
