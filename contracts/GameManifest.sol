// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {AppMeta} from "./AppMeta.sol";
import {Json, JsonValue} from "./libraries/Json.sol";

/// @title The part of the manifest that all games share
abstract contract GameManifest is AppMeta {
    using Json for JsonValue;

    constructor(string memory name, string memory purpose) AppMeta(name, purpose, Caller.Any, true) {
        JsonValue memory id = Json.list(Json.number(1));
        JsonValue memory move = id.and(Json.number(0));
        JsonValue memory none = Json.word(0);
        _writable("createMatch()", Json.list());
        _writable("joinMatch(uint256)", id);
        _writable("issueChallenge(address,bytes32)", Json.list(Json.account(address(0))).and(none));
        _writable("acceptChallenge(uint256,bytes32)", id.and(none));
        _writable("cancelMatch(uint256)", id);
        _writable("playMove(uint256,uint8)", move);
        _writable("submitMove(uint256,uint8,uint16,bytes32)", move.and(Json.number(0)).and(none));
        _writable("resign(uint256)", id);
        _writable("claimTimeout(uint256)", id);
        _writable("conclude(uint256,bytes32,bytes32)", id.and(none).and(none));
        _writable("rematch(uint256,bytes32)", id.and(none));
        _writable("concludeAndRematch(uint256,bytes32,bytes32,bytes32)", id.and(none).and(none).and(none));
        _writable("setDoctrine(bytes32)", Json.list(Json.word(keccak256("Take the centre."))));
        _writable("publishNote(string)", Json.list(Json.text("Take the centre.")));
        _firstCall("createMatch()", Json.list(), "GameCreated(uint256,address)");
        _readVerification("hasLiveMatch(address)", Json.list(Json.callerAccount()), "bool", Json.boolean(true));
    }
}
