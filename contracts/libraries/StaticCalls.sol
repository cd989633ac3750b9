// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// slither-disable-start assembly,incorrect-return,low-level-calls

/// @title Static calls whose calldata is already encoded
library StaticCalls {
    /// @notice Calls `target`, and returns its encoded result. If the call reverts, this reverts with the same data.
    function read(address target, bytes memory data) internal view returns (bytes memory) {
        (bool succeeded, bytes memory result) = target.staticcall(data);
        if (succeeded) return result;
        assembly ("memory-safe") {
            revert(add(result, 0x20), mload(result))
        }
    }

    /// @notice Calls `target`, and ends the current external call with that call's result. The result is not decoded
    /// and encoded again, which would cost a long list millions of gas.
    function forward(address target, bytes memory data) internal view {
        bytes memory result = read(target, data);
        assembly ("memory-safe") {
            return(add(result, 0x20), mload(result))
        }
    }

    /// @notice `forward`, with the calldata of the current external call.
    function forwardThisCall(address target) internal view {
        forward(target, msg.data);
    }
}
// slither-disable-end assembly,incorrect-return,low-level-calls
