// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Corners} from "../src/Corners.sol";
import {DEALER_CODE, REFEREE_CODE} from "./RefereeCode.sol";

/// @dev The part of forge-std's `Vm` that this needs.
interface Cheats {
    function broadcast() external;
    function getCode(string calldata artifact) external view returns (bytes memory);
}

/// @notice Deploys the rules and their referee where `turngrid deploy` would, and sends only what is missing.
/// Afterwards, `turngrid deploy --address GAME` verifies and records it.
contract Deploy {
    uint64 private constant TURN_TIMEOUT = 12 hours;
    uint64 private constant OFFER_TIMEOUT = 48 hours;

    Cheats private constant CHEATS = Cheats(address(uint160(uint256(keccak256("hevm cheat code")))));
    address private constant CREATE2_FACTORY = 0x4e59b44847b379578588920cA78FbF26c0B4956C;
    bytes32 private constant SALT = 0;

    function run() external returns (address game, address rules) {
        rules = _deploy(CHEATS.getCode(type(Corners).name));
        // Only `DealtRules` say what step a position is at.
        (bool isDealt,) = rules.staticcall(abi.encodeWithSignature("stepOf(uint192)", Corners(rules).initialBoard()));
        bytes memory referee = isDealt ? DEALER_CODE : REFEREE_CODE;
        game = _deploy(bytes.concat(referee, abi.encode(rules, TURN_TIMEOUT, OFFER_TIMEOUT)));
    }

    function _deploy(bytes memory initCode) private returns (address place) {
        bytes32 hash = keccak256(abi.encodePacked(bytes1(0xff), CREATE2_FACTORY, SALT, keccak256(initCode)));
        place = address(uint160(uint256(hash)));
        if (place.code.length != 0) return place;

        require(CREATE2_FACTORY.code.length != 0, "the chain has no CREATE2 factory: `turngrid deploy` puts it there");
        CHEATS.broadcast();
        (bool done,) = CREATE2_FACTORY.call(bytes.concat(SALT, initCode));
        require(done, "the deployment failed: `turngrid deploy --dry-run` says why");
    }
}
