// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Clones} from "@openzeppelin/contracts/proxy/Clones.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {EIP712} from "@openzeppelin/contracts/utils/cryptography/EIP712.sol";

/// @title An account that acts for an owner who holds no gas
/// @notice It runs only calls that its owner signed, each once, and never sends ether. Anyone may relay them.
/// @dev Each account is a clone of this contract, with its owner appended to the clone's code.
contract MuseCallAccount is EIP712 {
    bytes32 private constant CALL_TYPEHASH = keccak256("Call(address target,bytes data,uint256 nonce,uint256 expiry)");

    /// @notice The nonce that the next call must carry. A call that reverts does not use it up.
    uint256 public nonce;

    /// @notice The owner's call with this nonce ran.
    event CallExecuted(address indexed target, uint256 nonce);

    /// @notice The call could run only through the second `expiry`.
    error CallExpired(uint256 expiry);
    /// @notice The call is a replay, or is out of order.
    error WrongNonce(uint256 given, uint256 expected);
    /// @notice The owner did not sign this call, for this account on this chain.
    error NotSignedByOwner(address owner);

    constructor() EIP712("MuseCallAccount", "1") {}

    /// @notice Calls `target` as this account. A revert passes through unchanged.
    /// @param signature The owner's EIP-712 signature of `Call(target, data, callNonce, expiry)`.
    function execute(address target, bytes calldata data, uint256 callNonce, uint256 expiry, bytes calldata signature)
        external
        returns (bytes memory result)
    {
        bytes32 digest =
            _hashTypedDataV4(keccak256(abi.encode(CALL_TYPEHASH, target, keccak256(data), callNonce, expiry)));
        if (!_isOwners(digest, signature)) revert NotSignedByOwner(owner());
        // An expiry is a time, and seconds of drift do not matter to it.
        // slither-disable-next-line timestamp
        if (block.timestamp > expiry) revert CallExpired(expiry);
        if (callNonce != nonce) revert WrongNonce(callNonce, nonce);

        nonce = callNonce + 1;
        emit CallExecuted(target, callNonce);
        return Address.functionCall(target, data);
    }

    /// @notice Whose signature the account obeys. It has a meaning only in a clone.
    function owner() public view returns (address) {
        return address(bytes20(Clones.fetchCloneArgs(address(this))));
    }

    function _isOwners(bytes32 digest, bytes calldata signature) private view returns (bool) {
        // The third result only details the error.
        // slither-disable-next-line unused-return
        (address signer, ECDSA.RecoverError problem,) = ECDSA.tryRecoverCalldata(digest, signature);
        return problem == ECDSA.RecoverError.NoError && signer == owner();
    }
}
