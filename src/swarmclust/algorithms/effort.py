"""How long a run lasts."""

from dataclasses import dataclass

from swarmclust.errors import InputError, whole_number

MOST_COORDINATES = 50_000_000  # population × k × d: 400 MB for each copy of the population


@dataclass(frozen=True)
class Effort:
    population: int = 30
    iterations: int = 500
    max_evaluations: int | None = None  # replaces `iterations` when given

    def __post_init__(self) -> None:
        for name in ("population", "iterations", "max_evaluations"):
            if name != "max_evaluations" or self.max_evaluations is not None:
                object.__setattr__(self, name, whole_number(getattr(self, name), name, most=10**15))

    def steps(self, *, start: int = 0, each: int) -> int:
        """Iterations for a method that spends `start` evaluations and then at least `each` an iteration.

        Schedules that decay over the iterations thereby decay over a budget too.
        """
        if self.max_evaluations is None:
            return self.iterations
        return max(1, -(-(self.max_evaluations - start) // each))

    def size(self, dimension: int, least: int = 1) -> int:
        """The population, if the method can work with it."""
        if self.population * dimension > MOST_COORDINATES:
            raise InputError(
                f"A population of {self.population:,} with {dimension:,} coordinates each passes the "
                f"limit of {MOST_COORDINATES:,} numbers; use a smaller population or fewer clusters."
            )
        return whole_number(self.population, "This algorithm's population", least)
