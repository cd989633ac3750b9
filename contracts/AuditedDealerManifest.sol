// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// @title What an `AuditedDealer` adds to a dealer's manifest, as JSON
library AuditedDealerManifest {
    string internal constant SIGNATURES =
        '"hideMoves(uint256,uint64[],uint16,uint192)","dealCards(uint256,bytes,uint16,uint192)","audit(uint256)"';

    string internal constant EXAMPLES = '{"function":"hideMoves(uint256,uint64[],uint16,uint192)","args":[1,[0],0,0],'
        '"arg_names":["id","sealedMoves","turn","board"],"description":"Phase Hide: see auditing"},'
        '{"function":"dealCards(uint256,bytes,uint16,uint192)","args":[1,"0x00",0,0],'
        '"arg_names":["id","message","turn","board"],"description":"Phase Deal: see auditing"},'
        '{"function":"audit(uint256)","args":[1],"arg_names":["id"],"description":"Phase Audit, by anyone"}';

    string internal constant FIELDS = ',"auditing":{'
        '"guide":"This game has hands: hidden moves, cards or both. It adds the phases Hide, Deal and Audit to '
        "those of dealing. Choose every move from movesFor, or you lose by Cheating at the next audit. Never pass "
        "a hidden move to a call that moves. A deck message, and a move that depends on your hand, is as secret as "
        "a link: neither send nor simulate it until the step before it will not be reorganised. Every ending but a "
        "timeout goes through phase Show, so send showHand even after you have won or resigned. Anyone may send "
        "audit in phase Audit, which has no clock. If the opponent\'s messages leave you no possible step, resign "
        'once and show your hand: the audit then gives you the win",'
        '"rules":"Run these on the contract at rules(), with stateOf(id), where nobody else sees them: deckSize() '
        "returns (uint8); movesFor(bytes state, Hand) returns (uint8[]); handName(bytes state, uint8 seat, Hand) "
        "returns (string); cardsDue(bytes state, uint256 limit) returns (bytes places). A Hand is (uint256 random, "
        'uint8[] cards, uint8[] hidden), since the last HandsShown, where random is the hand of dealing",'
        '"key":"key(use, n) is keccak256(abi.encode(your next hand link, word, use, n))",'
        '"hide":"Your hidden move number n, from 0, is sealed as in dealing, with uint192(key(0, n)) for the link. '
        'It is logged as MoveHidden(uint256 indexed id, address indexed player, uint64 sealedMove)",'
        '"shuffle":"Start with 0 to deckSize - 1. For each n from 0, swap entry n with entry n + key(1, n) % '
        '(deckSize - n). That gives permA or permB. Card k of the deck, from 0, is permA[permB[k]]",'
        '"deal":"The cards due are cardsDue(state, min(16, deckSize - dealt, 2047 - totalTurns)), one byte each: 0 '
        "to A, 1 to B, 2 face up. A message joins your bytes for each card k. B sends first: the byte permB[k] or, "
        "for its own card, R = x*G + permB[k]*C. A sends nothing for its own card, the card for one that is face "
        "up, and for B\'s card S = a*G and then, for each j, the byte permA[j] ^ pad(a*(R - j*C), j). B\'s card is "
        'entry permB[k] ^ pad(x*S, permB[k])",' '"curve":"BN254, with G = (1, 2) and C = '
        "(0x0e6fec3888546682b39cccde944272b6423519cb29e5595eea8016186c77b80e, "
        "0x1351639807eff712db46c8874fb236b9ae06b175c7af7783cbfff42858ee767d). A point is sent as abi.encode(P.x, "
        "P.y). x and a are B\'s and A\'s key(2, k), modulo the group\'s order. pad(P, j) is "
        'uint8(keccak256(abi.encode(P.x, P.y, j)))",'
        '"messages":"Messages are logged as DeckMessage(uint256 indexed id, address indexed player, bytes places, '
        "bytes cards, bytes message). Before you decode a card, check them against recordOf(uint256 id, uint8 0) returns (bytes), "
        "whose first 24 bytes are A\'s hash and next 24 B\'s. A hash is 0 after each HandsShown and, for each "
        'card that its seat sends bytes for, becomes uint192(keccak256(abi.encodePacked(hash, uint8 place, bytes)))"}';
}
