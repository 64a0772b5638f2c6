"""The two papers: their experiments, printed numbers and claims."""
