"""Learns weights for the placements' features by the cross-entropy method. It needs only NumPy.

python3 cross_entropy.py train weights.npy
stackbout tournament "exec:python3 cross_entropy.py play weights.npy" random --games 100
"""

import argparse
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

import stackbout

Array = NDArray[Any]
CANDIDATES, KEPT = 256, 24


def act(weights: Array, observation: dict[str, Array], mask: Array) -> Array:
    """The best legal action, for one observation or for a batch with weights for each."""
    scores = (observation["features"] @ weights[..., None])[..., 0]
    actions: Array = np.where(mask, scores, -np.inf).argmax(-1)
    return actions


def train(generations: int, pieces: int, seed: int) -> Array:
    # On a low board good and bad weights differ within a few hundred pieces.
    envs = gymnasium.make_vec("stackbout/Solo-v0", CANDIDATES, observation="features", height=8)
    random, columns = np.random.default_rng(seed), len(stackbout.feature_names())
    mean, deviation = np.zeros(columns), np.ones(columns)
    for generation in range(generations):
        weights = random.normal(mean, deviation, (CANDIDATES, columns)).astype(np.float32)
        weights[:, -1] = -1e6  # The last feature is `loses`.
        # All candidates get the same pieces.
        observation, info = envs.reset(seed=[seed + generation] * CANDIDATES)  # type: ignore[arg-type]
        lines, losses = np.zeros(CANDIDATES), np.zeros(CANDIDATES)
        for _ in range(pieces):
            actions = act(weights, observation, info["action_mask"])
            observation, rewards, terminated, _, info = envs.step(actions)
            lines, losses = lines + rewards, losses + terminated
        best = weights[np.argsort(10 * losses - lines)[:KEPT]]
        mean, deviation = best.mean(0), best.std(0) + 0.1
        print(f"generation {generation}: {lines.mean():.0f} lines, {losses.mean():.1f} games lost")
    return mean


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["train", "play"])
    parser.add_argument("weights", type=Path)
    parser.add_argument("--generations", type=int, default=20)
    parser.add_argument("--pieces", type=int, default=400, help="for each candidate")
    parser.add_argument("--seed", type=int, default=0)
    args, others = parser.parse_known_args()
    if args.task == "train":
        np.save(args.weights, train(args.generations, args.pieces, args.seed))
        return
    weights, encoder = np.load(args.weights), stackbout.Encoder(observation="features")
    policy = stackbout.Policy(lambda observation, mask: act(weights, observation, mask), encoder)
    stackbout.run(policy, arguments=others)


if __name__ == "__main__":
    main()
