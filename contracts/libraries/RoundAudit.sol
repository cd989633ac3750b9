// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Hand, Outcome, Place, Seat, StateRules, Step, StepResult} from "../StateRules.sol";
import {Point} from "./Curve.sol";
import {Deck, HandKey} from "./Deck.sol";
import {DeckRecord} from "./DeckRecord.sol";
import {Secrets} from "./Secrets.sol";
import {Steps} from "./Steps.sol";

/// @notice How far an audit has come. The dealer stores it between two calls.
struct Progress {
    /// How many cards' messages have been recomputed: first B's for every card, and then A's.
    uint256 messages;
    /// The running hash of the recomputed messages of the seat whose turn it is to be checked.
    uint192 hash;
    /// How many bytes of the transcript have been replayed.
    uint256 replayed;
    /// How many cards had left the deck by then.
    uint256 cards;
    /// The state by then.
    bytes state;
    /// Whether the replay has stopped for good, as it does where the rules ended the match.
    bool isReplayed;
    /// A's and B's hidden moves by then.
    bytes[2] hidden;
}

/// @notice A round under audit.
struct Audit {
    StateRules rules;
    DeckRecord deck;
    bytes transcript;
    /// A's and B's secrets, permutations and hands.
    HandKey[2] secrets;
    bytes[2] orders;
    Hand[2] hands;
    /// B's point for each of its cards, once this call has computed it.
    bytes[] requests;
    Progress progress;
    /// The call pauses the audit once it has less gas left than this.
    uint256 pauseAt;
}

/// @notice How a part of an audit ended.
enum Finding {
    Sound,
    Paused,
    FaultOfA,
    FaultOfB
}

// slither-disable-start calls-loop

