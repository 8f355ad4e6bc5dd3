"""`heal --known FILE`: earlier output, as evidence for one page's fields."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from selheal_action.errors import FileError, UsageError
from selheal_action.files.earlier_output import Output, read_output
from selheal_action.files.source import load_source
from selheal_action.files.spec import PageSpec
from selheal_action.repair.known_rows import KnownRows


def known_rows(path: Path, page: PageSpec) -> KnownRows:
    """Pages with the same fields share one reading of the file, unless its columns are named for them."""
    read = partial(_read, path, path.stat().st_mtime_ns, tuple(page.fields))
    output = read(page.name) if read("").has_titles_of(page.name) else read("")
    return _rows(output, page.name if any(output.pages) else "")


def require_one_owner(path: Path, files: Sequence[Path]) -> None:
    """One site's output would mislead another site's repairs. Raises UsageError or FileError."""
    pages = {}
    for file in files:
        with suppress(FileError):  # the run reports it
            pages[file] = load_source(file).pages.values()
    owners = (file for file in pages if any(known_rows(path, page).columns for page in pages[file]))
    first, second = next(owners, None), next(owners, None)
    if second:
        raise UsageError(
            f"--known {path}: {first} and {second} both have its columns as fields. Name one of the files."
        )
    if pages and not first:
        names = ", ".join(
            [*dict.fromkeys(name for each in pages.values() for page in each for name in page.fields)][:8]
        )
        raise FileError(path, None, f"it has no values in a column that is named as a field: {names}")


@lru_cache(maxsize=2)
def _read(path: Path, _modified: int, fields: tuple[str, ...], page: str) -> Output:
    """Each process reads the file itself, which is quicker than sending it the rows with every page."""
    return read_output(path, fields, page)


@lru_cache(maxsize=1)
def _rows(output: Output, page: str) -> KnownRows:
    return KnownRows(output.of_page(page))
