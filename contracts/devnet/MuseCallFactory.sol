// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Clones} from "@openzeppelin/contracts/proxy/Clones.sol";
import {MuseCallAccount} from "./MuseCallAccount.sol";

/// @title One call account for each owner, at an address known in advance
contract MuseCallFactory {
    /// @notice The contract that every account is a clone of.
    address public immutable implementation = address(new MuseCallAccount());

    /// @notice An owner's first call made its account.
    event AccountCreated(address indexed owner, address account);

    /// @notice `MuseCallAccount.execute` on the owner's account, which is made first if need be.
    function execute(
        address owner,
        address target,
        bytes calldata data,
        uint256 nonce,
        uint256 expiry,
        bytes calldata signature
    ) external returns (bytes memory result) {
        address account = accountOf(owner);
        if (account.code.length == 0) {
            account = Clones.cloneDeterministicWithImmutableArgs(implementation, abi.encodePacked(owner), 0);
            emit AccountCreated(owner, account);
        }
        return MuseCallAccount(account).execute(target, data, nonce, expiry, signature);
    }

    /// @notice The owner's account, whether or not it exists yet.
    function accountOf(address owner) public view returns (address) {
        return Clones.predictDeterministicAddressWithImmutableArgs(implementation, abi.encodePacked(owner), 0);
    }

    /// @notice The nonce that the owner's next call must carry.
    function nonceOf(address owner) external view returns (uint256) {
        address account = accountOf(owner);
        return account.code.length == 0 ? 0 : MuseCallAccount(account).nonce();
    }
}
