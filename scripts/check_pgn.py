"""Checks a season's chess against python-chess: each move's name, and how each match ended.

turngrid arena --game Chess --players random,random --matches 500 --out season && turngrid report season
python3 scripts/check_pgn.py season
"""

import json
import sys
from pathlib import Path

import chess.pgn

RESULTS = {"player_a": "1-0", "player_b": "0-1", None: "1/2-1/2"}


def check(game: chess.pgn.Game, text: str, exported: dict[str, object]) -> int:
    """Returns how many moves it has."""
    assert not game.errors, game.errors
    board, names = game.board(), []
    for move in game.mainline_moves():
        names.append(board.san(move))
        board.push(move)
    written = [word for word in text.split() if not word[0].isdigit()]
    assert written == names, (written, names)

    winner = next((seat for seat in ("player_a", "player_b") if exported[seat] == exported["winner"]), None)
    assert game.headers["Result"] == RESULTS[winner]
    if exported["reason"] in ("Win", "Draw"):
        assert board.result(claim_draw=True) == RESULTS[winner], board.fen()
    return len(names)


def main() -> None:
    season = Path(sys.argv[1])
    matches = [json.loads(line) for line in (season / "matches.jsonl").read_text().splitlines()]
    matches.sort(key=lambda exported: exported["number"])
    path = season / "report" / "Chess.pgn"
    texts = path.read_text().strip().split("\n\n")[1::2]
    with path.open() as file:
        games = list(iter(lambda: chess.pgn.read_game(file), None))
    moves = sum(check(*parts) for parts in zip(games, texts, matches, strict=True))
    print(f"python-chess agrees on {moves} moves in {len(games)} matches.")


main()
