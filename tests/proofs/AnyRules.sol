// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {SVM} from "./Symbolic.sol";

/// @notice What rules may answer to a move: any four words, a byte less than that, or a revert.
struct Answer {
    uint256 board;
    uint256 outcome;
    uint256 seat;
    uint256 key;
    bool isShort;
    bool reverts;
}

/// @dev One answer is enough, since no write asks twice.
contract AnyRules {
    Answer private _answer;

    constructor() {
        _answer.board = SVM.createUint(256, "board");
        _answer.outcome = SVM.createUint(256, "outcome");
        _answer.seat = SVM.createUint(256, "seat");
        _answer.key = SVM.createUint(256, "key");
        _answer.isShort = SVM.createBool("is short");
        _answer.reverts = SVM.createBool("reverts");
    }

    function answer() external view returns (Answer memory) {
        return _answer;
    }

    fallback() external {
        Answer memory words = _answer;
        require(!words.reverts);
        uint256 length = words.isShort ? 0x7f : 0x80;
        assembly {
            return(words, length)
        }
    }
}
