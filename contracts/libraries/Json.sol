// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Strings} from "@openzeppelin/contracts/utils/Strings.sol";

/// @notice A well-formed piece of JSON. Build one with `Json`.
struct JsonValue {
    string encoded;
}

/// @title JSON values in the manifest's encoding of ABI arguments
library Json {
    /// @dev The largest integer that every JSON reader holds exactly.
    uint256 private constant MAX_EXACT = 2 ** 53 - 1;

    /// @notice A string, escaped.
    function text(string memory value) internal pure returns (JsonValue memory) {
        return JsonValue(string.concat('"', Strings.escapeJSON(value), '"'));
    }

    /// @notice An unsigned integer: a number, or a decimal string when large.
    function number(uint256 value) internal pure returns (JsonValue memory) {
        string memory digits = Strings.toString(value);
        return value > MAX_EXACT ? text(digits) : JsonValue(digits);
    }

    /// @notice A signed integer, as a decimal string.
    function signed(int256 value) internal pure returns (JsonValue memory) {
        return text(Strings.toStringSigned(value));
    }

    /// @notice `true` or `false`.
    function boolean(bool value) internal pure returns (JsonValue memory) {
        return JsonValue(value ? "true" : "false");
    }

    /// @notice An address.
    function account(address value) internal pure returns (JsonValue memory) {
        return text(Strings.toChecksumHexString(value));
    }

    /// @notice The placeholder that a reader replaces with its own account.
    function callerAccount() internal pure returns (JsonValue memory) {
        return text("$CALLER_ACCOUNT");
    }

    /// @notice A `bytes32`.
    function word(bytes32 value) internal pure returns (JsonValue memory) {
        return data(abi.encode(value));
    }

    /// @notice Bytes of any length.
    function data(bytes memory value) internal pure returns (JsonValue memory) {
        return text(Strings.toHexString(value));
    }

    /// @notice An empty list. Lists hold arguments, arrays and tuples alike; `and` fills them.
    function list() internal pure returns (JsonValue memory) {
        return JsonValue("[]");
    }

    /// @notice A list that starts with `first`.
    function list(JsonValue memory first) internal pure returns (JsonValue memory) {
        return and(list(), first);
    }

    /// @notice A copy of the list `items` with one more item.
    function and(JsonValue memory items, JsonValue memory item) internal pure returns (JsonValue memory) {
        bytes memory opened = abi.encodePacked(items.encoded);
        if (opened.length == 2) return JsonValue(string.concat("[", item.encoded, "]"));
        opened[opened.length - 1] = ",";
        return JsonValue(string.concat(string(opened), item.encoded, "]"));
    }
}
