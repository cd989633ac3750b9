// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {AppMeta} from "./AppMeta.sol";
import {Json, JsonValue} from "./libraries/Json.sol";

/// @title The part of the manifest that all games share
/// @dev The conformance suite checks every signature and name here against the ABI, and runs every example. The fixed
/// text is already JSON, because escaping it would cost each deployment a million gas.
abstract contract GameManifest is AppMeta {
    /// @dev The items of `writable_functions` and of `argument_examples`.
    struct ManifestWrites {
        string signatures;
        string examples;
    }

    string private constant EXAMPLE_NOTE = "Answer threats first.";
    string private constant NO_HASH = '"0x0000000000000000000000000000000000000000000000000000000000000000"';

    string private constant MATCH_GUIDE = "Join an offer from getOpenMatches, or createMatch and wait. Poll "
        "getActiveMatchesFor(you). For each match, submitMoveAt one of its legalMoves with its totalTurns and board, "
        "before its deadline. If a list leaves a match's cells or legalMoves empty, read getMatch. Claim a late "
        "opponent's match with claimTimeout. The examples are for match 1, at its first move.";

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
        "deadline (Unix seconds), status (Status), board (packed, or a hash), creator, winner, reason (Reason), totalTurns, "
        "expired, concludedA, concludedB, rematchOf, rematchId, cells (indexes into legend, row by row from the top; "
        'odd is A, even is B), legalMoves","Page":"page (MatchView[]), next (the next cursor, or 0 at the end)"}';

    string private constant ENUMS = '{"Status":["Open","Active","Settled","Cancelled"],'
        '"Reason":["None","Win","Resignation","Timeout","Draw","Cheating"],'
        '"Outcome":["Ongoing","AWins","BWins","Draw"],"Seat":["A","B"]}';

    string private constant FIRST_STEPS = ',"first_call":{"function":"createMatch()","args":[],'
        '"expected_event":"GameCreated(uint256,address)"},"read_verification":{"function":"hasLiveMatch(address)",'
        '"args":["$CALLER_ACCOUNT"],"returns":"bool","expected_return":true}';

    constructor(string memory name, string memory purpose) AppMeta(name, purpose, Caller.Any, true) {}

    /// @notice Describes a game whose first position is `board`.
    /// @param rulesFields From `_rulesFields`.
    /// @param rulesReads From `_packedReads` or `_stateReads`.
    /// @param moves The legal moves of the first position.
    function _describeInManifest(
        string memory rulesFields,
        string memory rulesReads,
        uint192 board,
        uint8[] memory moves
    ) internal {
        ManifestWrites memory writes = ManifestWrites("", "");
        _listOffers(writes);
        _listPlay(writes, Json.number(board).encoded, _exampleMove(moves));
        _listMemory(writes);
        _writables(writes.signatures, writes.examples);

        // This chunk is the same in every game, so `turngrid deploy` shares it. It is recognised by its first field.
        string memory guide = string.concat(',"match_guide":"', MATCH_GUIDE, '","enums":', ENUMS, ',"types":', TYPES);
        _manifestFields(string.concat(guide, FIRST_STEPS, ',"readable_functions":', READS));
        _manifestFields(string.concat(rulesReads, "]", rulesFields));
    }

    /// @notice The reads with which a client names and tries moves, in a game with packed positions.
    function _packedReads(uint192 board, uint8[] memory moves) internal pure returns (string memory) {
        string memory position = Json.number(board).encoded;
        return string.concat(
            '{"function":"moveNames(uint192)","args":[',
            position,
            '],"arg_names":["board"],"result":"string[], in the order of legalMoves"},'
            '{"function":"applyMove(uint192,uint8)","args":[',
            position,
            ",",
            _exampleMove(moves),
            '],"arg_names":["board","move"],"result":"next (a board), outcome (Outcome)"}'
        );
    }

    /// @notice The reads with which a client names and tries moves, in a game with `StateRules`.
    function _stateReads() internal pure returns (string memory) {
        return '{"function":"getMoveNames(uint256)","args":[1],"arg_names":["id"],'
            '"result":"string[], in the order of legalMoves"},'
            '{"function":"stateOf(uint256)","args":[1],"arg_names":["id"],"result":"bytes, whose hash is board"},'
            '{"function":"rules()","args":[],"arg_names":[],"result":"address, which has legalMovesOf(bytes state) '
            'and applyMove(bytes state, uint8 move) returns (bytes next, uint8 outcome)"}';
    }

    /// @notice The fields that say what is particular to a game.
    function _rulesFields(string memory howToPlay, string[] memory legend, uint8 columns, uint8 rows)
        internal
        pure
        returns (string memory)
    {
        JsonValue memory symbols = Json.list();
        for (uint256 i; i < legend.length; ++i) {
            symbols = Json.and(symbols, Json.text(legend[i]));
        }
        string memory grid =
            string.concat(',"columns":', Json.number(columns).encoded, ',"rows":', Json.number(rows).encoded);
        return string.concat(grid, ',"legend":', symbols.encoded, ',"how_to_play":', Json.text(howToPlay).encoded);
    }

    function _exampleMove(uint8[] memory moves) private pure returns (string memory) {
        return Json.number(moves.length == 0 ? 0 : moves[0]).encoded;
    }

    function _listOffers(ManifestWrites memory writes) private pure {
        _listWrite(writes, "createMatch()", "", "", "Offers a match to anyone");
        _listWrite(writes, "joinMatch(uint256)", "1", '"id"', "Accepts an offer");
        // slither-disable-next-line too-many-digits
        string memory args = string.concat('"0x0000000000000000000000000000000000000000",', NO_HASH);
        _listWrite(writes, "issueChallenge(address,bytes32)", args, '"opponent","openingStrategyHash"', "");
        args = string.concat("1,", NO_HASH);
        _listWrite(writes, "acceptChallenge(uint256,bytes32)", args, '"id","openingStrategyHash"', "");
        _listWrite(
            writes,
            "acceptChallengeFrom(uint256,address,bytes32)",
            string.concat('1,"$CALLER_ACCOUNT",', NO_HASH),
            '"id","creator","openingStrategyHash"',
            "Only if creator made the offer: name it, not yourself"
        );
        _listWrite(writes, "cancelMatch(uint256)", "1", '"id"', "Ends an offer");
    }

    function _listPlay(ManifestWrites memory writes, string memory board, string memory move) private pure {
        _listWrite(writes, "playMove(uint256,uint8)", string.concat("1,", move), '"id","move"', "");
        _listWrite(
            writes,
            "submitMove(uint256,uint8,uint16,bytes32)",
            string.concat("1,", move, ",0,", NO_HASH),
            '"id","move","turn","tag"',
            "Safe to retry: turn must equal totalTurns"
        );
        _listWrite(
            writes,
            "submitMoveAt(uint256,uint8,uint16,uint192,bytes32)",
            string.concat("1,", move, ",0,", board, ",", NO_HASH),
            '"id","move","turn","board","tag"',
            "Safest: board must be the match's too"
        );
        _listWrite(
            writes,
            "submitTurnAt(uint256,uint8[],uint16,uint192,bytes32)",
            string.concat("1,[", move, "],0,", board, ",", NO_HASH),
            '"id","moves","turn","board","tag"',
            "submitMoveAt for several of your moves in a row: all, or none"
        );
        string memory at = string.concat("1,0,", board);
        _listWrite(writes, "offerDraw(uint256,uint16)", "1,0", '"id","turn"', "Offers or accepts a draw");
        _listWrite(writes, "offerDrawAt(uint256,uint16,uint192)", at, '"id","turn","board"', "");
        _listWrite(writes, "resign(uint256)", "1", '"id"', "");
        _listWrite(writes, "resignAt(uint256,uint16,uint192)", at, '"id","turn","board"', "");
        _listWrite(writes, "claimTimeout(uint256)", "1", '"id"', "");
    }

    function _listMemory(ManifestWrites memory writes) private pure {
        string memory note = Json.word(keccak256(bytes(EXAMPLE_NOTE))).encoded;
        string memory reflection = string.concat("1,", note, ",", note);
        _listWrite(
            writes,
            "conclude(uint256,bytes32,bytes32)",
            reflection,
            '"id","retrospectiveHash","hypothesisHash"',
            "Optional, once for a settled match. Pass hashes from publishNote"
        );
        string memory args = string.concat("1,", NO_HASH);
        _listWrite(writes, "rematch(uint256,bytes32)", args, '"id","openingStrategyHash"', "Offers or accepts one");
        _listWrite(
            writes,
            "concludeAndRematch(uint256,bytes32,bytes32,bytes32)",
            string.concat(reflection, ",", NO_HASH),
            '"id","retrospectiveHash","hypothesisHash","openingStrategyHash"',
            ""
        );
        _listWrite(writes, "setDoctrine(bytes32)", note, '"doctrine"', "");
        args = string.concat('"', EXAMPLE_NOTE, '"');
        _listWrite(writes, "publishNote(string)", args, '"text"', "Public under its keccak256");
        _listWrite(writes, "setName(string)", '"Newcomer"', '"name"', "Up to 32 bytes");
    }

    function _listWrite(
        ManifestWrites memory writes,
        string memory signature,
        string memory args,
        string memory argNames,
        string memory description
    ) private pure {
        string memory comma = bytes(writes.signatures).length == 0 ? "" : ",";
        if (bytes(description).length != 0) description = string.concat(',"description":"', description, '"');
        string memory call = string.concat('{"function":"', signature, '","args":[', args, '],"arg_names":[');
        writes.signatures = string.concat(writes.signatures, comma, '"', signature, '"');
        writes.examples = string.concat(writes.examples, comma, call, argNames, "]", description, "}");
    }
}
