"""Made-up studies, under the names that the manual's recipes use."""

import numpy as np
import pandas as pd
from helpers import factor_table


def write_studies(folder):
    for write in (soils, urine, pump, till):
        write(folder, np.random.default_rng(0))


def soils(folder, random):
    (folder / "spectra").mkdir()
    axis = np.arange(4000, 499, -4)
    bands = np.exp(-(((axis - np.array([[3620], [2920], [1630], [1030]])) / 50) ** 2))
    for soil in range(12):
        amounts = random.uniform(0.8, 1.2, 4) + np.array([0, 1, 0, 0]) * (soil % 2)
        for replicate in range(3):
            signal = amounts @ bands + random.uniform(0, 0.2) + random.normal(0, 0.002, len(axis))
            np.savetxt(folder / f"spectra/soil{soil}.{replicate}", np.column_stack([axis, signal]), "%.5f")
    sheet = pd.DataFrame({"soil": [f"soil{soil}" for soil in range(12)], "site": ["ridge", "valley"] * 6})
    sheet.to_csv(folder / "soils.csv", index=False)


def urine(folder, random):
    """Of 80 features, five are unsteady in the QC samples and five are mostly absent."""
    kinds = np.array(["case", "control"] * 12 + ["QC"] * 6)
    logs = random.normal(0, 1, (30, 80)) * np.where(kinds == "QC", 0.05, 0.3)[:, None]
    logs[kinds == "case", 20:50] += 1
    logs[24:, :5] = np.resize([-1, 1], (6, 5))
    areas = np.round(np.exp(logs + random.uniform(8, 14, 80)))
    areas[:12, 5:10] = areas[3, 60] = 0
    names = [f"injection{number}" for number in range(30)]
    features = pd.DataFrame(areas.T, [f"M{100 + 7 * row}T{60 + row}" for row in range(80)], names)
    features.add_suffix(".mzML Peak area").to_csv(folder / "features.csv", index_label="feature")
    pd.DataFrame({"name": names, "type": kinds}).to_csv(folder / "injections.csv", index=False)


def pump(folder, _random):
    readings = factor_table(600, 5).set_axis(["flow", "pressure", "current", "vibration", "temperature"], axis=1)
    readings.iloc[[*range(144, 152), *range(540, 600)], 0] -= 15 * readings.flow.std()
    for day, start, part in (("monday", "2024-03-04", readings[:300]), ("tuesday", "2024-03-05", readings[300:])):
        times = pd.date_range(f"{start} 08:00", periods=300, freq="min", name="time")
        part.set_axis(times).to_csv(folder / f"pump_{day}.csv")


def till(folder, random):
    shares = random.dirichlet([120, 30, 12, 8, 6, 1], 60)
    oxides = pd.DataFrame(np.round(100 * shares, 2), columns=["SiO2", "Al2O3", "Fe2O3", "CaO", "MgO", "MnO"])
    oxides["MnO"] = oxides.MnO.astype(str).where(oxides.MnO >= 0.8, "<0.8")
    sites = {"site": [f"T{site}" for site in range(60)], "bedrock": ["granite", "gneiss"] * 30}
    pd.DataFrame(sites).assign(elevation=random.integers(20, 600, 60)).join(oxides).to_csv(
        folder / "till.csv", index=False
    )
