import copy
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import PRESETS, action_of, assert_same, cli, exported, moves, pick, play_out

import stackbout
from stackbout import Bot, Encoder, Env, Position

EVERYTHING = ("board", "features", "afterstates", "placements")


@pytest.mark.parametrize("name", ["Solo", "Duel"])
@pytest.mark.parametrize("rules", PRESETS)
def test_gymnasiums_checker_has_nothing_to_say(name, rules):
    env = gymnasium.make(f"stackbout/{name}-v0", rules=rules, observation=EVERYTHING)
    check_env(env.unwrapped)


@pytest.mark.parametrize("rules", PRESETS)
def test_a_seed_plays_the_games_of_solo(rules):
    # An action has the best spin of its cells, which a bot that only drops does not claim.
    env, bot = Env(rules, max_pieces=60, spins=False), "novice"
    for game in (1, 2):
        flags = ["--rules", rules, "--max-pieces", 60, "--seed", 7, "--game", game]
        cli("solo", bot, *flags, "--spins=false", "--record", f"solo{game}")
        env.reset(seed=7 if game == 1 else None)
        play_out(env, bot)
        env.save(f"{game}.sbr")
        assert moves(f"{game}.sbr") == moves(f"solo{game}")
    assert moves("1.sbr") != moves("2.sbr")


def test_a_game_seed_plays_that_game():
    cli("solo", "bcts", "--max-pieces", 20, "--game-seed", 5, "--record", "solo")
    env = Env(max_pieces=20)
    env.reset(options={"game_seed": 5})
    play_out(env, "bcts")
    env.save("own.sbr")
    assert moves("own.sbr") == moves("solo")


def test_unseeded_environments_differ():
    first, second = (Env(previews=30).reset()[0]["queue"] for _ in range(2))
    assert (first != second).any()


@pytest.mark.parametrize("rules", PRESETS)
def test_the_mask_has_each_placement_that_the_server_lists(rules):
    env, random = Env(rules, observation=EVERYTHING), np.random.default_rng(1)
    for game in range(4):
        (observation, info), seen, ended = env.reset(seed=game), [], False
        while not ended:
            assert observation in env.observation_space
            legal = np.flatnonzero(info["action_mask"])
            hold = np.unravel_index(legal, env.encoder.action_shape)[0].astype(bool).tolist()
            spin = [[None, "mini", "full"][it] for it in observation["spins"][legal]]
            listed = zip(observation["cells"][legal].tolist(), hold, spin, strict=True)
            seen.append(sorted(listed))
            observation, _, ended, _, info = env.step(pick(info["action_mask"], random))
        env.save("game.sbr", overwrite=True)
        listed = [line["placements"] for line in exported("game.sbr", "--moves")]
        assert seen == [sorted((it["cells"], it["hold"], it["spin"]) for it in p) for p in listed]


def test_actions_count_hold_depth_rotation_and_column():
    rows = ["##........", "#...######", "##.#######"]
    position, encoder = Position(rows, "TI", rules="modern"), Encoder("modern")
    placements = encoder.placements(position)
    assert encoder.action_shape == (2, 3, 4, 10)
    assert placements[4].cells == ((4, 2), (5, 2), (6, 2), (5, 3))
    assert placements[120 + 10 + 9].cells == ((9, 2), (9, 3), (9, 4), (9, 5))
    spin = placements[40 + 20 + 1]
    assert (spin.cells, spin.spin) == (((2, 0), (1, 1), (2, 1), (3, 1)), "full")
    assert position.after(spin).lines == 2


def test_placements_below_the_third_depth_get_spare_actions():
    position = Position(["####......", ".........."] * 5, "I")
    placements = Encoder().placements(position)
    assert list(placements.values()) == position.placements
    flat = {it.y: action for action, it in placements.items() if (it.x, it.rotation) == (0, 0)}
    assert [flat[y] for y in (10, 8, 6)] == [0, 40, 80]
    assert sorted(flat) == [0, 2, 4, 6, 8, 10]


def test_an_observation_shows_the_position():
    position = Position(["#.........", "######...."], "IO", hold="L", rules="modern")
    encoder = Encoder("modern", observation=EVERYTHING, features=["holes", "rows_cleared"])
    observation, mask = encoder.observe(position)
    assert observation["board"][:2].tolist() == [[1] * 6 + [0] * 4, [1] + [0] * 9]
    assert np.argwhere(observation["queue"]).tolist() == [[0, 0], [1, 1]]
    assert observation["hold"].tolist() == [0, 0, 0, 0, 0, 0, 1]
    assert encoder.feature_names == ["holes", "rows_cleared", "loses"]
    assert observation["features"][[6, 0]].tolist() == [[0, 1, 0], [3, 0, 0]]
    assert np.argwhere(observation["afterstates"][6]).tolist() == [[0, 0]]
    assert not observation["features"][mask == 0].any()


@pytest.mark.parametrize("rules", PRESETS)
def test_features_say_which_placements_lose_and_what_they_send(rules):
    env, random, losing = Env(rules), np.random.default_rng(2), 0
    for game in range(3):
        (_, info), ended = env.reset(seed=game), False
        while not ended:
            position = env.position()
            after = [position.after(placement) for placement in position.placements]
            attack, loses = position.features("attack").T
            assert loses.tolist() == [it.lost for it in after]
            assert attack.tolist() == [
                (it.attack - position.attack) * (not it.lost) for it in after
            ]
            losing += loses.sum()
            _, _, ended, _, info = env.step(pick(info["action_mask"], random))
    assert losing > 0


