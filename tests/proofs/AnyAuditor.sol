// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {SVM} from "./Symbolic.sol";

/// @notice What an auditor may answer. Each field is any word, so it need not fit its type.
struct Verdict {
    uint256 isPaused;
    uint256 reason;
    /// The `StepResult`, whose state is one word.
    uint256 state;
    uint256 outcome;
    uint256 step;
    uint256 seat;
    /// Whether a deck message deals its one card, or waits for A's.
    bool deals;
}

/// @notice Stands in for `Auditor`. Its answers are encoded by hand, since `abi.encode` would check each enum.
contract AnyAuditor {
    Verdict private _verdict;

    constructor() {
        _verdict.isPaused = SVM.createUint(256, "is paused");
        _verdict.reason = SVM.createUint(256, "reason");
        _verdict.state = SVM.createUint(256, "state");
        _verdict.outcome = SVM.createUint(256, "outcome");
        _verdict.step = SVM.createUint(256, "step");
        _verdict.seat = SVM.createUint(256, "seat");
        _verdict.deals = SVM.createBool("deals");
    }

    function verdict() external view returns (Verdict memory) {
        return _verdict;
    }

    function takeDeckMessage(uint256, uint16, bytes calldata) external view {
        // The offsets of the four results, and then a record, a list of places and a list of cards, of one word each.
        uint256 cardCount = _verdict.deals ? 1 : 0;
        uint256[10] memory head = [0x80, 0xc0, 0x100, 0x140, 1, 1 << 248, 1, 0, cardCount, 0];
        _sendWithResult(abi.encode(head));
    }

    function audit(uint256) external view {
        _sendWithResult(abi.encode(_verdict.isPaused, _verdict.reason, 0x60));
    }

    function _sendWithResult(bytes memory head) private view {
        Verdict memory it = _verdict;
        bytes memory answer = bytes.concat(head, abi.encode(0xc0, it.outcome, it.step, it.seat, 0, 0, 0x20, it.state));
        assembly {
            return(add(answer, 0x20), mload(answer))
        }
    }
}
