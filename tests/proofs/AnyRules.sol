// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Step} from "turngrid/GameInfo.sol";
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

/// @dev Every move of a turn gets the same answer.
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

/// @notice The same for a dealer, which reads five words, with the step in the key's place.
/// @dev An `open` asks for its move and then for a roll, so rolls have an answer of their own.
contract AnyDealtRules {
    Answer[2] private _answers;
    uint256 private _move = SVM.createUint(256, "move");

    constructor() {
        _answers[0] = new AnyRules().answer();
        _answers[1] = new AnyRules().answer();
    }

    function answer() external view returns (Answer memory) {
        return _answers[0];
    }

    function answerToRoll() external view returns (Answer memory) {
        return _answers[1];
    }

    function resolveStep(uint192, Step taken, uint256, uint256) external view {
        Answer memory it = _answers[taken == Step.Roll ? 1 : 0];
        require(!it.reverts);
        uint256[5] memory words = [it.board, it.outcome, it.key, it.seat, _move];
        uint256 length = it.isShort ? 0x9f : 0xa0;
        assembly {
            return(words, length)
        }
    }
}

/// @notice The same for `StateRules`, whose states here are any one word. A short answer has an empty state.
contract AnyStateRules {
    /// @dev Each `board` is a state.
    Answer[2] private _answers;
    uint256 private _initialState = SVM.createUint(256, "initial state");
    uint256 private _move = SVM.createUint(256, "move");
    /// @dev The step for a referee that is no dealer, or the repetition key for a dealer.
    uint256 private _unused = SVM.createUint(256, "step or key");

    constructor() {
        _answers[0] = new AnyRules().answer();
        _answers[1] = new AnyRules().answer();
    }

    function answer() external view returns (Answer memory) {
        return _withHash(_answers[0]);
    }

    function answerToRoll() external view returns (Answer memory) {
        return _withHash(_answers[1]);
    }

    function initialState() external view returns (bytes memory) {
        return abi.encode(_initialState);
    }

    function resolveMove(bytes calldata, uint8) external view {
        _send(_answers[0], _unused, _answers[0].key);
    }

    function resolveDealtStep(bytes calldata, Step taken, uint256) external view {
        Answer memory it = _answers[taken == Step.Roll ? 1 : 0];
        _send(it, it.key, _unused);
    }

    /// @dev Ends the call with a `StepResult`.
    function _send(Answer memory it, uint256 step, uint256 key) private view {
        require(!it.reverts);
        uint256 length = it.isShort ? 0 : 0x20;
        uint256[9] memory words = [0x20, 0xc0, it.outcome, step, it.seat, _move, key, length, it.board];
        assembly {
            return(words, 0x120)
        }
    }

    function _withHash(Answer memory it) private pure returns (Answer memory) {
        it.board = uint192(uint256(keccak256(abi.encode(it.board))));
        return it;
    }
}
