"""OpenSpiel's `leduc_poker`, as a reference for examples/games/Leduc.sol. It needs `pip install open-spiel`.

turngrid test Leduc.sol --reference 'python3 leduc.py'

OpenSpiel's game is one hand, so each hand is a new game, and the winnings are added up here. Both number the cards and the
moves in the same way.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import pyspiel  # type: ignore[import-not-found]

sys.path.append(str(Path(__file__).parent.parent))
from open_spiel_reference import Position, Request, choices, serve, winner

HANDS = 6
GAMES = [pyspiel.load_game("leduc_poker", {"starting_player": opener}) for opener in (0, 1)]


def replay(request: Request) -> Iterator[Position]:
    moves = iter(request.moves)
    lead = 0
    for hand in range(HANDS):
        state = GAMES[hand % 2].new_initial_state()
        while not state.is_terminal():
            [(seat, legal)] = choices(state)
            yield {"seat": seat, "moves": legal, "counters": [lead, -lead, state.pot()]}
            if (move := next(moves, None)) not in legal:
                return
            state.apply_action(move)
        yield {"seat": "show"}
        if hand == len(request.shows):
            return
        lead += int(state.returns()[0])
    yield {"outcome": winner(lead), "counters": [lead, -lead]}


if __name__ == "__main__":
    serve(replay)
