// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Hand, Seat, Step, StepResult} from "../StateRules.sol";
import {IAuditedDealer} from "../interfaces/IAuditedDealer.sol";
import {Phase} from "../interfaces/IDealer.sol";
import {ITurnGame, Reason} from "../interfaces/ITurnGame.sol";
import {MatchState} from "../libraries/MatchState.sol";
import {Secrets} from "../libraries/Secrets.sol";
import {StaticCalls} from "../libraries/StaticCalls.sol";
import {Steps} from "../libraries/Steps.sol";
import {FixedRound, FixedRounds} from "./FixedRound.sol";
import {RulesCalls, RulesPosition} from "./RulesCalls.sol";
import {StorageSlots} from "./StorageSlots.sol";

/// @notice The few of forge's cheat codes that these libraries use.
/// @dev Abstract, so that the build gives it no bindings.
abstract contract Cheats {
    function prank(address sender) external virtual;
    function load(address account, bytes32 slot) external view virtual returns (bytes32);
    function store(address account, bytes32 slot, bytes32 value) external virtual;
    function mockCall(address callee, bytes calldata data, bytes calldata answer) external virtual;
}

Cheats constant CHEATS = Cheats(address(uint160(uint256(keccak256("hevm cheat code")))));

/// @title Lets a test choose the rolls and hands that a dealer would derive from the players' secrets
/// @dev It overwrites the match's storage with cheat codes, which no transaction could do.
library Rigging {
    uint256 private constant HAND_TRIES = 50_000;
    /// @dev The lowest bit of `turns` in a `MatchState`.
    uint256 private constant ONE_TURN = 2 ** 40;

    /// @notice The match is not at a `Show`.
    error NoShowIsDue();
    /// @notice `handName` gave none of many hands this name.
    error NoSuchHand(string name);
    /// @notice The game does not store its matches where the dealers do, so its state cannot be overwritten.
    error UnknownStorageLayout();

    /// @notice Makes the next step, whatever it is, an ordinary move. A match that waits for its closing audit is settled.
    function skipDealing(ITurnGame game, uint256 id) internal {
        (bytes32 slot, MatchState state) = _stateOf(game, id);
        if (!state.isActive()) return;
        if (_isEnding(game, id)) return _passClosingAudit(game, id);

        RulesPosition memory position = RulesCalls.positionOf(game, id);
        Step step = position.step();
        if (Steps.isChoice(step) || step == Step.Deal) state = state.withDue(position.seatToMove());
        CHEATS.store(address(game), slot, bytes32(MatchState.unwrap(state.withStage(0))));
    }

    /// @notice Plays a move, a roll or a face-up card.
    function play(ITurnGame game, uint256 id, uint8 move) internal {
        CHEATS.prank(game.getBareMatch(id).currentTurn);
        game.playMove(id, move);
        skipDealing(game, id);
    }

    /// @notice Plays move 0, whose result is mocked to be that of another call to the rules.
    function playWithResultOf(ITurnGame game, uint256 id, bytes memory rulesCall) internal {
        RulesPosition memory position = RulesCalls.positionOf(game, id);
        CHEATS.mockCall(position.rules, position.stepCall(Step.Move), StaticCalls.read(position.rules, rulesCall));
        CHEATS.prank(game.getBareMatch(id).currentTurn);
        game.playMove(id, 0);
    }

    /// @notice Shows the hands that the test has fixed. The show is played as a move, which is then taken off the count
    /// of turns.
    function show(ITurnGame game, uint256 id) internal {
        if (game.getBareMatch(id).currentTurn == address(0)) revert NoShowIsDue();
        if (_isEnding(game, id)) return _passClosingAudit(game, id);
        RulesPosition memory position = RulesCalls.positionOf(game, id);
        if (position.step() != Step.Show) revert NoShowIsDue();

        FixedRound storage round = FixedRounds.get(game, id);
        playWithResultOf(game, id, position.showCall(round.hands[0], round.hands[1]));
        round.clear();

        (bytes32 slot, MatchState state) = _stateOf(game, id);
        CHEATS.store(address(game), slot, bytes32(MatchState.unwrap(state) - ONE_TURN));
        skipDealing(game, id);
    }

    /// @notice Finds a random word with which `handName` gives a seat's hand this name.
    function wordForName(ITurnGame game, uint256 id, Seat seat, string memory name) internal view returns (uint256) {
        RulesPosition memory position = RulesCalls.positionOf(game, id);
        Hand memory hand = FixedRounds.get(game, id).hands[uint256(seat)];
        for (uint256 i; i < HAND_TRIES; ++i) {
            if (_isCalled(position, seat, hand, name)) return hand.random;
            hand.random = Secrets.mix(i, 0);
        }
        revert NoSuchHand(name);
    }

    function isAudited(ITurnGame game) internal view returns (bool) {
        return game.supportsInterface(type(IAuditedDealer).interfaceId);
    }

    /// @dev Frees the memory that it used, since a long search would otherwise run out of gas.
    function _isCalled(RulesPosition memory position, Seat seat, Hand memory hand, string memory name)
        private
        pure
        returns (bool isSame)
    {
        uint256 freeMemory;
        assembly {
            freeMemory := mload(0x40)
        }
        isSame = keccak256(bytes(position.handName(seat, hand))) == keccak256(bytes(name));
        assembly {
            mstore(0x40, freeMemory)
        }
    }

    function _isEnding(ITurnGame game, uint256 id) private view returns (bool) {
        if (!isAudited(game)) return false;
        (, Reason reason) = IAuditedDealer(address(game)).endingOf(id);
        return reason != Reason.None;
    }

    /// @dev Mocks an audit that finds no fault. The `Auditor` is asked with the same calldata as the dealer.
    function _passClosingAudit(ITurnGame game, uint256 id) private {
        IAuditedDealer dealer = IAuditedDealer(address(game));
        StepResult memory result;
        Reason reason;
        (result.outcome, reason) = dealer.endingOf(id);
        CHEATS.mockCall(dealer.auditor(), abi.encodeCall(dealer.audit, (id)), abi.encode(false, reason, result));

        (bytes32 slot, MatchState state) = _stateOf(game, id);
        CHEATS.store(address(game), slot, bytes32(MatchState.unwrap(state.withStage(uint256(Phase.Audit)))));
        dealer.audit(id);
    }

    function _stateOf(ITurnGame game, uint256 id) private view returns (bytes32 slot, MatchState state) {
        slot = StorageSlots.matchState(id);
        state = MatchState.wrap(uint256(CHEATS.load(address(game), slot)));
        if (!state.exists() || state.board() != game.getBareMatch(id).board) revert UnknownStorageLayout();
    }
}
