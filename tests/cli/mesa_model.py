"""Run the Boltzmann wealth model that ships with Mesa, for .ci/steps/mesa.

Usage: mesa_model.py SEED OUT [faulty]     one run
       mesa_model.py batch OUT [faulty]    a batch_run of 2 sizes and 12 seeds
"""

import sys
from typing import Any

import mesa
import pandas as pd
from mesa.examples.basic.boltzmann_wealth_model.agents import MoneyAgent
from mesa.examples.basic.boltzmann_wealth_model.model import BoltzmannWealth


def step_with_last_coin_kept(agent: Any) -> None:
    """The model's own rule has `> 0`."""
    agent.move()
    if agent.wealth > (1 if agent.unique_id % 4 == 0 else 0):
        agent.give_money()


def main() -> None:
    seed, out = sys.argv[1:3]
    if "faulty" in sys.argv[3:]:
        MoneyAgent.step = step_with_last_coin_kept
    if seed == "batch":
        grid = {"n": [60, 100], "seed": range(12)}
        rows = mesa.batch_run(
            BoltzmannWealth, grid, max_steps=20, data_collection_period=1, display_progress=False
        )
        pd.DataFrame(rows).to_csv(out)
    else:
        model = BoltzmannWealth(seed=int(seed))
        for _ in range(20):
            model.step()
        model.datacollector.get_agent_vars_dataframe().to_csv(out)


if __name__ == "__main__":
    main()
