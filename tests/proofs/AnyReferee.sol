// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {IAuditedDealer, RoundRecord} from "turngrid/interfaces/IAuditedDealer.sol";
import {IDealer} from "turngrid/interfaces/IDealer.sol";
import {ITurnGame} from "turngrid/interfaces/ITurnGame.sol";
import {Secrets} from "turngrid/libraries/Secrets.sol";
import {AnyAuditor} from "./AnyAuditor.sol";
import {AnyDealtRules, AnyRules, AnyStateRules, Answer} from "./AnyRules.sol";
import {Snapshot, hasState, isAudited, isDealt, isWellFormed, unpack} from "./Snapshot.sol";
import {SVM, VM, bit} from "./Symbolic.sol";

/// @notice The results in a pair's record. "Low" is the player with the lower address.
struct Results {
    uint256 lowWins;
    uint256 highWins;
    uint256 draws;
}

/// @notice The slots in which an `AuditedDealer` keeps one round.
struct Round {
    /// The first slots of two records.
    uint256 deck;
    uint256 transcript;
    /// The `Outcome` in the lowest byte, and the `Reason` in the next.
    uint256 ending;
}

/// @notice What a call did to any one match, and to any one pair's record.
struct Step {
    /// 1 if all that the proofs assume held before the call. As part of the last query and not of every branch's, it
    /// costs the solver far less.
    uint256 premises;
    uint256 caller;
    bytes data;
    Answer answer;
    /// 1 if the match is the one in the call's first argument, or if the call has no argument.
    uint256 isNamed;
    uint256 id;
    Snapshot was;
    Snapshot next;
    /// A dealer's five slots: A's roll link and seal, A's hand link, the same two of B, and the word.
    uint256[5] dealBefore;
    uint256[5] deal;
    /// The first two slots of the match's `StoredState`.
    uint256[2] storedBefore;
    uint256[2] stored;
    /// The round that was under way before the call.
    Round roundBefore;
    Round round;
    uint256 low;
    uint256 high;
    Results resultsBefore;
    Results results;
}

