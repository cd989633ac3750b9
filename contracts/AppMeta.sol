// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {IAppMeta, ISupportsInterface} from "./interfaces/IAppMeta.sol";
import {Json, JsonValue} from "./libraries/Json.sol";
import {Text} from "./libraries/Text.sol";

/// @title A `muse-app/v1` manifest for any app
/// @notice In its constructor, an app calls `_writable` for each function that writes, then `_firstCall` and
/// `_readVerification` once each.
/// @dev The text is put together at deployment and kept in storage, which leaves the runtime code to the app.
abstract contract AppMeta is IAppMeta {
    /// @notice The `msg.sender` that the app expects.
    enum Caller {
        Any,
        CallAccount
    }

    /// @dev JSON members, each after a comma.
    string private _members;
    /// @dev The items of two JSON lists.
    string private _signatures;
    string private _examples;

    /// @param purpose One sentence.
    /// @param zeroValueSafe Whether the app neither takes nor sends ether.
    constructor(string memory name, string memory purpose, Caller caller, bool zeroValueSafe) {
        _member("name", Json.text(name).encoded);
        _member("contract", Json.account(address(this)).encoded);
        _member("purpose", Json.text(purpose).encoded);
        _member("caller", caller == Caller.Any ? '"any"' : '"call_account"');
        _member("zero_value_safe", Json.boolean(zeroValueSafe).encoded);
    }

    /// @inheritdoc IAppMeta
    function appInfo() external view returns (string memory) {
        return string.concat(
            '{"schema":"muse-app/v1","chain_id":',
            Text.decimal(block.chainid),
            _members,
            ',"writable_functions":[',
            _signatures,
            '],"argument_examples":[',
            _examples,
            "]}"
        );
    }

    /// @inheritdoc ISupportsInterface
    function supportsInterface(bytes4 interfaceId) public view virtual returns (bool) {
        return interfaceId == type(IAppMeta).interfaceId || interfaceId == type(ISupportsInterface).interfaceId;
    }

    /// @notice Lists a writable function, such as "checkIn(string)", with example arguments.
    // It is for other people's apps.
    // slither-disable-next-line dead-code
    function _writable(string memory signature, JsonValue memory args) internal {
        _listWritable(signature, args, "");
    }

    /// @notice The same, for a reader who has no ABI.
    /// @param argNames The arguments' names with commas between them, such as "id,move".
    /// @param description What the call does, or nothing if its name says it.
    function _writable(
        string memory signature,
        JsonValue memory args,
        string memory argNames,
        string memory description
    ) internal {
        string memory more = _field("arg_names", Json.split(argNames).encoded);
        if (bytes(description).length != 0) {
            more = string.concat(more, _field("description", Json.text(description).encoded));
        }
        _listWritable(signature, args, more);
    }

    /// @notice Adds a field of the app's own.
    function _manifestField(string memory key, JsonValue memory value) internal {
        _member(key, value.encoded);
    }

    /// @notice Names the call that a new account makes first, and the signature of the event that it emits.
    function _firstCall(string memory signature, JsonValue memory args, string memory expectedEvent) internal {
        _member("first_call", _call(signature, args, _field("expected_event", Json.text(expectedEvent).encoded)));
    }

    /// @notice Names the read that shows that the first call worked.
    /// @param returnType The ABI type of the result, such as "bool" or "(uint256,address)".
    function _readVerification(
        string memory signature,
        JsonValue memory args,
        string memory returnType,
        JsonValue memory expected
    ) internal {
        string memory result = string.concat(
            _field("returns", Json.text(returnType).encoded), _field("expected_return", expected.encoded)
        );
        _member("read_verification", _call(signature, args, result));
    }

    function _listWritable(string memory signature, JsonValue memory args, string memory more) private {
        string memory comma = bytes(_signatures).length == 0 ? "" : ",";
        _signatures = string.concat(_signatures, comma, Json.text(signature).encoded);
        _examples = string.concat(_examples, comma, _call(signature, args, more));
    }

    function _member(string memory key, string memory value) private {
        _members = string.concat(_members, _field(key, value));
    }

    function _field(string memory key, string memory value) private pure returns (string memory) {
        return string.concat(',"', key, '":', value);
    }

    function _call(string memory signature, JsonValue memory args, string memory more)
        private
        pure
        returns (string memory)
    {
        return string.concat('{"function":', Json.text(signature).encoded, _field("args", args.encoded), more, "}");
    }
}
