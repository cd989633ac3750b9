// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Area, Counter, Hand, Outcome, Owner, Seat, Shape, StateRules, Step, Surface} from "../StateRules.sol";
import {Bits} from "../libraries/Bits.sol";
import {Battle, Battles, MISS, NO_TARGET, SUNK, Sea} from "./battleship/Battle.sol";
import {Guess} from "./battleship/Guess.sol";
import {Mark, Notation} from "./battleship/Notation.sol";
import {ALL_CELLS, CELLS, SHIPS, Sets, Ships} from "./battleship/Ships.sol";

/// @title Battleship, with five ships each on 10 by 10 cells
/// @notice A is Red. Each ship is placed by a hidden move. Each shot is a move, and so is the opponent's answer, which
/// the audit checks against the fleet when the match ends.
contract Battleship is StateRules {
    using Sets for uint256;

    function about() public pure override returns (string memory name, string memory purpose) {
        return ("Battleship", "Two agents hide five ships each, and take turns to fire until one fleet is sunk.");
    }

    function howToPlay() public pure override returns (string memory) {
        return "Battleship. A is Red, whose sea is on the left, and B is Blue, on the right. Each sea has the columns "
            "a to j and the rows 1 to 10, from the top. First place your five ships in secret: the carrier (5 cells), "
            "battleship (4), cruiser (3), submarine (3) and destroyer (2). A ship is written as its two ends, such as "
            "a1-e1 or c3-c6. Ships may touch, but not overlap. Then take turns to fire one shot at a new cell of the "
            "other sea, such as b7. Red fires first. Each shot is answered with miss (o), hit (x), or the name of the "
            "ship that it sinks (#). You see only your own ships (R or B). The first to sink all five ships wins. A "
            "false answer loses the match.";
    }

    function features() public pure override returns (bool rolls, bool sealedMoves, bool hands) {
        return (false, false, true);
    }

    function initialState() public pure override returns (bytes memory) {
        Battle memory battle = Battles.decode(new bytes(96));
        battle.target = NO_TARGET;
        return battle.encode();
    }

    function stepOf(bytes memory state) public pure override returns (Step) {
        return Battles.decode(state).isPlacing() ? Step.Hide : Step.Move;
    }

    function seatToMove(bytes memory state) public pure override returns (Seat) {
        return Seat(Battles.decode(state).mover());
    }

    function legalMovesOf(bytes memory state) public pure override returns (uint8[] memory) {
        Battle memory battle = Battles.decode(state);
        if (battle.isPlacing()) return _placements(battle, 0);
        if (!battle.isAnswering()) return _shots(battle);

        uint256 answers = 0;
        for (uint256 answer = MISS; answer < SUNK + SHIPS; ++answer) {
            if (battle.underFire().allows(battle.target, answer)) answers |= answer.only();
        }
        return Bits.positions(answers);
    }

    /// @dev The first four ships cover 15 cells, which always leaves room for the next.
    function movesFor(bytes memory state, Hand memory hand) public pure override returns (uint8[] memory moves) {
        Battle memory battle = Battles.decode(state);
        if (battle.isPlacing()) return _placements(battle, Ships.cellsOfFleet(hand.hidden));
        if (!battle.isAnswering()) return _shots(battle);

        moves = new uint8[](1);
        moves[0] = battle.underFire().trueAnswer(battle.target, hand.hidden);
    }

    function isForced(bytes memory state) public pure override returns (bool) {
        return Battles.decode(state).isAnswering();
    }

    function applySecret(bytes memory state) public pure override returns (bytes memory) {
        Battle memory battle = Battles.decode(state);
        if (!battle.isPlacing()) revert InvalidMove();
        ++battle.placed;
        return battle.encode();
    }

    function applyMove(bytes memory state, uint8 move) public pure override returns (bytes memory, Outcome outcome) {
        Battle memory battle = Battles.decode(state);
        Sea memory sea = battle.underFire();
        if (!battle.isAnswering()) {
            if (battle.isPlacing() || move >= CELLS || sea.shots.has(move)) revert InvalidMove();
            battle.target = move;
            return (battle.encode(), Outcome.Ongoing);
        }

        if (!sea.allows(battle.target, move)) revert InvalidMove();
        sea.record(battle.target, move);
        // Only a player who gives false answers has a ship left after a shot at every cell.
        bool isBeaten = (move >= SUNK && sea.shipsAfloat() == 0) || sea.shots == ALL_CELLS;
        if (isBeaten) outcome = battle.shooter == 0 ? Outcome.AWins : Outcome.BWins;
        battle.target = NO_TARGET;
        // slither-disable-next-line incorrect-exp
        battle.shooter ^= 1;
        return (battle.encode(), outcome);
    }

    function guessHidden(bytes memory state, Seat seat, uint256 random) public pure override returns (uint8[] memory) {
        Battle memory battle = Battles.decode(state);
        uint8[] memory fleet = Guess.fleetIn(battle.seas[uint256(seat)], random);
        uint256 before = SHIPS * uint256(seat);
        if (battle.placed >= before + SHIPS) return fleet;

        uint8[] memory placed = new uint8[](battle.placed > before ? battle.placed - before : 0);
        for (uint256 ship; ship < placed.length; ++ship) {
            placed[ship] = fleet[ship];
        }
        return placed;
    }

    function handName(bytes memory, Seat, Hand memory hand) public pure override returns (string memory) {
        return Notation.fleetName(hand.hidden);
    }

    function cellsOf(bytes memory state) public pure override returns (uint8[] memory) {
        return Notation.cellsOf(Battles.decode(state), [uint256(0), 0]);
    }

    function cellsFor(bytes memory state, Seat seat, Hand memory hand) public pure override returns (uint8[] memory) {
        uint256[2] memory ships = [uint256(0), 0];
        ships[uint256(seat)] = Ships.cellsOfFleet(hand.hidden);
        return Notation.cellsOf(Battles.decode(state), ships);
    }

    function boardShape() public pure override returns (uint8 columns, uint8 rows) {
        return (Notation.COLUMNS, Notation.ROWS);
    }

    function boardAreas() public pure override returns (Area[] memory areas) {
        areas = new Area[](2);
        areas[0] = Area({name: "Fleet", owner: Owner.A, column: 0, row: 0, columns: 10, rows: 10});
        areas[1] = Area({name: "Fleet", owner: Owner.B, column: 11, row: 0, columns: 10, rows: 10});
    }

    function legend() public pure override returns (string[] memory) {
        return Notation.legend();
    }

    function cellNames() public pure override returns (string[] memory) {
        return Notation.cellNames();
    }

    function seatNames() public pure override returns (string memory a, string memory b) {
        return (Notation.seatName(0), Notation.seatName(1));
    }

    function boardStyle() public pure override returns (Surface surface, Owner top, uint24 colourA, uint24 colourB) {
        return (Surface.Plain, Owner.Nobody, 0, 0);
    }

    function pieceStyle(uint8 value) public pure override returns (Shape shape, Owner owner) {
        if (value <= uint8(Mark.ShipOfB)) return (Shape.Block, Owner(value));
        if (value == uint8(Mark.Miss)) return (Shape.Dot, Owner.Nobody);
        return (value == uint8(Mark.Target) ? Shape.Ring : Shape.Burst, Owner.Nobody);
    }

    function moveName(bytes memory state, uint8 move) public pure override returns (string memory) {
        return Notation.moveName(Battles.decode(state), move);
    }

    function moveAliases(bytes memory state, uint8 move) public pure override returns (string[] memory aliases) {
        Battle memory battle = Battles.decode(state);
        if (battle.isPlacing()) return Notation.placementAliases(battle.nextShip(), move);
    }

    function eventText(bytes memory state, uint8 move) public pure override returns (string memory) {
        return Notation.eventText(Battles.decode(state), move);
    }

    function statusText(bytes memory state) public pure override returns (string memory) {
        return Notation.status(Battles.decode(state));
    }

    function countersOf(bytes memory state) public pure override returns (Counter[] memory counters) {
        Battle memory battle = Battles.decode(state);
        counters = new Counter[](2);
        for (uint256 seat; seat < 2; ++seat) {
            counters[seat] = Counter("Ships", Owner(seat + 1), int256(battle.seas[seat].shipsAfloat()));
        }
    }

    /// @dev A's lead in hits.
    function evaluate(bytes memory state) public pure override returns (int256) {
        Battle memory battle = Battles.decode(state);
        return 100 * (int256(battle.seas[1].hits.size()) - int256(battle.seas[0].hits.size()));
    }

    function _placements(Battle memory battle, uint256 taken) private pure returns (uint8[] memory) {
        return Bits.positions(Ships.placementsWithin(battle.nextShip(), ~taken));
    }

    function _shots(Battle memory battle) private pure returns (uint8[] memory) {
        return Bits.positions(ALL_CELLS & ~battle.underFire().shots);
    }
}
