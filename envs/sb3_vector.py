"""Our vector environments as a Stable-Baselines3 `VecEnv`."""

from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv

from ..core import checks
from .vector import ModelVectorEnv

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv
else:
    VecEnv = checks.extra("stable_baselines3.common.vec_env", "sb3").VecEnv


class SB3VecEnv(VecEnv):
    """Presents a native vector environment, perhaps under `RecordRegret`, to SB3.

    All copies share one object, so attributes and methods are the same for every index.

    Args:
        env: What `gym.make_vec` returns for one of our ids, with any vector wrappers.
    """

    def __init__(self, env: VectorEnv) -> None:
        if not isinstance(getattr(env, "unwrapped", None), ModelVectorEnv):
            raise TypeError(f"env must come from gym.make_vec with a regretgym id, not be {env}")
        self.env = env
        self._actions: Any = None
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Any:
        """Restart every copy."""
        # SB3 asks for seed, seed + 1, ..., which runs with neighbouring seeds would share.
        observations, _ = self.env.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        """Keep the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> Any:
        """Step every copy, and restart at once those that end, as SB3 expects."""
        observations, rewards, ended, _, info = self.env.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if ended.any():
            keys = [key for key in info if not key.startswith("_") and np.ndim(info[key])]
            for row in np.flatnonzero(ended):
                infos[row] = {key: info[key][row] for key in keys}
                infos[row]["terminal_observation"] = observations[row]
                infos[row]["TimeLimit.truncated"] = False
            observations, _ = self.env.reset(options={"reset_mask": ended})
        return observations, np.asarray(rewards, np.float32), ended, infos

    def close(self) -> None:
        """Close the environment."""
        self.env.close()

    def get_images(self) -> Any:
        """One frame for each copy."""
        return self.env.render()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        """The environment's attribute, once for each index."""
        return [getattr(self.env, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Set an attribute of the environment, and so of every copy."""
        setattr(self.env, attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any
    ) -> list[Any]:
        """Call a method of the environment once, and give its result for each index."""
        result = getattr(self.env, method_name)(*method_args, **method_kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gym.Wrapper[Any, Any, Any, Any]], indices: Any = None
    ) -> list[bool]:
        """No copy has a wrapper of its own."""
        return [False for _ in self._get_indices(indices)]
