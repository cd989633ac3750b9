"""OpenSpiel's rules, as a reference for `turngrid test`. It needs `pip install open-spiel`.

turngrid test ConnectFour --reference 'python3 open_spiel_reference.py connect_four'
turngrid test Goofspiel --reference 'python3 open_spiel_reference.py goofspiel --offset 1'

A move's number is OpenSpiel's action plus the offset. A chance node is a `Roll`, and a simultaneous node is a `Both`
in which A's move is applied first. If your game differs by more than that, write a `replay` of your own and pass it to
`serve`, as the programs in open_spiel_dealt do.
"""

import argparse
import json
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyspiel  # type: ignore[import-not-found]

Position = dict[str, str | list[str] | list[int]]


@dataclass
class Request:
    """One match that `turngrid test` asks about."""

    moves: list[int]
    # The name of each move, if `serve` was told that names are needed.
    names: list[str]
    # For each show, the names of A's and B's hands.
    shows: list[list[str]]


def serve(replay: Callable[[Request], Iterator[Position]], needs_names: bool = False) -> None:
    """Answers each request with the positions that `replay` yields: the first, and the one after each move."""
    print(json.dumps({"protocol": 1, "names": needs_names}), flush=True)
    for line in sys.stdin:
        fields = json.loads(line)
        names = [spellings[0] for spellings in fields.get("names", [])]
        request = Request(fields["moves"], names, fields.get("shows", []))
        print(json.dumps({"positions": list(replay(request))}), flush=True)


def outcome(state: pyspiel.State) -> Position:
    a, b = state.returns()
    return {"outcome": winner(a - b)}


def winner(lead_of_a: float) -> str:
    return "A" if lead_of_a > 0 else "B" if lead_of_a < 0 else "draw"


def chances(state: pyspiel.State) -> list[int]:
    """The actions of a chance node, which must be equally likely, as the outcomes of a `Roll` are."""
    actions, odds = zip(*state.chance_outcomes(), strict=True)
    if not math.isclose(min(odds), max(odds)):
        sys.exit(f"the outcomes of a Roll are equally likely, but OpenSpiel's odds here are {odds}")
    return list(actions)


@dataclass
class Reference:
    """An OpenSpiel game whose actions are our moves, one for one."""

    game: pyspiel.Game
    move_offset: int
    roll_offset: int
    ignore_draws: bool

    def replay(self, request: Request) -> Iterator[Position]:
        """Yields each position, for as long as the moves are legal."""
        moves = iter(request.moves)
        state = self.game.new_initial_state()
        while not state.is_terminal():
            offset = self.roll_offset if state.is_chance_node() else self.move_offset
            chosen = []
            for seat, actions in choices(state):
                legal = [action + offset for action in actions]
                yield {"seat": seat, "moves": legal}
                move = next(moves, None)
                if move is None or move not in legal:
                    return
                chosen.append(move - offset)
            if state.is_simultaneous_node():
                state.apply_actions(chosen)
            else:
                state.apply_action(chosen[0])
        result = outcome(state)
        if not (self.ignore_draws and result["outcome"] == "draw"):
            yield result


def choices(state: pyspiel.State) -> list[tuple[str, list[int]]]:
    """Who acts at a node, in order, each with its legal actions."""
    if state.is_chance_node():
        return [("chance", chances(state))]
    players = [0, 1] if state.is_simultaneous_node() else [state.current_player()]
    return [("AB"[player], state.legal_actions(player)) for player in players]


def main() -> None:
    parser = argparse.ArgumentParser(description="OpenSpiel's rules, as a reference for `turngrid test`.")
    parser.add_argument("game", help="as OpenSpiel names it, such as mancala or 'go(board_size=9)'")
    parser.add_argument("--offset", type=int, default=0, help="a move's number less OpenSpiel's action (default: 0)")
    parser.add_argument("--roll-offset", type=int, help="the same for the outcome of a roll (default: --offset)")
    parser.add_argument(
        "--ignore-draws",
        action="store_true",
        help="stop comparing where OpenSpiel draws a match, as its go does when a position repeats",
    )
    arguments = parser.parse_args()
    game = pyspiel.load_game(arguments.game)
    if game.num_players() != 2:
        parser.error(f"{arguments.game} is not a game of two players")
    if game.get_type().chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        parser.error(f"{arguments.game} makes its own random choices, so it cannot follow a match's rolls")

    roll_offset = arguments.offset if arguments.roll_offset is None else arguments.roll_offset
    serve(Reference(game, arguments.offset, roll_offset, arguments.ignore_draws).replay)


if __name__ == "__main__":
    main()
