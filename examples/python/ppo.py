"""Trains sb3-contrib's MaskablePPO, and enters it as a bot.

pip install sb3-contrib
python3 ppo.py train agent.zip
stackbout tournament "exec:python3 ppo.py play agent.zip" random --games 100
"""

import argparse
from pathlib import Path
from typing import Any

import gymnasium
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

import stackbout

HIDDEN = 32


class Features(BaseFeaturesExtractor):  # type: ignore[misc]
    """Passes on each action's features, scaled to about 1."""

    def __init__(self, space: gymnasium.spaces.Dict) -> None:
        super().__init__(space, len(stackbout.feature_names()))

    def forward(self, observation: dict[str, torch.Tensor]) -> torch.Tensor:
        features = observation["features"]
        return torch.cat([features[..., :-1] / 10, features[..., -1:]], -1)


class Heads(nn.Module):  # type: ignore[misc]
    """One small network scores every action, so what is learned of one column holds for all."""

    latent_dim_pi, latent_dim_vf = 1, HIDDEN

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.actor = nn.Sequential(nn.Linear(columns, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1))
        self.critic = nn.Sequential(nn.Linear(columns, HIDDEN), nn.ReLU())

    def forward_actor(self, features: torch.Tensor) -> torch.Tensor:
        return self.actor(features).squeeze(-1)

    def forward_critic(self, features: torch.Tensor) -> torch.Tensor:
        # An illegal action's row is all zeros.
        legal = features.any(-1).sum(-1, keepdim=True).clamp(min=1)
        return self.critic(features.sum(-2) / legal)

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(features), self.forward_critic(features)


class ScoringPolicy(MaskableActorCriticPolicy):  # type: ignore[misc]
    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = Heads(self.features_dim)
        # The actor's scores are the logits already.
        self.action_dist.proba_distribution_net = lambda latent_dim: nn.Identity()


def make_env() -> gymnasium.Env[Any, Any]:
    reward = {"lines": 0.1, "lost": -1.0}
    return gymnasium.make("stackbout/Solo-v0", observation="features", reward=reward, height=10)


def train(path: Path, steps: int, seed: int) -> None:
    model = MaskablePPO(
        ScoringPolicy,
        make_vec_env(make_env, n_envs=32),
        policy_kwargs={"features_extractor_class": Features},
        n_steps=64,
        batch_size=256,
        n_epochs=3,
        learning_rate=3e-3,
        gamma=0.95,
        gae_lambda=0.8,
        seed=seed,
        verbose=1,
    )
    model.learn(steps, log_interval=10).save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["train", "play"])
    parser.add_argument("agent", type=Path)
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=0)
    args, others = parser.parse_known_args()
    torch.set_num_threads(1)
    if args.task == "train":
        train(args.agent, args.steps, args.seed)
        return
    model = MaskablePPO.load(args.agent)

    def act(observation: dict[str, NDArray[Any]], mask: NDArray[Any]) -> int:
        return int(model.predict(observation, action_masks=mask, deterministic=True)[0])

    stackbout.run(stackbout.Policy(act, make_env()), arguments=others)


if __name__ == "__main__":
    main()
