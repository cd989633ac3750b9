// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {AppMeta} from "./AppMeta.sol";
import {Json, JsonValue} from "./libraries/Json.sol";

/// @title The part of the manifest that all games share
/// @dev The conformance suite holds every signature and name here against the ABI, and runs every example.
abstract contract GameManifest is AppMeta {
    using Json for JsonValue;

    string private constant EXAMPLE_NOTE = "Answer threats first.";

    string private constant MATCH_GUIDE = "Join an offer from getOpenMatches, or createMatch and wait. Poll "
        "getActiveMatchesFor(you). For each match, submitMove one of its legalMoves with its totalTurns, before its "
        "deadline. Claim a late opponent's match with claimTimeout. The examples are for match 1, at its first move.";

    string private constant READS = "["
        '{"function":"getMatch(uint256)","args":[1],"arg_names":["id"],"result":"MatchView"},'
        '{"function":"getActiveMatchesFor(address)","args":["$CALLER_ACCOUNT"],"arg_names":["account"],'
        '"result":"MatchView[], where it can move now"},'
        '{"function":"getMatchesFor(address)","args":["$CALLER_ACCOUNT"],"arg_names":["account"],'
        '"result":"MatchView[], its live matches and offers"},'
        '{"function":"getOpenMatches(uint256,uint256)","args":[0,20],"arg_names":["cursor","limit"],'
        '"result":"Page of offers to anyone"},'
        '{"function":"getChallengesFor(address,uint256,uint256)","args":["$CALLER_ACCOUNT",0,20],'
        '"arg_names":["account","cursor","limit"],"result":"Page of offers to it"},'
        '{"function":"getHistoryFor(address,uint256,uint256)","args":["$CALLER_ACCOUNT",0,20],'
        '"arg_names":["account","cursor","limit"],"result":"Page of its matches"},'
        '{"function":"drawOfferedBy(uint256)","args":[1],"arg_names":["id"],"result":"address, or zero"},'
        '{"function":"nameOf(address)","args":["$CALLER_ACCOUNT"],"arg_names":["account"],"result":"string"},';

    string private constant TYPES = '{"MatchView":"matchId, playerA (moves first), playerB, currentTurn, '
        "deadline (Unix seconds), status (Status), board (packed), creator, winner, reason (Reason), totalTurns, "
        "expired, concludedA, concludedB, rematchOf, rematchId, cells (indexes into legend, row by row from the top; "
        'odd is A, even is B), legalMoves","Page":"page (MatchView[]), next (the next cursor, or 0 at the end)"}';

    string private constant ENUMS = '{"Status":["Open","Active","Settled","Cancelled"],'
        '"Reason":["None","Win","Resignation","Timeout","Draw"],'
        '"Outcome":["Ongoing","AWins","BWins","Draw"],"Seat":["A","B"]}';

    constructor(string memory name, string memory purpose) AppMeta(name, purpose, Caller.Any, true) {
        _firstCall("createMatch()", Json.list(), "GameCreated(uint256,address)");
        _readVerification("hasLiveMatch(address)", Json.list(Json.callerAccount()), "bool", Json.boolean(true));
    }

    /// @notice Says what is particular to a game.
    function _describeRules(string memory howToPlay, string[] memory legend, uint8 columns, uint8 rows) internal {
        JsonValue memory symbols = Json.list();
        for (uint256 i; i < legend.length; ++i) {
            symbols = symbols.and(Json.text(legend[i]));
        }
        _manifestField("columns", Json.number(columns));
        _manifestField("rows", Json.number(rows));
        _manifestField("legend", symbols);
        _manifestField("how_to_play", Json.text(howToPlay));
    }

    /// @notice Lists the calls of a game whose first position is `board`, in which `move` is legal.
    function _describeCalls(uint192 board, uint8 move) internal {
        _describeMatchWrites(Json.number(move));
        _describeMemoryWrites();
        _manifestField("match_guide", Json.text(MATCH_GUIDE));
        _manifestField("enums", JsonValue(ENUMS));
        _manifestField("types", JsonValue(TYPES));

        string memory position = Json.number(board).encoded;
        string memory reads = string.concat(
            READS,
            '{"function":"moveNames(uint192)","args":[',
            position,
            '],"arg_names":["board"],"result":"string[], in the order of legalMoves"},'
            '{"function":"applyMove(uint192,uint8)","args":[',
            position,
            ",",
            Json.number(move).encoded,
            '],"arg_names":["board","move"],"result":"next (a board), outcome (Outcome)"}]'
        );
        _manifestField("readable_functions", JsonValue(reads));
    }

    function _describeMatchWrites(JsonValue memory move) private {
        JsonValue memory id = Json.list(Json.number(1));
        JsonValue memory none = Json.word(0);
        JsonValue memory anyone = Json.list(Json.account(address(0)));
        _writable("createMatch()", Json.list(), "", "Offers a match to anyone");
        _writable("joinMatch(uint256)", id, "id", "Accepts an offer");
        _writable("issueChallenge(address,bytes32)", anyone.and(none), "opponent,openingStrategyHash", "");
        _writable("acceptChallenge(uint256,bytes32)", id.and(none), "id,openingStrategyHash", "");
        _writable("cancelMatch(uint256)", id, "id", "Ends an offer");
        _writable("playMove(uint256,uint8)", id.and(move), "id,move", "");
        _writable(
            "submitMove(uint256,uint8,uint16,bytes32)",
            id.and(move).and(Json.number(0)).and(none),
            "id,move,turn,tag",
            "Safe to retry: turn must equal totalTurns"
        );
        _writable("offerDraw(uint256,uint16)", id.and(Json.number(0)), "id,turn", "Offers or accepts a draw");
        _writable("resign(uint256)", id, "id", "");
        _writable("claimTimeout(uint256)", id, "id", "");
    }

    function _describeMemoryWrites() private {
        JsonValue memory id = Json.list(Json.number(1));
        JsonValue memory none = Json.word(0);
        JsonValue memory note = Json.word(keccak256(bytes(EXAMPLE_NOTE)));
        _writable(
            "conclude(uint256,bytes32,bytes32)",
            id.and(note).and(note),
            "id,retrospectiveHash,hypothesisHash",
            "Optional, once for a settled match. Pass hashes from publishNote"
        );
        _writable("rematch(uint256,bytes32)", id.and(none), "id,openingStrategyHash", "Offers or accepts one");
        _writable(
            "concludeAndRematch(uint256,bytes32,bytes32,bytes32)",
            id.and(note).and(note).and(none),
            "id,retrospectiveHash,hypothesisHash,openingStrategyHash",
            ""
        );
        _writable("setDoctrine(bytes32)", Json.list(note), "doctrine", "");
        _writable("publishNote(string)", Json.list(Json.text(EXAMPLE_NOTE)), "text", "Public under its keccak256");
        _writable("setName(string)", Json.list(Json.text("Newcomer")), "name", "Up to 32 bytes");
    }
}
