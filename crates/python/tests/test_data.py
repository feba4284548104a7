import shutil
from pathlib import Path

import numpy as np
import pytest
from support import RECORDINGS, REPOSITORY, assert_same, exported, play_out

import stackbout
from stackbout import Encoder, Env, load


def joined(batches, part):
    parts = [getattr(batch, part) for batch in batches]
    if not isinstance(parts[0], dict):
        return np.concatenate(parts)
    return {key: np.concatenate([it[key] for it in parts]) for key in parts[0]}


@pytest.mark.parametrize("source", ["played", "crates/record/samples/duel.ttrm"])
def test_decisions_are_those_of_export(source):
    path = REPOSITORY / source
    if source == "played":
        path = Path("match.sbr")
        stackbout.play("expert", "advanced", rules="league", seed=1, max_pieces=70, record=path)
    lines, batches = exported(path, "--moves"), list(load(path, batch_size=16))
    table, observation = joined(batches, "table"), joined(batches, "observation")
    assert {len(batch) for batch in batches[:-1]} <= {16}
    for key in (
        *("game", "player", "move", "time_ms", "think_ms", "combo", "back_to_back"),
        *("lines", "attack", "place", "ending"),
    ):
        assert table[key].tolist() == [line[key] for line in lines], key
    assert table["hold"].tolist() == [line.get("hold", False) for line in lines]
    assert table["spin"].tolist() == [line.get("spin", "none") for line in lines]
    assert table["incoming"].tolist() == [len(line["incoming"]) for line in lines]
    chosen = observation["cells"][np.arange(len(lines)), table["action"]]
    assert chosen.tolist() == joined(batches, "cells").tolist() == [it["cells"] for it in lines]
    legal = joined(batches, "action_mask").sum(1)
    assert legal.tolist() == [len(line["placements"]) for line in lines]


@pytest.mark.parametrize("rules", ["modern", "league"])
def test_a_saved_episode_loads_as_the_agent_saw_it(rules):
    env = Env(rules, opponent="expert", observation=("board", "features"), max_pieces=60)
    first = env.reset(seed=6)
    seen = [first, *((step[0], step[4]) for step in play_out(env, "casual")[:-1])]
    env.save("episode.sbr")
    (batch,) = load("episode.sbr", player="AGENT", encoder=env.encoder)
    assert_same(batch.action_mask, [info["action_mask"] for _, info in seen])
    for key, rows in batch.observation.items():
        assert_same(rows, [observation[key] for observation, _ in seen])


def test_a_batch_ends_where_the_shapes_change_unless_an_encoder_sets_them():
    for name, rules in enumerate(["versus", "classic", "modern", {"width": 6}]):
        stackbout.play("bcts", rules=rules, seed=name, max_pieces=20, record=f"games/{name}.sbr")
    shapes = [batch.action_mask.shape for batch in load("games")]
    assert shapes == [(40, 120), (20, 240), (20, 72)]
    with pytest.warns(UserWarning, match="skipped 3: the board is 6 columns wide"):
        (batch,) = load("games", encoder=Encoder())
    assert batch.observation["queue"].shape == (60, 2, 7)
    assert_same(batch.action == -1, batch.table["hold"])
    assert batch.table["hold"].any()


def test_a_folder_counts_each_game_once_and_warns_of_a_damaged_file():
    Path("games").mkdir()
    for name in ("a", "b"):
        shutil.copy(RECORDINGS / "fahey-1.sbr", f"games/{name}.sbr")
    Path("games/c.sbr").write_text("nothing")
    with pytest.warns(UserWarning, match="skipped games.c.sbr"):
        assert sum(map(len, load("games", observation=()))) == 800


def test_a_reader_can_be_left_unfinished():
    assert len(next(load([RECORDINGS], player="fahey", batch_size=3))) == 3
