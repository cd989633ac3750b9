// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

// The creation code of `Referee`, as TurnGrid TURNGRID_VERSION built it. `new Referee(…)` would compile it with this
// project's settings, into code that players cannot recognise, and that may be too large to deploy.
bytes constant REFEREE_CODE = hex"";

// The same for `Dealer`, the referee of `DealtRules`.
bytes constant DEALER_CODE = hex"";
