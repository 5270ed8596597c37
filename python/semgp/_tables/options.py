from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """What settles an ambiguous file. Each is a flag of the command line, and a key of a study."""

    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int = 0
    sheet: str | None = None
    encoding: str = "utf-8-sig"
    columns: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    drop_incomplete: bool = False
