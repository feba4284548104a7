"""Fits a small network to a player's recorded placements. It needs only NumPy.

python3 imitation.py train net.npz recordings/fahey-[12].sbr --player fahey
stackbout eval "exec:python3 imitation.py play net.npz" recordings/fahey-3.sbr --player fahey
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import stackbout

Array = NDArray[Any]
Network = dict[str, Array]
FEATURES, HIDDEN, BATCH, RATE = "all", 32, 64, 0.003


def forward(net: Network, features: Array, mask: Array) -> tuple[Array, Array, Array]:
    """Each placement's inputs, hidden units and chance. All are scored by the same weights."""
    inputs = features / net["scale"]
    hidden = np.maximum(inputs @ net["first"] + net["bias"], 0)
    scores = np.where(mask, hidden @ net["second"], -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return inputs, hidden, weights / weights.sum(-1, keepdims=True)


def gradients(net: Network, features: Array, mask: Array, chosen: Array) -> tuple[Network, float]:
    """Of the cross-entropy, which is returned in bits."""
    inputs, hidden, error = forward(net, features, mask)
    rows = np.arange(len(chosen))
    bits = -np.log2(error[rows, chosen] + 1e-9).mean()
    error[rows, chosen] -= 1
    inputs, hidden, error = inputs[mask], hidden[mask], error[mask] / len(chosen)
    back = error[:, None] * net["second"] * (hidden > 0)
    return {"first": inputs.T @ back, "bias": back.sum(0), "second": error @ hidden}, bits


def train(paths: list[Path], player: str | None, epochs: int) -> Network:
    batches = list(stackbout.load(paths, player=player, observation="features", features=FEATURES))
    features = np.concatenate([batch.observation["features"] for batch in batches])
    mask = np.concatenate([batch.action_mask for batch in batches]) == 1
    chosen = np.concatenate([batch.action for batch in batches])
    del batches

    random = np.random.default_rng(0)
    net = {
        "scale": features[mask].std(0) + 0.1,
        "first": random.normal(0, 0.05, (features.shape[-1], HIDDEN)).astype(np.float32),
        "bias": np.zeros(HIDDEN, np.float32),
        "second": random.normal(0, 0.1, HIDDEN).astype(np.float32),
    }
    squares = {key: np.ones_like(values) for key, values in net.items()}
    for epoch in range(epochs):
        order, losses = random.permutation(np.flatnonzero(chosen >= 0)), []
        for rows in np.array_split(order, max(1, len(order) // BATCH)):
            slopes, bits = gradients(net, features[rows], mask[rows], chosen[rows])
            losses.append(bits)
            for key, slope in slopes.items():  # RMSProp, at a falling rate
                squares[key] += 0.1 * (slope**2 - squares[key])
                net[key] -= RATE * (1 - epoch / epochs) * slope / (np.sqrt(squares[key]) + 1e-6)
        print(f"epoch {epoch}: {np.mean(losses):.2f} bits on {len(order)} decisions")
    return net


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["train", "play"])
    parser.add_argument("network", type=Path)
    parser.add_argument("paths", nargs="*", type=Path, help="games under the same rules")
    parser.add_argument("--player")
    parser.add_argument("--epochs", type=int, default=30)
    args, others = parser.parse_known_args()
    if args.task == "train":
        np.savez(args.network, allow_pickle=False, **train(args.paths, args.player, args.epochs))
        return
    net = dict(np.load(args.network))

    def chances(position: stackbout.Position) -> Array:
        features = position.features(FEATURES)
        return forward(net, features, np.ones(len(features), bool))[2]

    stackbout.run(chances, arguments=others)


if __name__ == "__main__":
    main()
