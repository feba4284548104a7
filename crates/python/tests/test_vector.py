import multiprocessing
import pickle
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics
from support import assert_same, pick

import stackbout
from stackbout import VectorEnv


def run(envs, steps=40, seed=5):
    random, results = np.random.default_rng(0), [envs.reset(seed=seed)]
    for _ in range(steps):
        results.append(envs.step(pick(results[-1][-1]["action_mask"], random)))
        ended = results[-1][2] | results[-1][3]
        if envs.metadata["autoreset_mode"] == AutoresetMode.DISABLED and ended.any():
            observations, _ = envs.reset(options={"reset_mask": ended})
            masks = envs.call("action_masks") if hasattr(envs, "call") else envs.action_masks()
            info = {"action_mask": np.array(masks), "_action_mask": np.ones_like(ended)}
            results.append((observations, info))
    return results


def by_environment(result, envs):
    """What `_key` rules out may hold anything."""
    *values, info = result
    return values, DictInfoToList(envs)._convert_info_to_list(info)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("name", ["Solo", "Duel"])
def test_it_does_what_gymnasiums_own_vector_environment_does(name, mode):
    name, options = f"stackbout/{name}-v0", {"height": 8, "max_episode_steps": 9}
    own = gymnasium.make_vec(name, 5, autoreset_mode=mode, threads=2, **options)
    theirs = gymnasium.make_vec(name, 5, "sync", {"autoreset_mode": mode}, **options)
    assert isinstance(own, VectorEnv)
    assert own.observation_space == theirs.observation_space
    assert own.action_space == theirs.action_space
    results = run(own)
    for one, other in zip(results, run(theirs), strict=True):
        assert_same(by_environment(one, own), by_environment(other, own))
        assert one[0] in own.observation_space
    steps = [result for result in results if len(result) == 5]
    assert any(step[2].any() for step in steps) and any(step[3].any() for step in steps)


def test_threads_change_nothing():
    options = {"rules": "league", "opponent": "beginner", "observation": "features"}
    assert_same(*(run(VectorEnv(7, threads=threads, **options), 12) for threads in (1, 3)))


def test_other_python_threads_run_during_a_step():
    envs, ticks = VectorEnv(8, opponent="plan:5ms:bcts", threads=1), 0
    envs.reset(seed=0)
    stepping = threading.Thread(target=envs.step, args=(np.zeros(8, int),))
    stepping.start()
    while stepping.is_alive():
        try:
            envs.action_masks()
        except RuntimeError:
            ticks += 1
        stepping.join(0.001)
    assert ticks > 0


def test_statistics_wrap_it():
    results = run(RecordEpisodeStatistics(VectorEnv(3, reward="pieces", height=6)))
    info = next(result[-1] for result in results if "episode" in result[-1])
    assert_same(info["episode"]["r"][info["_episode"]], info["pieces"][info["_episode"]])


def test_a_pickle_goes_on_alike_even_between_episodes():
    envs = VectorEnv(6, opponent="random", height=5, threads=2)
    masks = run(envs, 4)[-1][-1]["action_mask"]
    assert (masks.sum(1) == 1).any()
    other = pickle.loads(pickle.dumps(envs))
    assert_same(other.step(masks.argmax(1)), envs.step(masks.argmax(1)))


def test_one_state_fills_a_batch():
    env = stackbout.Env()
    _, info = env.reset(seed=1)
    legal = np.flatnonzero(info["action_mask"])
    envs = VectorEnv(len(legal))
    envs.set_state([env.get_state()] * len(legal))
    boards = envs.step(legal)[0]["board"]
    assert_same(boards[-1], env.step(legal[-1])[0]["board"])
    assert len(np.unique(boards, axis=0)) == len(legal)


def test_a_refused_step_moves_no_environment():
    envs = VectorEnv(3)
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="action -1 is not in"):
        envs.step([0, 0, -1])
    assert envs.step([0, 0, 0])[4]["pieces"].tolist() == [1, 1, 1]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_can_step_what_its_parent_has_stepped():
    envs = VectorEnv(4, threads=2)
    envs.reset(seed=0)
    child = multiprocessing.get_context("fork").Process(target=run, args=(envs, 3), daemon=True)
    child.start()
    child.join(30)
    assert child.exitcode == 0
