"""OpenSpiel's `goofspiel`, as a reference for Goofspiel. It needs `pip install open-spiel`.

turngrid test Goofspiel --reference 'python3 goofspiel.py'
"""

import re
from collections.abc import Iterator

import pyspiel  # type: ignore[import-not-found]
from protocol import Position, chances, outcome, serve

GAME = pyspiel.load_game("goofspiel(num_cards=13,points_order=random)")


def score(state: pyspiel.State) -> str:
    hearts, spades = re.findall(r"Points: (\d+) (\d+)", str(state))[0]
    return f"Score: Hearts {hearts}, Spades {spades}."


def replay(names: Iterator[str], _shows: list[list[str]]) -> Iterator[Position]:
    state = GAME.new_initial_state()
    while not state.is_terminal():
        prizes = {f"prize {action + 1}": action for action in chances(state)}
        yield {"seat": "chance", "moves": list(prizes), "status": score(state)}
        if (prize := prizes.get(next(names, ""))) is None:
            return
        state.apply_action(prize)

        bids = []
        for player, seat in enumerate("AB"):
            cards = {str(action + 1): action for action in state.legal_actions(player)}
            yield {"seat": seat, "moves": list(cards), "status": f"The prize is {prize + 1}. {score(state)}"}
            if (bid := cards.get(next(names, ""))) is None:
                return
            bids.append(bid)
        state.apply_actions(bids)
    yield outcome(state) | {"status": score(state)}


if __name__ == "__main__":
    serve(replay)
