"""The environments: `Env`, `VectorEnv`, oracle and regret once, and a folder for each family."""
