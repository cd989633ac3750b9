"""OpenSpiel's `liars_dice`, as a reference for the first round of LiarsDice. It needs `pip install open-spiel`.

turngrid test LiarsDice --reference 'python3 liars_dice.py'

OpenSpiel's game is one round. Its loser must be the seat that has four dice after the first show, and bids next.
"""

from collections.abc import Iterator

import pyspiel  # type: ignore[import-not-found]
from protocol import Position, serve

GAME = pyspiel.load_game("liars_dice(numdice=5)")


def replay(names: Iterator[str], shows: list[list[str]]) -> Iterator[Position]:
    state = GAME.new_initial_state()
    # Before any show the dice are unknown, and make no difference.
    for face in " ".join(shows[0]).split() if shows else ["1"] * 10:
        state.apply_action(int(face) - 1)

    while not state.is_terminal():
        moves = {state.action_to_string(action).lower().replace("-", "x"): action for action in state.legal_actions()}
        yield {"seat": "AB"[state.current_player()], "moves": list(moves)}
        if (move := moves.get(next(names, ""))) is None:
            return
        state.apply_action(move)

    yield {"seat": "show"}
    if shows:
        bids_on_nine_dice = [f"{quantity}x{face}" for quantity in range(1, 10) for face in range(1, 7)]
        yield {"seat": "A" if state.returns()[0] < 0 else "B", "moves": bids_on_nine_dice}


if __name__ == "__main__":
    serve(replay)