def test_the_context_counts_garbage_on_its_way():
    env, contexts = Env("modern", opponent="champion-modern", sudden_death=0), []
    env.reset(seed=1)
    while not any(it[0] for it in contexts):
        contexts.append(play_out(env, "bcts", 1)[0][0]["context"].tolist())
    position = env.position()
    rows = len(position.incoming)
    assert contexts[-1] == [rows, rows, position.combo, position.back_to_back]


@pytest.mark.parametrize("term", ["lines", "score", "attack", "pieces"])
def test_rewards_add_up_to_the_count(term):
    env = Env(reward=term, max_pieces=80)
    env.reset(seed=3)
    steps = play_out(env, "dellacherie")
    assert sum(step[1] for step in steps) == steps[-1][4][term] > 0


def test_rewards_can_be_weighted():
    env = Env(reward={"pieces": 0.5, "lost": -10})
    env.reset(seed=3)
    assert [step[1] for step in play_out(env, "random")][-2:] == [0.5, -9.5]


@pytest.mark.parametrize(
    ("own", "other", "reward"), [("bcts", "random", 1), ("random", "bcts", -1)]
)
def test_a_duel_pays_at_its_end(own, other, reward):
    env = gymnasium.make("stackbout/Duel-v0", opponent=other)
    env.reset(seed=0)
    *before, (_, last, terminated, truncated, info) = play_out(env, own)
    assert (last, terminated, truncated, info["place"]) == (reward, True, False, 1.5 - reward / 2)
    assert not any(step[1] for step in before)


@pytest.mark.parametrize(
    ("limit", "ending"), [("max_pieces", (False, True)), ("max_lines", (True, False))]
)
def test_a_limit_of_pieces_truncates_and_a_goal_terminates(limit, ending):
    env = Env(**{limit: 5})
    env.reset(seed=0)
    assert play_out(env, "bcts")[-1][2:4] == ending
    with pytest.raises(RuntimeError, match="has ended; call reset"):
        env.step(0)


def test_an_illegal_action_forfeits_drops_or_raises():
    envs = {it: Env(illegal=it, opponent="bcts") for it in ("forfeit", "drop", "raise")}
    for env in envs.values():
        env.reset(seed=0)
    _, reward, terminated, _, info = envs["forfeit"].step(119)
    assert (reward, terminated, info["illegal"], info["pieces"]) == (-1, True, True, 0)
    assert np.flatnonzero(info["action_mask"]).tolist() == [0]
    _, reward, terminated, _, info = envs["drop"].step(119)
    assert (reward, terminated, info["illegal"], info["pieces"]) == (0, False, True, 1)
    with pytest.raises(ValueError, match="119 is illegal"):
        envs["raise"].step(119)
    assert envs["raise"].step(0)[4]["pieces"] == 1


@pytest.mark.parametrize("opponent", [None, "random", "beginner", "plan:30:bcts"])
@pytest.mark.parametrize("rules", ["versus", "league"])
def test_copies_and_restored_states_go_on_alike(rules, opponent):
    env = gymnasium.make("stackbout/Solo-v0", rules=rules, opponent=opponent)
    env.reset(seed=4)
    last = play_out(env, "bcts", 6)[-1]
    state, copies = env.unwrapped.get_state(), [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    expected = play_out(env, "bcts", 8), env.reset()
    for other in copies:
        assert_same((play_out(other, "bcts", 8), other.reset()), expected)
    for again in (state, pickle.loads(pickle.dumps(state))):
        assert_same(env.unwrapped.set_state(again), (last[0], last[4]))
        assert_same((play_out(env, "bcts", 8), env.reset()), expected)


def test_an_environment_pickles_before_its_first_reset():
    env = pickle.loads(pickle.dumps(Env("league", opponent=Bot("bcts"), clear_rows=[0, 1, 2, 5])))
    assert str(env.encoder.rules) == "league, clear_rows 0 1 2 5"
    assert env.reset()[0]["opponents"].shape == (1, 40, 10)


@pytest.mark.parametrize("rules", ["versus", {"preset": "league", "spins": False}])
def test_an_episode_is_the_match_that_bots_play_and_its_recording_verifies(rules):
    stackbout.play("casual", "beginner", rules=rules, seed=9, record="bots.sbr")
    env = Env(rules, opponent="beginner")
    env.reset(seed=9)
    play_out(env, "casual", 5)
    env.save("early.sbr")
    play_out(env, "casual")
    env.reset(seed=9)
    play_out(env, "casual")
    env.save("whole.sbr")
    assert moves("whole.sbr") == moves("bots.sbr")
    assert {line["ending"] for line in exported("early.sbr")} == {"left"}
    assert all(line["think_ms"] for line in exported("whole.sbr", "--player", "beginner"))
    cli("verify", "early.sbr", "whole.sbr")
    with pytest.raises(FileExistsError, match="whole.sbr"):
        env.save(Path("whole.sbr"))


def test_text_shows_each_seat_with_its_pieces():
    env = Env(opponent="bcts", render_mode="ansi", width=4, height=3, pieces="O", max_pieces=9)
    env.reset(seed=0)
    env.step(2)
    assert env.render().splitlines() == [
        "",
        "      OO         OO",
        "      OO         OO",
        "",
        " .... OO    .... OO",
        " ..OO OO    OO.. OO",
        " ..OO       OO..",
        "",
        " agent      bcts",
        " pieces 1   pieces 1",
        " lines 0    lines 0",
    ]


def test_pixels_keep_their_size_and_follow_the_game():
    env, frames = Env("league", opponent="bcts", render_mode="rgb_array", dig=3), []
    _, info = env.reset(seed=0)
    while not info["place"]:
        info = env.step(action_of(Bot("random"), env))[4]
        frames.append(env.render())
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {((400, 704, 3), "uint8")}
    assert (frames[0] != frames[1]).any()
