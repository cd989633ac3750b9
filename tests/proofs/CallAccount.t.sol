// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Clones} from "@openzeppelin/contracts/proxy/Clones.sol";
import {MuseCallAccount} from "turngrid/devnet/MuseCallAccount.sol";
import {SVM, VM} from "./Symbolic.sol";

/// @notice An app that remembers how it was called. It has no getters, which a call could name.
contract Witness {
    uint256 private _calls;
    bytes32 private _lastCall;

    fallback() external payable {
        ++_calls;
        _lastCall = keccak256(abi.encode(msg.sender, msg.value, msg.data));
    }
}

contract CallAccountProofs {
    address private constant OWNER = address(0xA11CE);
    bytes32 private constant DOMAIN_TYPE =
        keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)");
    bytes32 private constant CALL_TYPE = keccak256("Call(address target,bytes data,uint256 nonce,uint256 expiry)");

    MuseCallAccount private account;
    Witness private app;

    function setUp() public {
        account =
            MuseCallAccount(Clones.cloneWithImmutableArgs(address(new MuseCallAccount()), abi.encodePacked(OWNER)));
        app = new Witness();
    }

    function check_AnAccountRunsOnlyItsOwnersCallOnce(uint256 nonce, uint256 expiry, uint8 v, bytes32 r, bytes32 s)
        public
    {
        SVM.enableSymbolicStorage(address(account));
        VM.warp(SVM.createUint(64, "now"));
        (bytes memory data, uint256 expected) = (SVM.createBytes(68, "data"), account.nonce());
        VM.assume(_runs(data, nonce, expiry, abi.encodePacked(r, s, v)));

        assert(ecrecover(_digest(data, nonce, expiry), v, r, s) == OWNER);
        assert(block.timestamp <= expiry);
        assert(VM.load(address(app), 0) == bytes32(uint256(1)));
        assert(VM.load(address(app), bytes32(uint256(1))) == keccak256(abi.encode(account, 0, data)));
        // The nonce only grows, so no later call takes this one again, whatever else it carries.
        assert(nonce == expected && account.nonce() > nonce);
        assert(
            !_runs(SVM.createBytes(68, "again"), nonce, SVM.createUint(256, "expiry"), SVM.createBytes(65, "signature"))
        );
    }

    function _runs(bytes memory data, uint256 nonce, uint256 expiry, bytes memory signature)
        private
        returns (bool ran)
    {
        bytes memory call = abi.encodeCall(account.execute, (address(app), data, nonce, expiry, signature));
        VM.prank(SVM.createAddress("relayer"));
        (ran,) = address(account).call(call);
    }

    function _digest(bytes memory data, uint256 nonce, uint256 expiry) private view returns (bytes32) {
        bytes32 domain =
            keccak256(abi.encode(DOMAIN_TYPE, keccak256("MuseCallAccount"), keccak256("1"), block.chainid, account));
        bytes32 call = keccak256(abi.encode(CALL_TYPE, app, keccak256(data), nonce, expiry));
        return keccak256(abi.encodePacked(hex"1901", domain, call));
    }
}