/// @notice The referee's own bytecode, with any clocks, any storage and any rules, at any time.
abstract contract AnyReferee {
    ITurnGame internal constant REFEREE = ITurnGame(address(0x5EFE5EE));
    /// @dev The first slot of a `StoredState` of 32 bytes whose word is stored.
    uint256 internal constant ONE_STORED_WORD = (1 << 16) | 32;

    AnyRules internal rules;
    AnyAuditor internal auditor;
    address internal caller;
    uint256 private _statesSlot = VM.envUint("SLOT_matchStates");
    uint256 private _pairingsSlot = VM.envUint("SLOT_pairings");
    uint256 private _recordsSlot = VM.envUint("SLOT_records");
    uint256 private _countSlot = VM.envUint("SLOTmatchCount");

    /// @dev scripts/prove.mjs passes the compiled code and its layout in. Running the constructor instead would burden
    /// the solver with the manifest, which no write reads.
    function setUp() public {
        if (hasState()) rules = AnyRules(address(new AnyStateRules()));
        else rules = isDealt() ? AnyRules(address(new AnyDealtRules())) : new AnyRules();
        bytes memory code = VM.envBytes("REFEREE_CODE");
        _setImmutable(code, "RULES", uint160(address(rules)));
        _setImmutable(code, "INITIAL_BOARD", SVM.createUint(192, "initial board"));
        _setImmutable(code, "TURN_TIMEOUT", SVM.createUint(32, "turn timeout"));
        _setImmutable(code, "OFFER_TIMEOUT", SVM.createUint(32, "offer timeout"));
        if (isDealt()) _setImmutable(code, "FIRST_STEP", SVM.createUint(isAudited() ? 3 : 2, "first step"));
        if (hasState()) _setImmutable(code, "DECLARED_STEPS", SVM.createUint(isAudited() ? 7 : 3, "declared steps"));
        if (hasState() && !isDealt()) _setImmutable(code, "INITIAL_REPETITION_KEY", SVM.createUint(192, "first key"));
        if (isAudited()) {
            auditor = new AnyAuditor();
            _setImmutable(code, "AUDITOR", uint160(address(auditor)));
        }
        VM.etch(address(REFEREE), code);
    }

    /// @notice Makes the referee's storage, the time and the caller arbitrary.
    function _anyState() internal {
        SVM.enableSymbolicStorage(address(REFEREE));
        VM.warp(SVM.createUint(40, "now"));
        caller = SVM.createAddress("caller");
    }

    /// @notice Calls the function that scripts/prove.mjs names, with any arguments. A call that reverts changes nothing.
    function _anyStep() internal returns (Step memory step) {
        bytes memory data = SVM.createCalldata(VM.envString("REFEREE_NAME"));
        // forge-lint: disable-next-line(unsafe-typecast)
        VM.assume(bytes4(data) == bytes4(VM.envBytes("SELECTOR")));
        _anyState();
        if (!VM.envBool("SEARCHES")) VM.assume(_load(_slotOf(uint160(caller), VM.envUint("SLOT_rosters"))) == 0);
        uint256 id = SVM.createUint(256, "id");
        uint256 named = data.length < 36 ? id : _argument(data, 0);
        if (hasState()) _limitStateToOneWord(named);
        uint256 isNextRoundNew = isAudited() ? _limitRounds(named, data) : 1;
        step.storedBefore = _stored(id);
        (step.id, step.data, step.dealBefore) = (id, data, _deal(id));
        step.roundBefore = _round(id, step.dealBefore[4]);
        (step.low, step.high) = (SVM.createUint(160, "low"), SVM.createUint(160, "high"));
        (step.caller, step.answer, step.isNamed) = (uint160(caller), rules.answer(), bit(id == named));
        (step.was, step.resultsBefore) = (_snapshot(id), _results(step.low, step.high));

        // Nobody has the zero address's key. Each result has had its encounter, and that count is checked.
        Results memory before = step.resultsBefore;
        uint256 premises = bit(step.caller != 0) & bit(step.low < step.high) & bit(_load(_countSlot) < 2 ** 48 - 1);
        premises &= bit(before.lowWins < 2 ** 32 - 1) & bit(before.highWins < 2 ** 32 - 1);
        premises &= bit(before.draws < 2 ** 32 - 1);
        step.premises = premises & isNextRoundNew & isWellFormed(step.was) & isWellFormed(_snapshot(named));

        VM.assume(_succeeds(data));
        (step.next, step.results, step.deal) = (_snapshot(id), _results(step.low, step.high), _deal(id));
        step.stored = _stored(id);
        step.round = _round(id, step.dealBefore[4]);
    }

    function _succeeds(bytes memory data) internal returns (bool succeeded) {
        VM.prank(caller);
        (succeeded,) = address(REFEREE).call(data);
    }

    function _snapshot(uint256 id) internal view returns (Snapshot memory m) {
        m = unpack(_load(_slotOf(id, _statesSlot)));
        m.isCounted = bit(id != 0) & bit(id <= _load(_countSlot));
        uint256 pairing = _slotOf(id, _pairingsSlot);
        unchecked {
            (m.playerA, m.playerB) = (_load(pairing) & type(uint160).max, _load(pairing + 1) & type(uint160).max);
        }
    }

    function _argument(bytes memory data, uint256 index) internal pure returns (uint256 word) {
        assembly {
            word := mload(add(data, add(36, mul(32, index))))
        }
    }

    function _deal(uint256 id) private view returns (uint256[5] memory words) {
        if (!isDealt()) return words;
        uint256 slot = _slotOf(id, VM.envUint("SLOT_deals"));
        unchecked {
            words = [_load(slot), _load(slot + 1), _load(slot + 2), _load(slot + 3), _load(slot + 4)];
        }
    }

    /// @dev halmos cannot make a call whose length is symbolic. So the match has no state yet, or a state of one word.
    function _limitStateToOneWord(uint256 id) private {
        bytes32 slot = bytes32(_slotOf(id, VM.envUint("SLOT_states")));
        // `StateDealer` has the same source for a match with no state, so the referee with the most paths skips that case.
        bool isStored = isAudited() || SVM.createBool("has a state");
        if (isStored) VM.store(address(REFEREE), slot, bytes32(ONE_STORED_WORD));
        else VM.store(address(REFEREE), slot, 0);
    }

    /// @dev The round after a show starts empty, because a hash of two new links has never been a word before. The present
    /// round's transcript and its record of the deck are each empty, or one byte.
    function _limitRounds(uint256 id, bytes memory data) private returns (uint256 isNextRoundNew) {
        uint256[5] memory deal = _deal(id);
        // forge-lint: disable-next-line(unsafe-typecast)
        bytes4 selector = bytes4(VM.envBytes("SELECTOR"));
        isNextRoundNew = 1;
        if (selector == IDealer.showHand.selector || selector == IAuditedDealer.audit.selector) {
            // forge-lint: disable-next-line(unsafe-typecast)
            uint192[2] memory links = [uint192(deal[1]), uint192(deal[3])];
            if (selector == IDealer.showHand.selector) {
                if (_snapshot(id).mover == 0) links[0] = uint192(_argument(data, 1));
                else links[1] = uint192(_argument(data, 1));
            }
            uint256 nextWord = Secrets.word(links[0], links[1]);
            isNextRoundNew = bit(nextWord != deal[4]);
            _limitRecord(_roundSlot(id, nextWord), RoundRecord.Deck, 0);
            _limitRecord(_roundSlot(id, nextWord), RoundRecord.Transcript, 0);
            _limitRecord(_roundSlot(id, nextWord), RoundRecord.Start, 0);
        }

        uint256 round = _roundSlot(id, deal[4]);
        _limitRecord(round, RoundRecord.Deck, SVM.createUint(1, "deck record length"));
        // Appending a byte raises 256 to a power of the length, which halmos can do only for a known length.
        bool appends = selector == ITurnGame.playMove.selector || selector == IAuditedDealer.hideMoves.selector;
        if (!appends) _limitRecord(round, RoundRecord.Transcript, SVM.createUint(1, "transcript length"));
        else if (SVM.createBool("has a transcript")) _limitRecord(round, RoundRecord.Transcript, 1);
        else _limitRecord(round, RoundRecord.Transcript, 0);
        _limitRecord(round, RoundRecord.Progress, 0);
    }

    /// @dev It does not branch on the length, so only a call that reads the record has a path for each.
    function _limitRecord(uint256 round, RoundRecord record, uint256 length) private {
        bytes32 slot = bytes32(_slotOf(uint256(record), round));
        VM.store(address(REFEREE), slot, bytes32((length << 248) | (length << 1)));
    }

    function _round(uint256 id, uint256 word) private view returns (Round memory round) {
        if (!isAudited()) return round;
        uint256 slot = _roundSlot(id, word);
        round.deck = _load(_slotOf(uint256(RoundRecord.Deck), slot));
        round.transcript = _load(_slotOf(uint256(RoundRecord.Transcript), slot));
        unchecked {
            round.ending = _load(slot + 1) & 0xffff;
        }
    }

    function _roundSlot(uint256 id, uint256 word) private view returns (uint256) {
        return _slotOf(word, _slotOf(id, VM.envUint("SLOT_rounds")));
    }

    function _stored(uint256 id) private view returns (uint256[2] memory words) {
        if (!hasState()) return words;
        uint256 slot = _slotOf(id, VM.envUint("SLOT_states"));
        unchecked {
            words = [_load(slot), _load(slot + 1)];
        }
    }

    function _results(uint256 low, uint256 high) private view returns (Results memory) {
        uint256 word = _load(_slotOf(high, _slotOf(low, _recordsSlot)));
        uint256 mask = type(uint32).max;
        return Results({lowWins: (word >> 32) & mask, highWins: (word >> 64) & mask, draws: (word >> 96) & mask});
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

    function _slotOf(uint256 key, uint256 mappingSlot) private pure returns (uint256) {
        return uint256(keccak256(abi.encode(key, mappingSlot)));
    }

    function _load(uint256 slot) private view returns (uint256) {
        return uint256(VM.load(address(REFEREE), bytes32(slot)));
    }
}
