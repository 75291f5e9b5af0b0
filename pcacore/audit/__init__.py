"""Proof that a version is what it claims to be: checksums, history, recomputation and signatures."""
