// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Referee} from "turngrid/Referee.sol";
import {RivalryState} from "turngrid/interfaces/IRivalryMemory.sol";
import {Reason, Status} from "turngrid/interfaces/ITurnGame.sol";
import {SVM, VM} from "./Symbolic.sol";

/// @notice Rules that revert, or give any bytes: too few for a move, or enough. No two answers need agree.
contract AnyRules {
    fallback(bytes calldata) external returns (bytes memory) {
        require(SVM.createBool("answers"));
        return SVM.createBytes(SVM.createBool("is short") ? 0x7f : 0x80, "answer");
    }
}

/// @notice A match's slots, unpacked here without the library that packs them.
struct Snapshot {
    uint256 word;
    uint256 touchedAt;
    uint256 turns;
    uint256 status;
    uint256 reason;
    uint256 result;
    /// `creator`, `named` and `exists`.
    uint256 origin;
    /// Bit 0 is A's, and bit 1 is B's.
    uint256 drawOffers;
    uint256 mover;
    uint256 board;
    uint256 playerA;
    uint256 playerB;
}

/// @notice What a call did to any one match, and to any one pair's record.
struct Step {
    uint256 id;
    /// The call's first argument, or `id` if it has none.
    uint256 named;
    Snapshot was;
    Snapshot next;
    uint256 low;
    uint256 high;
    RivalryState recordBefore;
    RivalryState record;
}

