"""What is known about one benchmark set."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    rows: int  # after preparation, like `features`
    features: int
    k: int  # the papers' number of clusters
    uci_id: int | None
    bundled: bool = False
    uci_file: str | None = None  # the plain file to download where ucimlrepo cannot import the set
    class_at: int = -1  # the class's position in that file
    id_columns: int = 0  # leading columns that identify a row and measure nothing
    dropped_classes: tuple[str, ...] = ()
    one_hot: tuple[int, ...] = ()  # positions of the columns that hold categories as words
