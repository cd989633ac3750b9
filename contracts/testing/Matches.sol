// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {DealtRules} from "../DealtRules.sol";
import {Referee} from "../Referee.sol";
import {Rules} from "../Rules.sol";
import {Hand, Seat} from "../StateRules.sol";
import {IDealer} from "../interfaces/IDealer.sol";
import {ITurnGame, MatchView, Reason, Status} from "../interfaces/ITurnGame.sol";
import {Steps} from "../libraries/Steps.sol";
import {AuditedRigging} from "./AuditedRigging.sol";
import {FixedRound, FixedRounds} from "./FixedRound.sol";
import {CHEATS, Rigging} from "./Rigging.sol";
import {RulesCalls, RulesPosition} from "./RulesCalls.sol";

address constant ALICE = address(0xA11CE);
address constant BOB = address(0xB0B);

/// @notice A match between `ALICE`, who moves first, and `BOB`.
struct Match {
    ITurnGame game;
    uint256 id;
}

using Matches for Match global;

/// @title Playing matches in `forge test`
/// @notice It needs no forge-std, and works beside it. A test plays rolls, cards and hidden moves as it plays moves,
/// and plays two moves that are chosen at once in the rules' order. Nothing is committed, encrypted or revealed.
library Matches {
    /// @notice The position has no move of this name.
    error NoSuchMove(string name, string[] legal);
    /// @notice The match is not in the state that the test expected.
    error UnexpectedResult(Status status, Reason reason, address winner);
    /// @notice Dealt rules are started by `DealtMatches.start`.
    error NeedsADealer();

    /// @notice Gives the rules a referee, and starts a match.
    function start(Rules rules) internal returns (Match memory) {
        (bool isDealt,) = address(rules).staticcall(abi.encodeCall(DealtRules.stepOf, (rules.initialBoard())));
        if (isDealt) revert NeedsADealer();
        return start(new Referee(rules, 12 hours, 48 hours));
    }

    /// @notice Starts a match in a deployed game.
    function start(ITurnGame game) internal returns (Match memory) {
        CHEATS.prank(ALICE);
        uint256 id = game.createMatch();
        CHEATS.prank(BOB);
        game.joinMatch(id);
        if (_isDealt(game)) Rigging.skipDealing(game, id);
        return Match(game, id);
    }

    /// @notice Plays moves, rolls and cards by name or alias, with spaces between them, each by whoever's turn it is.
    function play(Match memory self, string memory names) internal {
        bytes memory name;
        bytes memory firstWord;
        bytes memory text = bytes.concat(bytes(names), " ");
        for (uint256 i; i < text.length; ++i) {
            if (text[i] == " ") {
                if (name.length == 0) continue;
                if (firstWord.length == 0) firstWord = name;
                (bool found, uint8 move) = _find(self, string(name));
                if (found) {
                    play(self, move);
                    (name, firstWord) = ("", "");
                    continue;
                }
            }
            // A name may have spaces itself.
            name = bytes.concat(name, text[i]);
        }
        if (name.length != 0) {
            (, string[] memory legal) = _choices(self);
            revert NoSuchMove(string(firstWord), legal);
        }
    }

    /// @notice Plays one move, roll or card by number.
    function play(Match memory self, uint8 move) internal {
        if (_isAuditedAndActive(self)) return AuditedRigging.play(self.game, self.id, move);
        if (_isDealt(self.game)) return Rigging.play(self.game, self.id, move);
        CHEATS.prank(read(self).currentTurn);
        self.game.playMove(self.id, move);
    }

    /// @notice Gives A and B random words with which `handName` calls their hands by these names, until the next show.
    function fixHands(Match memory self, string memory nameA, string memory nameB) internal {
        uint256 randomA = Rigging.wordForName(self.game, self.id, Seat.A, nameA);
        uint256 randomB = Rigging.wordForName(self.game, self.id, Seat.B, nameB);
        fixHands(self, randomA, randomB);
    }

    /// @notice Gives A and B exactly these random words, until the next show. Both are zero unless they are fixed.
    function fixHands(Match memory self, uint256 randomA, uint256 randomB) internal {
        FixedRound storage round = FixedRounds.get(self.game, self.id);
        round.hands[0].random = randomA;
        round.hands[1].random = randomB;
    }

    /// @notice At a `Show`: shows both hands, with the cards and the hidden moves that were played. After a resignation
    /// or an agreed draw, it settles a match that waits for its closing audit.
    function show(Match memory self) internal {
        Rigging.show(self.game, self.id);
    }

    /// @notice At a `Show`: shows hands that `handName` calls by these names.
    function show(Match memory self, string memory nameA, string memory nameB) internal {
        fixHands(self, nameA, nameB);
        show(self);
    }

    /// @notice At a `Show`: shows hands with exactly these random words.
    function show(Match memory self, uint256 randomA, uint256 randomB) internal {
        fixHands(self, randomA, randomB);
        show(self);
    }

    /// @notice A seat's random word, and its cards and hidden moves since the last show.
    function hand(Match memory self, Seat seat) internal view returns (Hand memory) {
        return FixedRounds.get(self.game, self.id).hands[uint256(seat)];
    }

    /// @notice The state of a `StateRules` match. It is empty in other games.
    function state(Match memory self) internal view returns (bytes memory) {
        return RulesCalls.positionOf(self.game, self.id).state;
    }

    /// @notice The players, the cells, the legal moves and the result.
    function read(Match memory self) internal view returns (MatchView memory) {
        return self.game.getMatch(self.id);
    }

    /// @notice Whether a move or a card of this name can be played now. A move must also suit the mover's hand.
    function allows(Match memory self, string memory name) internal view returns (bool) {
        (bool found, uint8 move) = _find(self, name);
        return found && (!_isAuditedAndActive(self) || AuditedRigging.handAllows(self.game, self.id, move));
    }

    /// @notice Fails unless `player` has won.
    function expectWinner(Match memory self, address player) internal view {
        MatchView memory game = read(self);
        if (game.status != Status.Settled || game.winner != player) {
            revert UnexpectedResult(game.status, game.reason, game.winner);
        }
    }

    /// @notice Fails unless the match is drawn.
    function expectDraw(Match memory self) internal view {
        expectWinner(self, address(0));
    }

    /// @dev The legal moves, or the cards that could come.
    function _choices(Match memory self) private view returns (uint8[] memory moves, string[] memory names) {
        if (_isCardDue(self)) return AuditedRigging.cardsLeft(self.game, self.id);
        moves = self.game.getLegalMoves(self.id);
        if (moves.length != 0) names = RulesCalls.positionOf(self.game, self.id).moveNames();
    }

    /// @dev A move's own name comes first. An alias counts only if no other move has it.
    function _find(Match memory self, string memory name) private view returns (bool found, uint8 move) {
        (uint8[] memory moves, string[] memory names) = _choices(self);
        uint256 index = _indexOf(names, name);
        if (index < moves.length) return (true, moves[index]);
        if (_isCardDue(self)) return (false, 0);

        RulesPosition memory position = RulesCalls.positionOf(self.game, self.id);
        for (uint256 i; i < moves.length; ++i) {
            string[] memory aliases = position.moveAliases(moves[i]);
            if (_indexOf(aliases, name) == aliases.length) continue;
            if (found) return (false, 0);
            (found, move) = (true, moves[i]);
        }
    }

    /// @dev The list's length, if the name is not in it.
    function _indexOf(string[] memory names, string memory name) private pure returns (uint256 index) {
        while (index < names.length && keccak256(bytes(names[index])) != keccak256(bytes(name))) ++index;
    }

    function _isDealt(ITurnGame game) private view returns (bool) {
        return game.supportsInterface(type(IDealer).interfaceId) || Rigging.isAudited(game);
    }

    function _isAuditedAndActive(Match memory self) private view returns (bool) {
        return Rigging.isAudited(self.game) && self.game.getBareMatch(self.id).status == Status.Active;
    }

    function _isCardDue(Match memory self) private view returns (bool) {
        return _isAuditedAndActive(self) && Steps.isCard(RulesCalls.positionOf(self.game, self.id).step());
    }
}
