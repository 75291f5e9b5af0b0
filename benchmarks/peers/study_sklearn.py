"""The script for a study: read it, join its sheet, take ten components, write three tables and three plots.

Usage: python study_sklearn.py FOLDER_OR_FEATURES.csv SHEET.csv OUT_DIR
"""

import sys
from pathlib import Path

import matplotlib

matplotlib.use("Agg")
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

source, out = Path(sys.argv[1]), Path(sys.argv[3])
out.mkdir(parents=True, exist_ok=True)
if source.is_dir():
    data = pd.DataFrame({path.stem: pd.read_csv(path, header=None, index_col=0)[1] for path in source.iterdir()}).T
else:
    data = pd.read_csv(source, index_col=0).T
sheet = pd.read_csv(sys.argv[2], index_col=0).loc[data.index]
pca = PCA(n_components=10, random_state=0)
scores = pca.fit_transform(data if source.is_dir() else StandardScaler().fit_transform(data))
pd.DataFrame(scores, index=data.index).join(sheet).to_csv(out / "scores.csv")
pd.DataFrame(pca.components_.T, index=data.columns).to_csv(out / "eigenvectors.csv")
pd.Series(pca.explained_variance_).to_csv(out / "eigenvalues.csv")
plt.scatter(scores[:, 0], scores[:, 1], c=pd.factorize(sheet["batch"])[0])
plt.savefig(out / "scores.png")
for name, values in {"scree": pca.explained_variance_, "loadings": pca.components_[:2].T}.items():
    plt.figure()
    plt.plot(values)
    plt.savefig(out / f"{name}.png")
