"""Writes the generated sample tables beside this script: `python data/generate.py`."""

from pathlib import Path

import numpy as np
import pandas as pd


def deliveries(rng: np.random.Generator, rows: int = 120) -> pd.DataFrame:
    """A true plane, with features in very different units."""
    distance = rng.uniform(10, 150, rows)
    stops = np.clip(np.round(distance / 30 + rng.normal(4, 2.2, rows)), 1, None).astype(int)
    minutes = 18 + 0.9 * distance + 7.5 * stops + rng.normal(0, 12, rows)
    return pd.DataFrame(
        {"distance_km": distance.round(1), "stops": stops, "minutes": minutes.round(1)}
    )


def houses(rng: np.random.Generator, rows: int = 400) -> pd.DataFrame:
    """Effects that multiply, so that a straight fit curves and fans out until price is logged."""
    area = rng.uniform(35, 240, rows)
    age = rng.integers(0, 90, rows)
    premiums = {"centre": 0.45, "harbour": 0.25, "suburb": 0.0}
    district = rng.choice(list(premiums), rows, p=[0.3, 0.2, 0.5])
    premium = np.array([premiums[name] for name in district])
    price = 90_000 * np.exp(0.009 * area - 0.005 * age + premium + rng.normal(0, 0.14, rows))
    return pd.DataFrame(
        {
            "area_m2": area.round().astype(int),
            "age_years": age,
            "district": district,
            "price": price.round(-2).astype(int),
        }
    )


def bodies(rng: np.random.Generator, rows: int = 150) -> pd.DataFrame:
    """Two features that nearly repeat each other, which makes the loss a long narrow valley."""
    height = rng.normal(171, 9, rows)
    arm_span = height + rng.normal(1, 1.4, rows)
    weight = -85 + 1.7 * height - 0.8 * arm_span + rng.normal(0, 2.5, rows)
    return pd.DataFrame({"height_cm": height, "arm_span_cm": arm_span, "weight_kg": weight}).round(
        1
    )


def harvest(rng: np.random.Generator, rows: int = 30) -> pd.DataFrame:
    """One feature, a gentle curve and few rows: easy to overfit."""
    fertiliser = rng.uniform(0, 200, rows)
    tonnes = 3 + 0.06 * fertiliser - 0.00022 * fertiliser**2 + rng.normal(0, 0.45, rows)
    return pd.DataFrame({"fertiliser_kg": fertiliser.round(1), "harvest_t": tonnes.round(2)})


def write_all(folder: Path) -> None:
    for seed, make in enumerate([deliveries, houses, bodies, harvest]):
        table = make(np.random.default_rng(seed))
        table.to_csv(folder / f"{make.__name__}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    write_all(Path(__file__).parent)
