"""What the references in this folder share: the conversation with `turngrid test --reference`."""

import json
import sys
from collections.abc import Callable, Iterator

import pyspiel  # type: ignore[import-not-found]

Position = dict[str, str | list[str] | list[int]]
# From the names of a match's moves, and of the hands at each show, to the positions along them.
Replay = Callable[[Iterator[str], list[list[str]]], Iterator[Position]]


def outcome(state: pyspiel.State) -> Position:
    a, b = state.returns()
    return {"outcome": "A" if a > b else "B" if b > a else "draw"}


def chances(state: pyspiel.State) -> list[int]:
    """The actions of a chance node, which must be equally likely, as a roll's are."""
    actions, odds = zip(*state.chance_outcomes(), strict=True)
    if len(set(odds)) != 1:
        raise ValueError(f"OpenSpiel's odds are uneven: {odds}")
    return list(actions)


def serve(replay: Replay) -> None:
    print(json.dumps({"protocol": 1, "names": True}), flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        names = (spellings[0] for spellings in request["names"])
        print(json.dumps({"positions": list(replay(names, request.get("shows", [])))}), flush=True)
