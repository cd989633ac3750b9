// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Text} from "./Text.sol";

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
        bytes memory plain = bytes(value);
        // The longest escape has six bytes.
        bytes memory escaped = new bytes(6 * plain.length);
        uint256 length = 0;
        for (uint256 i; i < plain.length; ++i) {
            // A deployment runs this for each byte of `howToPlay`, and checked indexes would triple its gas.
            // slither-disable-next-line assembly
            assembly ("memory-safe") {
                for {} lt(i, mload(plain)) { i := add(i, 1) } {
                    let char := byte(0, mload(add(add(plain, 0x20), i)))
                    if or(lt(char, 0x20), or(eq(char, 0x22), eq(char, 0x5c))) { break }
                    mstore8(add(add(escaped, 0x20), length), char)
                    length := add(length, 1)
                }
            }
            if (i == plain.length) break;
            bytes memory escape = _escape(plain[i]);
            for (uint256 j; j < escape.length; ++j) {
                escaped[length++] = escape[j];
            }
        }
        // slither-disable-next-line assembly
        assembly ("memory-safe") {
            mstore(escaped, length)
        }
        return JsonValue(string.concat('"', string(escaped), '"'));
    }

    /// @notice An unsigned integer: a number, or a decimal string when large.
    function number(uint256 value) internal pure returns (JsonValue memory) {
        string memory digits = Text.decimal(value);
        return value > MAX_EXACT ? text(digits) : JsonValue(digits);
    }

    /// @notice A signed integer, as a decimal string.
    function signed(int256 value) internal pure returns (JsonValue memory) {
        // Each cast is of a value that is not negative, and the magnitude of the least one fits only after the sum.
        // forge-lint: disable-next-line(unsafe-typecast)
        uint256 magnitude = value < 0 ? uint256(~value) + 1 : uint256(value);
        return text(string.concat(value < 0 ? "-" : "", Text.decimal(magnitude)));
    }

    /// @notice `true` or `false`.
    function boolean(bool value) internal pure returns (JsonValue memory) {
        return JsonValue(value ? "true" : "false");
    }

    /// @notice An address.
    function account(address value) internal pure returns (JsonValue memory) {
        return text(Text.checksummed(value));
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
        return text(string.concat("0x", string(Text.hexDigits(value))));
    }

    /// @notice An empty list. Lists hold arguments, arrays and tuples alike; `and` fills them.
    function list() internal pure returns (JsonValue memory) {
        return JsonValue("[]");
    }

    /// @notice A list that starts with `first`.
    function list(JsonValue memory first) internal pure returns (JsonValue memory) {
        return and(list(), first);
    }

    /// @notice A list of two items.
    function list(JsonValue memory first, JsonValue memory second) internal pure returns (JsonValue memory) {
        return and(list(first), second);
    }

    /// @notice A list of three items.
    function list(JsonValue memory first, JsonValue memory second, JsonValue memory third)
        internal
        pure
        returns (JsonValue memory)
    {
        return and(list(first, second), third);
    }

    /// @notice A list of four items. `and` adds more.
    function list(JsonValue memory first, JsonValue memory second, JsonValue memory third, JsonValue memory fourth)
        internal
        pure
        returns (JsonValue memory)
    {
        return and(list(first, second, third), fourth);
    }

    /// @notice A list of the strings between commas, without the spaces that follow a comma.
    function split(string memory words) internal pure returns (JsonValue memory items) {
        items = list();
        bytes memory all = bytes(words);
        bytes memory current = "";
        for (uint256 i; i < all.length; ++i) {
            bool isSeparator = all[i] == "," || (all[i] == " " && current.length == 0);
            if (!isSeparator) current = bytes.concat(current, all[i]);
            if (all[i] == "," || i + 1 == all.length) (items, current) = (and(items, text(string(current))), "");
        }
    }

    /// @notice A copy of the list `items` with one more item.
    function and(JsonValue memory items, JsonValue memory item) internal pure returns (JsonValue memory) {
        bytes memory opened = abi.encodePacked(items.encoded);
        if (opened.length == 2) return JsonValue(string.concat("[", item.encoded, "]"));
        opened[opened.length - 1] = ",";
        return JsonValue(string.concat(string(opened), item.encoded, "]"));
    }

    function _escape(bytes1 char) private pure returns (bytes memory) {
        if (char == "\n") return "\\n";
        return char < " " ? bytes.concat("\\u00", Text.hexDigits(bytes.concat(char))) : bytes.concat("\\", char);
    }
}
