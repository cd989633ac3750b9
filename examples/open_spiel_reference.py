"""OpenSpiel's rules, as a reference for `turngrid test`. It needs `pip install open-spiel`.

turngrid test ConnectFour --reference 'python3 open_spiel_reference.py connect_four'

A move's number is taken for OpenSpiel's action. If yours differ, translate them in `describe` and `replay`.
"""

import argparse
import json
import sys

import pyspiel  # type: ignore[import-not-found]

Position = dict[str, str | list[int]]


def describe(state: pyspiel.State) -> Position:
    if not state.is_terminal():
        return {"seat": "AB"[state.current_player()], "moves": state.legal_actions()}
    a, b = state.returns()
    return {"outcome": "A" if a > b else "B" if b > a else "draw"}


def replay(game: pyspiel.Game, moves: list[int]) -> list[Position]:
    """The first position, and the one after each move, for as long as the moves are legal."""
    state = game.new_initial_state()
    positions = [describe(state)]
    for move in moves:
        legal = positions[-1].get("moves")
        if not isinstance(legal, list) or move not in legal:
            break
        state.apply_action(move)
        positions.append(describe(state))
    return positions


def main() -> None:
    parser = argparse.ArgumentParser(description="OpenSpiel's rules, as a reference for `turngrid test`.")
    parser.add_argument("game", help="as OpenSpiel names it, such as mancala or 'go(board_size=9)'")
    parser.add_argument(
        "--ignore-draws",
        action="store_true",
        help="stop comparing where OpenSpiel draws a match, as its go does when a position repeats",
    )
    arguments = parser.parse_args()
    game = pyspiel.load_game(arguments.game)
    kind = game.get_type()
    if (
        game.num_players() != 2
        or kind.dynamics != pyspiel.GameType.Dynamics.SEQUENTIAL
        or kind.chance_mode != pyspiel.GameType.ChanceMode.DETERMINISTIC
    ):
        parser.error(f"{arguments.game} is not a game of two players who take turns, with no chance")

    print(json.dumps({"protocol": 1}), flush=True)
    for request in sys.stdin:
        positions = replay(game, json.loads(request)["moves"])
        if arguments.ignore_draws and positions[-1] == {"outcome": "draw"}:
            positions.pop()
        print(json.dumps({"positions": positions}), flush=True)


if __name__ == "__main__":
    main()
