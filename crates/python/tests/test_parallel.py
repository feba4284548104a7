import pickle

import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec
from support import assert_same, cli, moves, pick

import stackbout


@pytest.mark.parametrize("rules", ["versus", "league"])
@pytest.mark.parametrize("players", [2, 3, 8])
def test_pettingzoos_checkers_have_nothing_to_say(players, rules):
    parallel_api_test(stackbout.parallel_env(players=players, rules=rules))
    parallel_seed_test(lambda: stackbout.parallel_env(players=players, rules=rules))


# It advises against dicts and empty boards.
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_passes_as_an_aec_environment():
    api_test(parallel_to_aec(stackbout.parallel_env(3)), num_cycles=100)


@pytest.mark.parametrize("rules", ["versus", {"preset": "league", "spins": False}])
def test_agents_play_the_match_that_bots_do_and_rewards_follow_the_places(rules):
    names = ["random", "novice", "casual", "random"]
    standings = stackbout.play(*names, rules=rules, seed=2, record="bots.sbr")
    env = stackbout.parallel_env(4, rules)
    bots = dict(zip(env.possible_agents, map(stackbout.Bot, names), strict=True))
    env.reset(seed=2)
    rewards = dict.fromkeys(bots, 0.0)
    while env.agents:
        positions = {agent: env.position(agent) for agent in env.agents}
        actions = {
            agent: env.encoder.action(it, bots[agent](it)) for agent, it in positions.items()
        }
        for agent, reward in env.step(actions)[1].items():
            rewards[agent] += reward
    env.save("agents.sbr")
    cli("verify", "agents.sbr")
    assert moves("agents.sbr") == moves("bots.sbr")
    assert [it["place"] for it in standings] == [1, 2, 3, 4]
    assert [rewards[f"player_{it['seat']}"] for it in standings] == [1, 1 / 3, -1 / 3, -1]


def test_illegal_actions_share_a_place_and_the_others_play_on():
    env = stackbout.parallel_env(4)
    env.reset(seed=0)
    actions = dict(zip(env.agents, [119, 0, 119, 1], strict=True))
    observations, rewards, _, _, infos = env.step(actions)
    assert env.agents == ["player_1", "player_3"]
    assert [info["place"] for info in infos.values()] == [3, 0, 3, 0]
    assert list(rewards.values()) == [-2 / 3, 0, -2 / 3, 0]
    others = observations["player_1"]["opponents"]
    assert_same(others[0], observations["player_3"]["board"])
    assert not others[1:].any()
    assert list(env.step(actions)[1]) == ["player_1", "player_3"]
    env.save("left.sbr")
    cli("verify", "left.sbr")


def test_a_limit_truncates_everyone():
    env = stackbout.parallel_env(2, max_pieces=1)
    env.reset(seed=0)
    _, rewards, terminated, truncated, _ = env.step(dict.fromkeys(env.agents, 0))
    assert [list(it.values()) for it in (rewards, terminated, truncated)] == [
        [0, 0],
        [0, 0],
        [1, 1],
    ]
    assert env.agents == []


def test_pickles_and_states_go_on_alike():
    env, random = stackbout.parallel_env(3, "league"), np.random.default_rng(0)
    _, infos = env.reset(seed=0)
    actions = {agent: pick(info["action_mask"], random) for agent, info in infos.items()}
    state, other = env.get_state(), pickle.loads(pickle.dumps(env))
    expected = env.step(actions)
    env.set_state(state)
    assert_same([env.step(actions), other.step(actions)], [expected] * 2)
