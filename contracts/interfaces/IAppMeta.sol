// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {IERC165} from "@openzeppelin/contracts/utils/introspection/IERC165.sol";

/// @title An app that explains its own first call
interface IAppMeta is IERC165 {
    /// @notice The app's `muse-app/v1` manifest.
    /// @return The manifest, as one JSON object.
    function appInfo() external view returns (string memory);
}
