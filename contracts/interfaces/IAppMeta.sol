// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// @title ERC-165
/// @dev Not named `IERC165`, so that an app can import OpenZeppelin's beside it.
interface ISupportsInterface {
    /// @notice Whether the contract has every function of an interface.
    function supportsInterface(bytes4 interfaceId) external view returns (bool);
}

/// @title An app that explains its own first call
interface IAppMeta is ISupportsInterface {
    /// @notice The app's `muse-app/v1` manifest.
    /// @return The manifest, as one JSON object.
    function appInfo() external view returns (string memory);
}
