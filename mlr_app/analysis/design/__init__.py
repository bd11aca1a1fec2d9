"""Describing a model: Table + Spec -> Design, the numbers that a solver can fit."""
