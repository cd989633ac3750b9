// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// @title What a dealer adds to its game's manifest, as JSON
library DealerManifest {
    string internal constant SIGNATURES = '"commit(uint256,uint192,uint192)","reveal(uint256,uint192)",'
        '"seal(uint256,uint16,uint192,uint64)","answerSeal(uint256,uint8,uint16,uint192,uint192)",'
        '"open(uint256,uint8,uint192)","showHand(uint256,uint192)"';

    string internal constant EXAMPLES = '{"function":"commit(uint256,uint192,uint192)","args":[1,0,0],'
        '"arg_names":["id","rollHead","handHead"],"description":"Phase Commit. Pass your own heads: see dealing"},'
        '{"function":"reveal(uint256,uint192)","args":[1,0],"arg_names":["id","link"],'
        '"description":"Phase Reveal, with your next roll link"},'
        '{"function":"seal(uint256,uint16,uint192,uint64)","args":[1,0,0,0],'
        '"arg_names":["id","turn","board","sealedMove"],"description":"Phase Seal, for one of legalMoves"},'
        '{"function":"answerSeal(uint256,uint8,uint16,uint192,uint192)","args":[1,0,0,0,0],'
        '"arg_names":["id","move","turn","board","link"],'
        '"description":"Phase Answer, with one of legalMoves and your next roll link"},'
        '{"function":"open(uint256,uint8,uint192)","args":[1,0,0],"arg_names":["id","move","link"],'
        '"description":"Phase Open, with the move that you sealed and your next roll link"},'
        '{"function":"showHand(uint256,uint192)","args":[1,0],"arg_names":["id","link"],'
        '"description":"Phase Show, with your next hand link"}';

    string internal constant FIELDS = ',"dealing":{'
        '"guide":"This game has dice, sealed moves or hidden hands. Whenever you are currentTurn, read dealOf(id) and '
        "send the write for its phase before the deadline, then look again: you may be due twice running. Calls that "
        "move work only in phase Move. A link, once sent, is public for good: send one only when it is due, and when "
        "the opponent's last step is in a block that will not be reorganised. Never simulate it earlier.\","
        '"read":"dealOf(uint256) returns (uint8 phase, bool isSecond, uint192[2] rollLinks, uint192[2] handLinks, '
        'bytes32 word, uint64 seal). Index 0 is seat A, and 1 is seat B",'
        '"phases":["Move","Commit","Reveal","Seal","Answer","Open","Show","Hide","Deal","Audit"],'
        '"notation":"mix(a, b) is keccak256(abi.encode(a, b)). uintN(x) keeps the low N bits",'
        '"seed":"One secret uint192 for rolls (purpose 0) and one for hands (1), new for each match: '
        "uint192(keccak256(abi.encodePacked(bytes32 privateKey, 'turngrid dealer v1', uint8 purpose, uint256 chainId, "
        'address contract, uint256 id)))",'
        '"chain":"previous(link) is uint192(keccak256(abi.encode(link, id, seat))). A head is previous applied 2048 '
        'times to its seed. Your next link is the one on that way whose previous is what dealOf holds for your seat",'
        '"roll":"legalMovesOf(position)[mix(rollLinks[0], rollLinks[1]) % their count], logged as Rolled(uint256,uint8) '
        'and counted in totalTurns",' '"seal":"With your next roll link, and nonce = uint56(mix(link, move)): '
        '(nonce << 8) | (move ^ uint8(mix(link, nonce)))",'
        '"hand":"mix(your next hand link, word). The contract at rules() names it: handName(uint192 board, uint8 seat, '
        'uint256 hand) returns (string), unless this manifest has auditing. Run that where nobody else sees it"}';
}
