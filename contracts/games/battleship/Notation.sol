// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Text} from "../../libraries/Text.sol";
import {Battle, HIT, MISS, SUNK, Sea} from "./Battle.sol";
import {CELLS, SHIPS, SIZE, Sets, Ships} from "./Ships.sol";

/// @dev The values of cells.
enum Mark {
    Water,
    ShipOfA,
    ShipOfB,
    Miss,
    Hit,
    Sinking,
    Target
}

/// @title The two seas, and the words for cells, ships and answers
/// @dev A's sea is on the left and B's on the right, with an empty column between them.
library Notation {
    using Sets for uint256;

    uint8 internal constant COLUMNS = 21;
    uint8 internal constant ROWS = 10;
    bytes10 private constant COLUMN_LETTERS = "abcdefghij";

    function seatName(uint256 seat) internal pure returns (string memory) {
        return seat == 0 ? "Red" : "Blue";
    }

    function moveName(Battle memory battle, uint256 move) internal pure returns (string memory) {
        if (battle.isPlacing()) return _placementName(battle.nextShip(), move);
        if (move < MISS) return _cellName(move);
        if (move >= SUNK) return string.concat("sunk ", _shipName(move - SUNK));
        return move == HIT ? "hit" : "miss";
    }

    /// @notice A ship can also be written from its other end, or as its first cell and a direction.
    function placementAliases(uint256 ship, uint256 placement) internal pure returns (string[] memory aliases) {
        string memory first = _cellName(placement % CELLS);
        aliases = new string[](3);
        aliases[0] = _placementName(ship, placement);
        aliases[1] = string.concat(_cellName(_lastCell(ship, placement)), "-", first);
        aliases[2] = string.concat(first, placement < CELLS ? " across" : " down");
    }

    function fleetName(uint8[] memory fleet) internal pure returns (string memory name) {
        for (uint256 ship; ship < fleet.length; ++ship) {
            name = string.concat(name, ship == 0 ? "" : " ", _placementName(ship, fleet[ship]));
        }
    }

    function eventText(Battle memory battle, uint256 move) internal pure returns (string memory) {
        if (battle.isPlacing()) {
            string memory placing =
                string.concat(seatName(battle.mover()), " places the ", _shipName(battle.nextShip()));
            return string.concat(placing, " on ", moveName(battle, move), ".");
        }
        string memory action;
        if (move < MISS) action = " fires";
        else if (move < SUNK) action = move == HIT ? " hits a ship" : " misses";
        else action = string.concat(" sinks the ", _shipName(move - SUNK));
        return
            string.concat(seatName(battle.shooter), action, " at ", _cellName(move < MISS ? move : battle.target), ".");
    }

    function status(Battle memory battle) internal pure returns (string memory) {
        if (!battle.isPlacing()) return string.concat(_afloat(battle, 0), " ", _afloat(battle, 1));
        uint256 ship = battle.nextShip();
        string memory placing = string.concat(seatName(battle.mover()), " places the ", _shipName(ship));
        return string.concat(placing, ", which is ", Text.decimal(Ships.lengthOf(ship)), " cells long.");
    }

    function legend() internal pure returns (string[] memory symbols) {
        bytes memory letters = ".RBox#?";
        symbols = new string[](letters.length);
        for (uint256 i; i < letters.length; ++i) {
            symbols[i] = string(bytes.concat(letters[i]));
        }
    }

    function cellNames() internal pure returns (string[] memory names) {
        names = new string[](uint256(COLUMNS) * ROWS);
        for (uint256 cell; cell < CELLS; ++cell) {
            names[_onGrid(0, cell)] = _cellName(cell);
            names[_onGrid(1, cell)] = names[_onGrid(0, cell)];
        }
    }

    /// @param ships The cells of A's and B's ships, as far as the viewer knows them.
    function cellsOf(Battle memory battle, uint256[2] memory ships) internal pure returns (uint8[] memory cells) {
        cells = new uint8[](uint256(COLUMNS) * ROWS);
        for (uint256 seat; seat < 2; ++seat) {
            Sea memory sea = battle.seas[seat];
            _draw(cells, seat, ships[seat], seat == 0 ? Mark.ShipOfA : Mark.ShipOfB);
            _draw(cells, seat, sea.shots & ~sea.hits, Mark.Miss);
            _draw(cells, seat, sea.hits, Mark.Hit);
            _draw(cells, seat, sea.sinkingShots(), Mark.Sinking);
        }
        if (battle.isAnswering()) _draw(cells, battle.mover(), battle.target.only(), Mark.Target);
    }

    function _draw(uint8[] memory cells, uint256 seat, uint256 set, Mark mark) private pure {
        for (uint256 cell; set >> cell != 0; ++cell) {
            if (set.has(cell)) cells[_onGrid(seat, cell)] = uint8(mark);
        }
    }

    // slither-disable-next-line divide-before-multiply
    function _onGrid(uint256 seat, uint256 cell) private pure returns (uint256) {
        unchecked {
            return (COLUMNS * (cell / SIZE)) + ((SIZE + 1) * seat) + (cell % SIZE);
        }
    }

    /// @dev Such as "Red has afloat: carrier, destroyer."
    function _afloat(Battle memory battle, uint256 seat) private pure returns (string memory) {
        string memory list = "";
        for (uint256 ship; ship < SHIPS; ++ship) {
            if (battle.seas[seat].isSunk(ship)) continue;
            list = string.concat(list, bytes(list).length == 0 ? "" : ", ", _shipName(ship));
        }
        return string.concat(seatName(seat), bytes(list).length == 0 ? " has no ship left" : " has afloat: ", list, ".");
    }

    function _placementName(uint256 ship, uint256 placement) private pure returns (string memory) {
        return string.concat(_cellName(placement % CELLS), "-", _cellName(_lastCell(ship, placement)));
    }

    function _lastCell(uint256 ship, uint256 placement) private pure returns (uint256) {
        return (placement % CELLS) + ((Ships.lengthOf(ship) - 1) * (placement < CELLS ? 1 : SIZE));
    }

    function _cellName(uint256 cell) private pure returns (string memory) {
        return string(abi.encodePacked(COLUMN_LETTERS[cell % SIZE], Text.decimal((cell / SIZE) + 1)));
    }

    function _shipName(uint256 ship) private pure returns (string memory) {
        return ["carrier", "battleship", "cruiser", "submarine", "destroyer"][ship];
    }
}
