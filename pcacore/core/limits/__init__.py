"""Limits for Hotelling's T² and for Q."""
