// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Dealer} from "../Dealer.sol";
import {DealtRules} from "../DealtRules.sol";
import {Match, Matches} from "./Matches.sol";

/// @title Starting a match of a dealt game in `forge test`
/// @dev Apart from `Matches`, so that other games' tests need not compile a dealer.
library DealtMatches {
    /// @notice Gives the rules a dealer, and starts a match.
    function start(DealtRules rules) internal returns (Match memory) {
        return Matches.start(new Dealer(rules, 12 hours, 48 hours));
    }
}
