"""OpenSpiel's `universal_poker`, as a reference for Holdem. It needs `pip install open-spiel`.

turngrid test Holdem --reference 'python3 holdem.py'

OpenSpiel's game is one hand, so each hand is a new game, and the winnings are added up here. Both number the cards in the
same way. OpenSpiel counts a raise from the start of the hand, and Holdem from the start of the betting round.
"""

import json
import sys
from collections.abc import Generator, Iterator
from pathlib import Path

import pyspiel  # type: ignore[import-not-found]

sys.path.append(str(Path(__file__).parent.parent))
from open_spiel_reference import Position, Request, chances, serve, winner

HANDS = 10
STACK = 50
OUR_FOLD = 255
FOLD = 0
CALL = 1


def load_hand(blinds: str, first_players: str) -> pyspiel.Game:
    parameters = {
        "betting": "nolimit",
        "bettingAbstraction": "fullgame",
        "numPlayers": 2,
        "numRounds": 4,
        "numSuits": 4,
        "numRanks": 13,
        "numHoleCards": 2,
        "numBoardCards": "0 3 1 1",
        "stack": f"{STACK} {STACK}",
        "blind": blinds,
        "firstPlayer": first_players,
    }
    return pyspiel.load_game("universal_poker", parameters)


# With the small blind at A, and at B.
GAMES = [load_hand("1 2", "1 2 2 2"), load_hand("2 1", "2 1 1 1")]


def spent(state: pyspiel.State) -> list[int]:
    """What each player has put in during this hand."""
    return list(json.loads(state.to_json())["player_contributions"])


def play_hand(state: pyspiel.State, moves: Iterator[int], lead: int) -> Generator[Position, None, bool]:
    """Yields the position before each card and bet, and returns whether the hand was played to its end."""
    # What each player put in during the earlier betting rounds.
    staked = 0
    while not state.is_terminal():
        a, b = spent(state)
        if state.is_chance_node():
            seat = "chance"
            staked = a if a == b else 0
            actions = {card: card for card in chances(state)}
        else:
            seat = "AB"[state.current_player()]
            special = {FOLD: OUR_FOLD, CALL: max(a, b) - staked}
            actions = {special.get(action, action - staked): action for action in state.legal_actions()}
        counters = [lead, -lead, STACK - a, STACK - b, a - staked, b - staked, a + b]
        yield {"seat": seat, "moves": list(actions), "counters": counters}
        if (action := actions.get(next(moves, -1))) is None:
            return False
        state.apply_action(action)
    return True


def replay(request: Request) -> Iterator[Position]:
    moves = iter(request.moves)
    lead = 0
    for hand in range(HANDS):
        state = GAMES[hand % 2].new_initial_state()
        if not (yield from play_hand(state, moves, lead)):
            return
        yield {"seat": "show"}
        if hand == len(request.shows):
            return
        lead += int(state.returns()[0])
    yield {"outcome": winner(lead), "counters": [lead, -lead]}


if __name__ == "__main__":
    serve(replay)
