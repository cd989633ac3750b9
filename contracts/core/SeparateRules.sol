// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {GameInfo} from "../GameInfo.sol";
import {TurnGameCore} from "../TurnGameCore.sol";
import {StaticCalls} from "../libraries/StaticCalls.sol";

/// @title A referee whose rules are another contract
/// @notice Every call to the rules is a `staticcall`, so the rules cannot change a match or a record. Only a move, a
/// roll or a show calls the rules. Whatever the rules do, a match can still be offered, listed, resigned, drawn by
/// agreement and claimed on timeout.
abstract contract SeparateRules is TurnGameCore {
    // slither-disable-start naming-convention
    address private immutable RULES;
    uint192 private immutable INITIAL_BOARD;
    // slither-disable-end naming-convention

    /// @dev Ends the external call with what the rules return for the same call.
    modifier answeredByRules() {
        _;
        StaticCalls.forwardThisCall(rules());
    }

    constructor(GameInfo gameRules, uint192 firstBoard, uint64 turnTimeout, uint64 offerTimeout)
        TurnGameCore(_nameIn(gameRules), _purposeIn(gameRules), turnTimeout, offerTimeout)
    {
        RULES = address(gameRules);
        INITIAL_BOARD = firstBoard;
    }

    function rules() public view override returns (address) {
        return RULES;
    }

    function initialBoard() public view override returns (uint192) {
        return INITIAL_BOARD;
    }

    function boardShape() external view answeredByRules returns (uint8 columns, uint8 rows) {}

    function howToPlay() external view answeredByRules returns (string memory) {}

    function legend() external view answeredByRules returns (string[] memory) {}

    /// @notice `_rulesFields`, with the values that the rules return.
    function _fieldsFrom(GameInfo gameRules) internal pure returns (string memory) {
        (uint8 columns, uint8 rows) = gameRules.boardShape();
        return _rulesFields(gameRules.howToPlay(), gameRules.legend(), columns, rows);
    }

    // slither-disable-start unused-return
    function _nameIn(GameInfo gameRules) private pure returns (string memory name) {
        (name,) = gameRules.about();
    }

    function _purposeIn(GameInfo gameRules) private pure returns (string memory purpose) {
        (, purpose) = gameRules.about();
    }
    // slither-disable-end unused-return
}
