// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Area, Counter, Hand, Outcome, Owner, Seat, Shape, StateRules, Step} from "turngrid/StateRules.sol";
import {Bits} from "turngrid/libraries/Bits.sol";
import {Text} from "turngrid/libraries/Text.sol";

/// @title Leduc poker, for six hands
/// @notice The rules never see a secret until the show. The referee shuffles, deals and catches cheats.
contract Leduc is StateRules {
    struct Game {
        Step step;
        uint8 seat; // Who gets the next card, or moves, or has folded: 0 for A and 1 for B
        uint8 raises; // In this betting round
        bool hasChecked; // In this betting round
        bool hasFolded;
        uint8 tableCard; // NO_CARD until the flip
        uint8[2] stakes; // What each seat has put in the pot
        uint8 handsPlayed;
        int16 lead; // The chips that A has won from B
    }

    uint8 private constant HANDS = 6;
    uint8 private constant DECK_SIZE = 6;
    uint8 private constant NO_CARD = DECK_SIZE;
    uint8 private constant MAX_RAISES = 2;

    uint8 private constant FOLD = 0;
    uint8 private constant CALL = 1;
    uint8 private constant RAISE = 2;

    // A cell is 0 if it is empty, and FIRST_FACE plus the card if it shows one.
    uint8 private constant FACE_DOWN = 1;
    uint8 private constant FIRST_FACE = 2;

    function about() public pure override returns (string memory name, string memory purpose) {
        return ("Leduc", "Poker with six cards. Whoever has won more chips after six hands wins.");
    }

    function howToPlay() public pure override returns (string memory) {
        return "The deck has two jacks, two queens and two kings. Red and Blue each put 1 chip in the pot, and get one "
            "card. They bet, one card is turned up, and they bet again. A raise is 2 chips in the first round and 4 "
            "in the second, and a round has at most two. A pair wins the pot, or else the higher card. The players "
            "take turns to open a hand. A move is check, call, raise or fold.";
    }

    function features() public pure override returns (bool rolls, bool sealedMoves, bool hands) {
        return (false, false, true);
    }

    function deckSize() public pure override returns (uint8) {
        return DECK_SIZE;
    }

    function initialState() public pure override returns (bytes memory) {
        return _newHand(0, 0);
    }

    function stepOf(bytes memory state) public pure override returns (Step) {
        return abi.decode(state, (Game)).step;
    }

    function seatToMove(bytes memory state) public pure override returns (Seat) {
        return Seat(abi.decode(state, (Game)).seat);
    }

    function legalMovesOf(bytes memory state) public pure override returns (uint8[] memory) {
        return Bits.positions(_legalMoves(abi.decode(state, (Game))));
    }

    /// @notice A card has been dealt face down: first to A, and then to B.
    function applySecret(bytes memory state) public pure override returns (bytes memory) {
        Game memory game = abi.decode(state, (Game));
        if (game.seat == 0) game.seat = 1;
        else _startBetting(game);
        return abi.encode(game);
    }

    /// @notice A player has moved, or the table's card has been turned up.
    function applyMove(bytes memory state, uint8 move) public pure override returns (bytes memory, Outcome) {
        Game memory game = abi.decode(state, (Game));
        if ((_legalMoves(game) >> move) & 1 == 0) revert InvalidMove();

        uint8 other = 1 - game.seat;
        if (game.step == Step.Flip) {
            game.tableCard = move;
            _startBetting(game);
        } else if (move == FOLD) {
            game.hasFolded = true;
            game.step = Step.Show;
        } else if (move == RAISE) {
            game.stakes[game.seat] = game.stakes[other] + (game.tableCard == NO_CARD ? 2 : 4);
            game.raises += 1;
            game.seat = other;
        } else if (game.raises == 0 && !game.hasChecked) {
            game.hasChecked = true;
            game.seat = other;
        } else {
            game.stakes[game.seat] = game.stakes[other];
            game.step = game.tableCard == NO_CARD ? Step.Flip : Step.Show;
        }
        return (abi.encode(game), Outcome.Ongoing);
    }

    /// @notice The hand is over, and both cards are shown. The deck is then shuffled again.
    function applyShow(bytes memory state, Hand memory a, Hand memory b)
        public
        pure
        override
        returns (bytes memory, Outcome outcome)
    {
        Game memory game = abi.decode(state, (Game));
        int16 lead = game.lead + _winnings(game, a, b);
        uint8 handsPlayed = game.handsPlayed + 1;
        if (handsPlayed == HANDS) outcome = lead > 0 ? Outcome.AWins : lead < 0 ? Outcome.BWins : Outcome.Draw;
        return (_newHand(handsPlayed, lead), outcome);
    }

    function handName(bytes memory, Seat, Hand memory hand) public pure override returns (string memory) {
        return hand.cards.length == 0 ? "" : cardName(hand.cards[0]);
    }

    function boardShape() public pure override returns (uint8 columns, uint8 rows) {
        return (3, 1);
    }

    /// @notice A's card, the table's and B's, as a spectator sees them.
    function cellsOf(bytes memory state) public pure override returns (uint8[] memory cells) {
        Game memory game = abi.decode(state, (Game));
        cells = new uint8[](3);
        if (game.step != Step.Deal || game.seat == 1) cells[0] = FACE_DOWN;
        if (game.tableCard != NO_CARD) cells[1] = FIRST_FACE + game.tableCard;
        if (game.step != Step.Deal) cells[2] = FACE_DOWN;
    }

    // The public functions below are optional. They name things, draw the table and guide the bots.

    /// @notice A player also sees its own card.
    function cellsFor(bytes memory state, Seat seat, Hand memory hand)
        public
        pure
        override
        returns (uint8[] memory cells)
    {
        cells = cellsOf(state);
        if (hand.cards.length != 0) cells[seat == Seat.A ? 0 : 2] = FIRST_FACE + hand.cards[0];
    }

    function cardName(uint8 card) public pure override returns (string memory) {
        return ["Jh", "Js", "Qh", "Qs", "Kh", "Ks"][card];
    }

    function moveName(bytes memory state, uint8 move) public pure override returns (string memory) {
        Game memory game = abi.decode(state, (Game));
        if (game.step != Step.Move) return cardName(move);
        return move == CALL && game.raises == 0 ? "check" : ["fold", "call", "raise"][move];
    }

    function eventText(bytes memory state, uint8 move) public pure override returns (string memory) {
        Game memory game = abi.decode(state, (Game));
        if (game.step == Step.Flip) return string.concat("The table's card is ", cardName(move), ".");
        if (game.step == Step.Deal) return string.concat(_name(game.seat), " is dealt ", cardName(move), ".");
        return string.concat(_name(game.seat), " ", moveName(state, move), "s.");
    }

    function showText(bytes memory state, Hand memory a, Hand memory b) public pure override returns (string memory) {
        string memory cards = string.concat("Red had ", cardName(a.cards[0]), ", and Blue had ", cardName(b.cards[0]));
        int16 won = _winnings(abi.decode(state, (Game)), a, b);
        if (won == 0) return string.concat("The pot is split. ", cards, ".");
        return
            string.concat(_name(won > 0 ? 0 : 1), " wins ", Text.signedDecimal(won > 0 ? won : -won), ". ", cards, ".");
    }

    function statusText(bytes memory state) public pure override returns (string memory) {
        Game memory game = abi.decode(state, (Game));
        if (game.handsPlayed == HANDS) return "";
        return string.concat("Hand ", Text.decimal(game.handsPlayed + 1), " of ", Text.decimal(HANDS), ".");
    }

    function countersOf(bytes memory state) public pure override returns (Counter[] memory counters) {
        Game memory game = abi.decode(state, (Game));
        counters = new Counter[](game.handsPlayed == HANDS ? 2 : 3);
        counters[0] = Counter("Score", Owner.A, game.lead);
        counters[1] = Counter("Score", Owner.B, -game.lead);
        if (counters.length == 3) counters[2] = Counter("Pot", Owner.Nobody, _signed(game.stakes[0] + game.stakes[1]));
    }

    function legend() public pure override returns (string[] memory symbols) {
        symbols = new string[](FIRST_FACE + DECK_SIZE);
        symbols[0] = ".";
        symbols[FACE_DOWN] = "??";
        for (uint8 card = 0; card < DECK_SIZE; ++card) {
            symbols[FIRST_FACE + card] = cardName(card);
        }
    }

    function pieceStyle(uint8 value) public pure override returns (Shape, Owner) {
        return (value == FACE_DOWN ? Shape.CardBack : Shape.Card, Owner.Nobody);
    }

    function boardAreas() public pure override returns (Area[] memory areas) {
        areas = new Area[](3);
        areas[0] = Area({name: "Card", owner: Owner.A, column: 0, row: 0, columns: 1, rows: 1});
        areas[1] = Area({name: "Table", owner: Owner.Nobody, column: 1, row: 0, columns: 1, rows: 1});
        areas[2] = Area({name: "Card", owner: Owner.B, column: 2, row: 0, columns: 1, rows: 1});
    }

    function seatNames() public pure override returns (string memory a, string memory b) {
        return (_name(0), _name(1));
    }

    function evaluate(bytes memory state) public pure override returns (int256) {
        return abi.decode(state, (Game)).lead;
    }

    function _newHand(uint8 handsPlayed, int16 lead) private pure returns (bytes memory) {
        Game memory game;
        game.step = Step.Deal;
        game.tableCard = NO_CARD;
        game.stakes = [1, 1];
        game.handsPlayed = handsPlayed;
        game.lead = lead;
        return abi.encode(game);
    }

    function _startBetting(Game memory game) private pure {
        game.step = Step.Move;
        game.seat = game.handsPlayed % 2;
        game.raises = 0;
        game.hasChecked = false;
    }

    /// @dev A bit for each legal move. Any card could be flipped, since the rules do not know which have been dealt.
    function _legalMoves(Game memory game) private pure returns (uint256 moves) {
        if (game.step == Step.Flip) return 2 ** DECK_SIZE - 1;
        if (game.step != Step.Move) return 0;
        moves = 2 ** CALL;
        if (game.raises > 0) moves += 2 ** FOLD;
        if (game.raises < MAX_RAISES) moves += 2 ** RAISE;
    }

    /// @dev The chips that A wins from B in a hand that is over.
    function _winnings(Game memory game, Hand memory a, Hand memory b) private pure returns (int16) {
        int16 stake = _signed(game.stakes[game.seat]);
        if (game.hasFolded) return game.seat == 0 ? -stake : stake;
        uint8 strengthA = _strength(a.cards[0], game.tableCard);
        uint8 strengthB = _strength(b.cards[0], game.tableCard);
        if (strengthA == strengthB) return 0;
        return strengthA > strengthB ? stake : -stake;
    }

    /// @dev 0 for a jack, 1 for a queen, 2 for a king and 3 for a pair.
    function _strength(uint8 card, uint8 tableCard) private pure returns (uint8) {
        return card / 2 == tableCard / 2 ? 3 : card / 2;
    }

    function _signed(uint8 chips) private pure returns (int16) {
        return int16(uint16(chips));
    }

    function _name(uint8 seat) private pure returns (string memory) {
        return seat == 0 ? "Red" : "Blue";
    }
}
