"""How many seeds `realized_regret` needs for the interval that one seed of `regret` gives.

The width of an interval goes as the standard deviation over √seeds, so this is the ratio of the two
variances of total regret over seeds. The instance is pinned, so that only noise is compared.
"""

import numpy as np

import regretgym

SEEDS, EPISODES = 200, 2000
CASES = [
    ("rlsvi", "RiverSwim-v0", {"n_states": 12, "horizon": 40}),
    ("rlsvi", "DeepSea-v0", {"stochastic": True, "instance": 0}),
    ("rlsvi", "DeepSea-v0", {"instance": 0}),
    ("rlsvi", "LowRank-v0", {"instance": 0}),
    ("adopt-ql", "Ambulance-v0", {}),
    ("lqr-ts", "LQR-v0", {"instance": 0}),
]

if __name__ == "__main__":
    print("| agent | environment | all episodes | second half |\n| --- | --- | --: | --: |")
    for agent, env, settings in CASES:
        runs = [regretgym.run(agent, env, EPISODES, seed, settings) for seed in range(SEEDS)]
        both = np.array([(run.realized_regret, run.regret) for run in runs])
        ratios = []
        for first in (0, EPISODES // 2):
            noisy, exact = both[:, :, first:].sum(axis=2).var(axis=0)
            ratios.append(f"{noisy / exact:,.1f}" if exact > 1e-20 else "no variance")
        print(f"| `{agent}` | `{env}` {settings or ''} | {' | '.join(ratios)} |")
