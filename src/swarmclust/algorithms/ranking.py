"""A list of the best points so far, for the methods that keep one."""

from swarmclust.engine.compiler import inlined
from swarmclust.engine.evaluation import Floats, assign


@inlined
def admit(points: Floats, costs: Floats, x: Floats, cost: float) -> None:
    """Insert `x` in order of cost, after its equals; the last one drops out."""
    place = len(costs) - 1
    if cost < costs[place]:
        while place and cost < costs[place - 1]:
            assign(points[place], points[place - 1])
            costs[place] = costs[place - 1]
            place -= 1
        assign(points[place], x)
        costs[place] = cost
