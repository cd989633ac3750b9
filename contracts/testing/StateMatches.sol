// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {AuditedDealer} from "../AuditedDealer.sol";
import {Auditor} from "../Auditor.sol";
import {MatchLists} from "../MatchLists.sol";
import {StateDealer} from "../StateDealer.sol";
import {StateReferee} from "../StateReferee.sol";
import {StateRules} from "../StateRules.sol";
import {Match, Matches} from "./Matches.sol";

/// @title Starting a match of a `StateRules` game in `forge test`
/// @dev Apart from `Matches`, so that other games' tests need not compile these referees.
library StateMatches {
    /// @notice Gives the rules the referee that their `features` need, and starts a match.
    function start(StateRules rules) internal returns (Match memory) {
        (bool rolls, bool sealedMoves, bool hands) = rules.features();
        if (hands) return Matches.start(new AuditedDealer(rules, 12 hours, 48 hours, new Auditor(), new MatchLists()));
        if (rolls || sealedMoves) return Matches.start(new StateDealer(rules, 12 hours, 48 hours));
        return Matches.start(new StateReferee(rules, 12 hours, 48 hours));
    }
}
