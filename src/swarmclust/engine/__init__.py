"""The compiled core: distances, budgets and traces."""
