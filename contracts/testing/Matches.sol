// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Referee} from "../Referee.sol";
import {Rules} from "../Rules.sol";
import {ITurnGame, MatchView, Reason, Status} from "../interfaces/ITurnGame.sol";

address constant ALICE = address(0xA11CE);
address constant BOB = address(0xB0B);

/// @notice A match between `ALICE`, who moves first, and `BOB`.
struct Match {
    ITurnGame game;
    uint256 id;
}

using Matches for Match global;

/// @title Playing matches in `forge test`
/// @notice It needs no forge-std, and works beside it.
library Matches {
    address private constant CHEATS = address(uint160(uint256(keccak256("hevm cheat code"))));

    /// @notice The position has no move of this name.
    error NoSuchMove(string name, string[] legal);
    /// @notice The match stands otherwise than the test expected.
    error UnexpectedResult(Status status, Reason reason, address winner);

    /// @notice Gives the rules a referee, and starts a match.
    function start(Rules rules) internal returns (Match memory) {
        return start(new Referee(rules, 12 hours, 48 hours));
    }

    /// @notice Starts a match in a deployed game.
    function start(ITurnGame game) internal returns (Match memory) {
        _nextCallFrom(ALICE);
        uint256 id = game.createMatch();
        _nextCallFrom(BOB);
        game.joinMatch(id);
        return Match(game, id);
    }

    /// @notice Plays moves by name or alias, with spaces between them, each by whoever's turn it is.
    function play(Match memory self, string memory names) internal {
        bytes memory name;
        bytes memory text = bytes.concat(bytes(names), " ");
        for (uint256 i; i < text.length; ++i) {
            if (text[i] != " ") {
                name = bytes.concat(name, text[i]);
            } else if (name.length != 0) {
                (bool found, uint8 move) = _find(self, string(name));
                if (!found) revert NoSuchMove(string(name), _legalNames(self));
                play(self, move);
                name = "";
            }
        }
    }

    /// @notice Plays one move by number.
    function play(Match memory self, uint8 move) internal {
        _nextCallFrom(read(self).currentTurn);
        self.game.playMove(self.id, move);
    }

    /// @notice The players, the cells, the legal moves and the result.
    function read(Match memory self) internal view returns (MatchView memory) {
        return self.game.getMatch(self.id);
    }

    /// @notice Whether a move of this name can be played now.
    function allows(Match memory self, string memory name) internal view returns (bool found) {
        (found,) = _find(self, name);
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

    function _legalNames(Match memory self) private view returns (string[] memory names) {
        MatchView memory game = read(self);
        if (game.legalMoves.length != 0) names = self.game.moveNames(game.board);
    }

    /// @dev A move's own name comes first. An alias counts only if no other move has it.
    function _find(Match memory self, string memory name) private view returns (bool found, uint8 move) {
        MatchView memory game = read(self);
        uint256 index = _indexOf(_legalNames(self), name);
        if (index < game.legalMoves.length) return (true, game.legalMoves[index]);

        for (uint256 i; i < game.legalMoves.length; ++i) {
            string[] memory aliases = _aliases(self, game.board, game.legalMoves[i]);
            if (_indexOf(aliases, name) == aliases.length) continue;
            if (found) return (false, 0);
            (found, move) = (true, game.legalMoves[i]);
        }
    }

    /// @dev Rules that are compiled in need not have the function.
    function _aliases(Match memory self, uint192 board, uint8 move) private view returns (string[] memory) {
        try Rules(self.game.rules()).moveAliases(board, move) returns (string[] memory aliases) {
            return aliases;
        } catch {
            return new string[](0);
        }
    }

    /// @dev The list's length, if the name is not in it.
    function _indexOf(string[] memory names, string memory name) private pure returns (uint256 index) {
        while (index < names.length && keccak256(bytes(names[index])) != keccak256(bytes(name))) ++index;
    }

    function _nextCallFrom(address sender) private {
        (bool done,) = CHEATS.call(abi.encodeWithSignature("prank(address)", sender));
        require(done, "another prank is active");
    }
}