/// @notice The referee's own bytecode, with any clocks, any storage and any rules, at any time.
abstract contract AnyReferee {
    uint256 internal constant OPEN = uint256(Status.Open);
    uint256 internal constant ACTIVE = uint256(Status.Active);
    uint256 internal constant SETTLED = uint256(Status.Settled);

    Referee internal referee = Referee(payable(address(0x5EFE5EE)));
    address internal rules = address(0x5A1E5);
    /// @dev Who makes the call. Nobody has the zero address's key.
    address internal caller;

    /// @dev scripts/prove.mjs passes the compiled code and its layout in. Running the constructor instead would burden
    /// the solver with the manifest, which no write reads.
    function setUp() public {
        bytes memory code = VM.envBytes("REFEREE_CODE");
        _setImmutable(code, "RULES", uint160(rules));
        _setImmutable(code, "INITIAL_BOARD", SVM.createUint(192, "initial board"));
        _setImmutable(code, "TURN_TIMEOUT", SVM.createUint(32, "turn timeout"));
        _setImmutable(code, "OFFER_TIMEOUT", SVM.createUint(32, "offer timeout"));
        VM.etch(address(referee), code);
        VM.etch(rules, type(AnyRules).runtimeCode);
    }

    /// @notice Makes the referee's whole state arbitrary, and returns any match of it that is well-formed.
    function _anyMatch() internal returns (uint256 id, Snapshot memory state) {
        SVM.enableSymbolicStorage(address(referee));
        VM.warp(SVM.createUint(40, "now"));
        caller = SVM.createAddress("caller");
        id = SVM.createUint(256, "id");
        state = _snapshot(id);
        VM.assume(caller != address(0));
        VM.assume(referee.matchCount() < 2 ** 48 - 1);
        VM.assume(_isWellFormed(id, state));
    }

    /// @notice Calls the function that scripts/prove.mjs names, with any arguments. A call that reverts changes nothing.
    function _anyStep() internal returns (Step memory step) {
        (step.id, step.was) = _anyMatch();
        (address low, address high) = (SVM.createAddress("low"), SVM.createAddress("high"));
        VM.assume(low < high);
        (step.low, step.high) = (uint160(low), uint160(high));
        RivalryState memory record = step.recordBefore = referee.rivalries(low, high);
        // Each result has had its encounter, and that count is checked, so none of these is at its largest.
        VM.assume(
            _is(record.wins < 2 ** 32 - 1) & _is(record.losses < 2 ** 32 - 1) & _is(record.draws < 2 ** 32 - 1) == 1
        );

        bytes memory data = SVM.createCalldata("Referee");
        // forge-lint: disable-next-line(unsafe-typecast)
        VM.assume(bytes4(data) == bytes4(VM.envBytes("SELECTOR")));
        step.named = data.length < 36 ? step.id : _firstArgument(data);
        VM.assume(_isWellFormed(step.named, _snapshot(step.named)));

        VM.assume(_succeeds(data));
        (step.next, step.record) = (_snapshot(step.id), referee.rivalries(low, high));
    }

    function _succeeds(bytes memory data) internal returns (bool succeeded) {
        VM.prank(caller);
        (succeeded,) = address(referee).call(data);
    }

    /// @notice What the proofs assume of a match: its fields agree with each other.
    function _isWellFormed(uint256 id, Snapshot memory m) internal view returns (bool) {
        uint256 exists = _is(id != 0) & _is(id <= referee.matchCount());
        uint256 hasStarted = _is(m.status == ACTIVE) | _is(m.status == SETTLED);
        uint256 isSettled = _is(m.status == SETTLED);
        uint256 isNamed = (m.origin >> 1) & 1;
        uint256 holds = _is(m.origin >> 2 == exists) & (exists | _is(m.word == 0)) & _is(m.word & (1 << 63) == 0);
        holds &= _is(m.touchedAt <= block.timestamp) & _is(m.turns < 1000 | isSettled);
        holds &= _is(_is(m.reason != 0) == isSettled) & _is(_is(m.result != 0) == isSettled);
        holds &= _is(m.reason <= uint256(Reason.Draw)) & (hasStarted | _is(m.turns | m.drawOffers | m.mover == 0));
        holds &= (exists ^ 1) | (_is(m.playerA != 0) & _is(m.playerA != m.playerB));
        holds &= (exists ^ 1) | (_is(_is(m.playerB != 0) == isNamed | hasStarted) & (isNamed | (~m.origin & 1)));
        return holds == 1;
    }

    function _snapshot(uint256 id) internal view returns (Snapshot memory m) {
        uint256 word = _load(uint256(keccak256(abi.encode(id, VM.envUint("SLOT_states")))));
        uint256 pairing = uint256(keccak256(abi.encode(id, VM.envUint("SLOT_pairings"))));
        (m.word, m.board) = (word, word >> 64);
        (m.touchedAt, m.turns, m.status) = (word & (2 ** 40 - 1), (word >> 40) & 1023, (word >> 50) & 3);
        (m.reason, m.result, m.origin) = ((word >> 52) & 7, (word >> 55) & 3, (word >> 57) & 7);
        (m.drawOffers, m.mover) = ((word >> 60) & 3, (word >> 62) & 1);
        unchecked {
            (m.playerA, m.playerB) = (_load(pairing) & type(uint160).max, _load(pairing + 1) & type(uint160).max);
        }
    }

    function _deadline(Snapshot memory m) internal view returns (uint256) {
        unchecked {
            return m.touchedAt + referee.TURN_TIMEOUT();
        }
    }

    function _isCaller(uint256 player) internal view returns (uint256) {
        return _is(uint160(caller) == player);
    }

    function _is(bool condition) internal pure returns (uint256 bit) {
        assembly {
            bit := condition
        }
    }

    function _setImmutable(bytes memory code, string memory name, uint256 value) private view {
        uint256[] memory offsets = VM.envUint(string.concat("OFFSETS_", name), ",");
        for (uint256 i; i < offsets.length; ++i) {
            uint256 offset = offsets[i];
            assembly {
                mstore(add(add(code, 32), offset), value)
            }
        }
    }

    function _firstArgument(bytes memory data) private pure returns (uint256 word) {
        assembly {
            word := mload(add(data, 36))
        }
    }

    function _load(uint256 slot) private view returns (uint256) {
        return uint256(VM.load(address(referee), bytes32(slot)));
    }
}
