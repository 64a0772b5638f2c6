"""Benchmark sets and users' own tables."""
