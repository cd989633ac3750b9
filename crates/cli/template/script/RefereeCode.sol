// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// The creation code of each referee, as TurnGrid TURNGRID_VERSION built it. `new Referee(…)` would compile one with this
// project's settings, into code that players cannot recognise, and that may be too large to deploy.

// For `StateRules` with no `features`.
bytes constant STATE_REFEREE_CODE = hex"";

// For `StateRules` with dice or sealed moves.
bytes constant STATE_DEALER_CODE = hex"";

// For `StateRules` with hands, cards or hidden moves. Its constructor takes the addresses of the next two contracts.
bytes constant AUDITED_DEALER_CODE = hex"";
bytes constant AUDITOR_CODE = hex"";
bytes constant MATCH_LISTS_CODE = hex"";

// For `Rules`.
bytes constant REFEREE_CODE = hex"";

// For `DealtRules`.
bytes constant DEALER_CODE = hex"";
