"""OpenSpiel's `battleship`, as a reference for Battleship. It needs `pip install open-spiel`.

turngrid test Battleship --reference 'python3 battleship.py'

OpenSpiel's players take turns to place a ship, where A places its whole fleet first here. OpenSpiel also answers each shot
itself, so its answer must be the only move that the opponent's fleet allows.
"""

import sys
from collections.abc import Generator, Iterator
from pathlib import Path

import pyspiel  # type: ignore[import-not-found]

sys.path.append(str(Path(__file__).parent.parent))
from open_spiel_reference import Position, Request, outcome, serve

GAME = pyspiel.load_game(
    "battleship",
    {
        "board_width": 10,
        "board_height": 10,
        "ship_sizes": "[5;4;3;3;2]",
        "ship_values": "[1;1;1;1;1]",
        "num_shots": 100,
        "allow_repeated_shots": False,
    },
)
SHIPS = 5
# OpenSpiel numbers its placements after its 100 shots.
FIRST_PLACEMENT = 100
MISS = 200
HIT = 201
SUNK = 202


def place_fleet(seat: str, moves: Iterator[int]) -> Generator[Position, None, list[int]]:
    """Yields the position before each of a seat's ships, and returns the placements up to any that is illegal."""
    # The seas are independent, so both of OpenSpiel's players can place this fleet.
    state = GAME.new_initial_state()
    fleet: list[int] = []
    while len(fleet) < SHIPS:
        legal = [action - FIRST_PLACEMENT for action in state.legal_actions()]
        yield {"seat": seat, "moves": legal}
        if (placement := next(moves, -1)) not in legal:
            break
        fleet.append(placement + FIRST_PLACEMENT)
        state = state.child(fleet[-1]).child(fleet[-1])
    return fleet


def answer(state: pyspiel.State, shooter: int, cell: int) -> int:
    """The answer to the shot that has just been fired."""
    result = state.information_state_string(shooter)[-1]
    if result != "S":
        return {"W": MISS, "H": HIT}[result]
    # A player's own sea starts on the third line, within a frame, and has a letter for each ship.
    sea = state.observation_string(1 - shooter).splitlines()[2:]
    return SUNK + "ABCDE".index(sea[cell // 10][1 + cell % 10])


def replay(request: Request) -> Iterator[Position]:
    moves = iter(request.moves)
    fleets = []
    for seat in "AB":
        fleets.append((yield from place_fleet(seat, moves)))
        if len(fleets[-1]) < SHIPS:
            return
    state = GAME.new_initial_state()
    for of_a, of_b in zip(*fleets, strict=True):
        state = state.child(of_a).child(of_b)

    afloat = [SHIPS, SHIPS]
    while not state.is_terminal():
        shooter = state.current_player()
        yield {"seat": "AB"[shooter], "moves": state.legal_actions(), "counters": list(afloat)}
        if (cell := next(moves, -1)) not in state.legal_actions():
            return
        state.apply_action(cell)
        true_answer = answer(state, shooter, cell)
        yield {"seat": "AB"[1 - shooter], "moves": [true_answer]}
        if next(moves, -1) != true_answer:
            return
        if true_answer >= SUNK:
            afloat[1 - shooter] -= 1
    yield outcome(state)


if __name__ == "__main__":
    serve(replay)