/// @title Checks a round against the secrets that both players have revealed
/// @dev B's deck messages are checked first, then A's, and then the moves in order. Each depends only on what is checked
/// before it, so the first fault is never the consequence of the opponent's.
library RoundAudit {
    uint256 private constant SEAL_BYTES = 8;

    /// @notice Continues an audit from its `progress`, and updates that. If the round is sound, `hands` are then whole.
    function run(Audit memory audit) internal view returns (Finding finding) {
        finding = _checkMessagesOfB(audit);
        if (finding == Finding.Sound) finding = _checkMessagesOfA(audit);
        if (finding == Finding.Sound) finding = _replay(audit);
    }

    /// @notice Derives the permutations, and the hands as they were where the audit paused. Call it before `run`.
    function restore(Audit memory audit) internal pure {
        if (audit.deck.requested != 0) {
            uint256 size = audit.rules.deckSize();
            audit.orders[0] = Deck.shuffle(audit.secrets[0], size, size);
            audit.orders[1] = Deck.shuffle(audit.secrets[1], size, audit.deck.requested);
            audit.requests = new bytes[](audit.deck.requested);
        }
        for (uint256 seat; seat < 2; ++seat) {
            Hand memory hand = audit.hands[seat];
            bytes memory hidden = audit.progress.hidden[seat];
            hand.random = Secrets.mix(audit.secrets[seat].link, audit.secrets[seat].word);
            hand.hidden = new uint8[](hidden.length);
            for (uint256 i; i < hidden.length; ++i) {
                hand.hidden[i] = uint8(hidden[i]);
            }
        }
        for (uint256 k; k < audit.progress.cards; ++k) {
            _giveCard(audit, k);
        }
    }

    function _checkMessagesOfB(Audit memory audit) private view returns (Finding) {
        Progress memory progress = audit.progress;
        while (progress.messages < audit.deck.requested) {
            if (gasleft() < audit.pauseAt) return Finding.Paused;
            uint256 k = progress.messages++;
            Place place = audit.deck.placeOf(k);
            bytes memory part = place == Place.B ? _request(audit, k) : bytes.concat(audit.orders[1][k]);
            progress.hash = Deck.extend(progress.hash, place, part);

            if (progress.messages == audit.deck.requested) {
                if (progress.hash != audit.deck.hashOfB) return Finding.FaultOfB;
                progress.hash = 0;
            }
        }
        return Finding.Sound;
    }

    /// @dev Every entry of an answer is recomputed. If only the entry that B opened were checked, A could spoil some
    /// entries, and learn B's card from whether B plays on.
    function _checkMessagesOfA(Audit memory audit) private view returns (Finding) {
        Progress memory progress = audit.progress;
        while (progress.messages < uint256(audit.deck.requested) + audit.deck.dealt) {
            if (gasleft() < audit.pauseAt) return Finding.Paused;
            uint256 k = progress.messages++ - audit.deck.requested;
            Place place = audit.deck.placeOf(k);
            if (place == Place.A) continue;
            bytes memory part = place == Place.B
                ? Deck.answer(audit.secrets[0], k, abi.decode(_request(audit, k), (Point)), audit.orders[0])
                : abi.encodePacked(_card(audit, k));
            progress.hash = Deck.extend(progress.hash, place, part);
        }
        return progress.hash == audit.deck.hashOfA ? Finding.Sound : Finding.FaultOfA;
    }

    function _replay(Audit memory audit) private view returns (Finding) {
        Progress memory progress = audit.progress;
        if (progress.isReplayed) return Finding.Sound;
        Step step = audit.rules.stepOf(progress.state);
        Seat seat = Steps.isChoice(step) ? audit.rules.seatToMove(progress.state) : Seat.A;

        while (!progress.isReplayed && _wasTaken(audit, step)) {
            if (gasleft() < audit.pauseAt) return Finding.Paused;
            (bool isSound, StepResult memory result) = _replayStep(audit, step, uint256(seat));
            if (!isSound) return seat == Seat.A ? Finding.FaultOfA : Finding.FaultOfB;
            progress.state = result.state;
            progress.isReplayed = result.outcome != Outcome.Ongoing;
            step = result.step;
            seat = result.seat;
        }
        return Finding.Sound;
    }

    /// @dev Whether the round went on with this step. Cards are not in the transcript, since the permutations give them.
    function _wasTaken(Audit memory audit, Step step) private pure returns (bool) {
        if (Steps.isCard(step)) return audit.progress.cards < audit.deck.dealt;
        return audit.progress.replayed < audit.transcript.length;
    }

    function _replayStep(Audit memory audit, Step step, uint256 seat)
        private
        pure
        returns (bool isSound, StepResult memory result)
    {
        Progress memory progress = audit.progress;
        Hand memory hand = audit.hands[seat];
        uint8 move = 0;
        if (step == Step.Hide) {
            uint192 link = Deck.hidingLink(audit.secrets[seat], hand.hidden.length);
            (move, isSound) = Secrets.unseal(link, _nextSeal(audit));
            if (!isSound) return (false, result);
        } else if (Steps.isCard(step)) {
            if (step == Step.Flip) move = _card(audit, progress.cards);
            _giveCard(audit, progress.cards++);
        } else {
            move = uint8(audit.transcript[progress.replayed++]);
        }

        (isSound, result) = audit.rules.replayStep(progress.state, step, move, hand);
        if (step == Step.Hide) {
            hand.hidden = _appended(hand.hidden, move);
            progress.hidden[seat] = abi.encodePacked(progress.hidden[seat], move);
        }
    }

    function _nextSeal(Audit memory audit) private pure returns (uint64 sealedMove) {
        for (uint256 i; i < SEAL_BYTES; ++i) {
            sealedMove = (sealedMove << 8) | uint8(audit.transcript[audit.progress.replayed++]);
        }
    }

    function _giveCard(Audit memory audit, uint256 k) private pure {
        Place place = audit.deck.placeOf(k);
        if (place == Place.Table) return;
        Hand memory hand = audit.hands[uint256(place)];
        hand.cards = _appended(hand.cards, _card(audit, k));
    }

    function _card(Audit memory audit, uint256 k) private pure returns (uint8) {
        return uint8(audit.orders[0][uint8(audit.orders[1][k])]);
    }

    function _request(Audit memory audit, uint256 k) private view returns (bytes memory) {
        if (audit.requests[k].length == 0) {
            audit.requests[k] = abi.encode(Deck.request(audit.secrets[1], k, uint8(audit.orders[1][k])));
        }
        return audit.requests[k];
    }

    function _appended(uint8[] memory list, uint8 item) private pure returns (uint8[] memory longer) {
        longer = new uint8[](list.length + 1);
        for (uint256 i; i < list.length; ++i) {
            longer[i] = list[i];
        }
        longer[list.length] = item;
    }
}
// slither-disable-end calls-loop
