"""How often `auto` wrongly says `ok` on clinching, and how honest it is about a material between known ones."""

import numpy as np

from benchmarks.held_out import folds_of
from benchmarks.public_data import clinching, shear_cutting_by_descriptors
from jointwise.core.metrics import rmse
from jointwise.core.runs import Runs
from jointwise.core.training.joint import train
from jointwise.core.training.recipe import Recipe
from jointwise.core.trust.region import OUTSIDE
from jointwise.core.trust.verdict import OK, Band

LEAST = {"Interlock": 0.1, "Neck_thickness": 0.2}
SEEDS = (21, 22, 23)


def wrong_oks() -> None:
    table = clinching().only(list(LEAST))
    called_ok, within = [], []
    for seed in SEEDS:
        for fold in folds_of(Runs.passing(table.points, table.outputs), Recipe(), 5, seed):
            limits = {name: Band.of(len(fold.fresh), least) for name, least in LEAST.items()}
            called_ok.append(fold.model.check(fold.fresh.points, limits).verdict == OK)
            within.append(np.all([fold.fresh.outputs[name] >= least for name, least in LEAST.items()], axis=0))
    ok, good = np.concatenate(called_ok), np.concatenate(within)
    print(
        f"Clinching, {len(SEEDS)} × 5-fold: {np.mean(~good[ok]):.1%} of the joints called ok are out of limits; "
        f"{ok[~good].mean():.1%} of bad joints and {ok[good].mean():.1%} of good ones are called ok"
    )


def material_between() -> None:
    table, material = shear_cutting_by_descriptors()
    runs = Runs.passing(table.points, table.outputs)
    unknown = runs.take(material == "DP600")
    check = train(runs.take(material != "DP600"), Recipe()).model.check(unknown.points, {})
    print(f"DP600 from DC03 and DP800, by descriptors: {np.mean(check.domain.status == OUTSIDE):.0%} outside")
    for name, truth in unknown.outputs.items():
        output = check.outputs[name]
        print(
            f"  {name:5} RMSE / deviation {rmse(output.estimate.value - truth) / truth.std():.2f}, interval "
            f"± {np.mean(output.upper - output.lower) / 2 / truth.std():.2f} deviations, "
            f"coverage {np.mean((output.lower <= truth) & (truth <= output.upper)):.0%}"
        )


if __name__ == "__main__":
    material_between()
    wrong_oks()
