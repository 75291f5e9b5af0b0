"""The Python interface: the workflow's own steps in memory, and a scikit-learn transformer."""
