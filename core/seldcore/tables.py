"""CSV tables as people and spreadsheets save them: any separator, titles, blanks and margins."""

import csv
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from seldcore.errors import InputError
from seldcore.files import PathLike, read_text

MAX_TABLE_BYTES = 2**28
_SEPARATORS = ",;\t| "
_SAMPLE_ROWS = 200
_FEWEST_CELLS = 3
_CELLS_AT_ONCE = 2**16
_MAX_COLUMNS = 1000
_NOT_DATA = re.compile(r"\s*(grand )?totals?\s|(?!.*\b(ms|rad))\D*$", re.IGNORECASE)

AZIMUTH = ("azimuth_deg", "azimuth", "azi", "az")
ELEVATION = ("elevation_deg", "elevation", "ele", "elev", "el")


def number(cell: str) -> float:
    """NaN for anything but a finite number. A comma in a cell is the decimal mark."""
    try:
        value = float(cell.strip().removesuffix("°").replace(",", ".").replace("−", "-"))
    except ValueError:
        return np.nan
    return value if np.isfinite(value) else np.nan


def _is_not_data(cells: list[str]) -> bool:
    """Whether the row holds totals, or has no digit, as a note or a repeated header has none.

    A row of units that says ms or rad counts as data, so that it stops the reading.
    """
    return not cells[0].isdigit() and bool(_NOT_DATA.match(" ".join(cells)))


def _folded(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).lower()


class Table:
    """The rows of a file. `spellings` gives, for each column's name, the headings that mean it."""

    def __init__(self, path: PathLike, spellings: Mapping[str, Iterable[str]]) -> None:
        self.path = path
        self._text = read_text(path, MAX_TABLE_BYTES)
        self._names = {_folded(word): name for name, words in spellings.items() for word in words}
        self._separator = max(_SEPARATORS, key=self._cells_understood)
        self.columns: dict[str, int] = {}
        """Where each column is. The caller of a table that has no header fills it in."""
        self._headings: list[str] = []
        self.first_rows: list[list[str]] = []
        """The first rows of a table that has no header, less `margin` empty columns."""
        self.margin = self._first_line = self._width = 0
        self._find_start()
        if self._width > _MAX_COLUMNS:
            raise InputError(f"{path} has over {_MAX_COLUMNS} columns; give one row a record.")

    def _rows(self, separator: str) -> Iterator[tuple[int, list[str]]]:
        """The line number and cells of each row that is not blank or a comment."""
        lines = (match[0] for match in re.finditer(r".*\n|.+", self._text))
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
        try:
            for cells in reader:
                joined = cells and (cells[0].strip() or "".join(cells).strip())
                if joined and not (joined[0] == "#" and self._is_comment(cells)):
                    yield reader.line_num, cells
        except csv.Error as error:
            raise InputError(f"{self.path} is not a CSV table ({error}); choose another.") from None

    def _is_comment(self, cells: list[str]) -> bool:
        """A leading # also starts the header that NumPy writes, and some names of sounds."""
        if len(self._named(cells)) >= _FEWEST_CELLS:
            return False
        starts_with_name = re.match(r"#\d*[^\W\d]", cells[0].strip())
        return not (starts_with_name and self._numbers_in(cells) >= _FEWEST_CELLS)

    def _named(self, cells: list[str]) -> list[tuple[str, int]]:
        folded = enumerate(map(_folded, cells))
        return [(self._names[word], index) for index, word in folded if word in self._names]

    @staticmethod
    def _numbers_in(cells: list[str]) -> int:
        return int(np.isfinite([number(cell) for cell in cells]).sum())

    def _cells_understood(self, separator: str) -> int:
        try:
            sample = [cells for _, cells in islice(self._rows(separator), _SAMPLE_ROWS)]
        except InputError:
            return -1
        counts = [self._numbers_in(cells) + len(self._named(cells)) for cells in sample]
        return sum(count for count in counts if count >= _FEWEST_CELLS)

    def _find_start(self) -> None:
        sample = list(islice(self._rows(self._separator), _SAMPLE_ROWS))
        filled = [[i for i, cell in enumerate(cells) if cell.strip()] for _, cells in sample]
        for row, (line, cells) in enumerate(sample):
            named = self._named(cells)
            if len(named) >= _FEWEST_CELLS:
                self.columns, self._first_line, self._width = dict(named), line + 1, len(cells)
                self._headings = list(filter(None, map(_folded, cells)))
                if len(self.columns) < len(named):
                    raise InputError(f"{self.path} has two columns for one value; remove one.")
                return
            if self._numbers_in(cells) >= _FEWEST_CELLS:
                if row and len(filled[row - 1]) >= len(filled[row]):
                    break  # a header that we cannot read, which may order the columns in any way
                self.margin = min(indices[0] for indices in filled[row:] if len(indices) > 1)
                self._first_line = line
                self._width = max(indices[-1] for indices in filled[row:]) + 1
                self.first_rows = [
                    [*cells, *[""] * self._width][self.margin : self._width]
                    for _, cells in sample[row:]
                    if not _is_not_data(cells)
                ]
                return
        if sample:
            raise InputError(
                f"{self.path} has no table with headings that seldviz knows; "
                "name its columns as docs/evaluation.md does."
            )

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's line number, and (rows, columns) strings, which NumPy holds compactly."""
        lines, blocks, pending = array("q"), [], []
        for line, cells in self._rows(self._separator):
            if line < self._first_line or _is_not_data(cells):
                continue
            lines.append(line)
            pending += cells if len(cells) == self._width else self._fitted(line, cells)
            if len(pending) > _CELLS_AT_ONCE:
                blocks.append(np.array(pending, "T"))
                pending = []
        every = np.concatenate([*blocks, np.array(pending, "T")])
        return np.array(lines), every.reshape(len(lines), self._width)

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        if "".join(cells[self._width :]).strip():
            raise InputError(
                f"{self.path}, line {line}, has more cells than the table has columns; "
                "check its separators and decimal marks."
            )
        return [*cells, *[""] * self._width][: self._width]

    def _column(self, name: str) -> np.ndarray:
        if name not in self.columns:
            raise InputError(f"{self.path} has no column {name}; add it under that heading.")
        cells = self._cells[1]
        return cells[:, self.columns[name]] if len(cells) else cells.ravel()

    def is_headed(self, headings: Sequence[str]) -> bool:
        """Whether its header starts with these very words, and not with others that mean them."""
        return self._headings[: len(headings)] == list(map(_folded, headings))

    def unknown_headings(self) -> list[str]:
        """The headings that name no column, in lower case and without punctuation."""
        return [heading for heading in self._headings if heading not in self._names]

    def texts(self, name: str) -> list[str]:
        return np.strings.strip(self._column(name)).tolist()

    def numbers(self, name: str, blank: float = np.nan) -> np.ndarray:
        """A column in which every cell must be a finite number. An empty one counts as `blank`."""
        cells = self._column(name)
        try:
            values = cells.astype(float)
        except ValueError:
            values = np.array([number(cell) if cell.strip() else blank for cell in cells.tolist()])
        finite = np.isfinite(values)
        if not finite.all():
            cell = cells[finite.argmin()][:40]
            self.require(finite, f"has {cell!r} for {name}; give a number or remove the row.")
        return values

    def require(self, holds: np.ndarray, problem: str) -> None:
        """Refuse the first row for which `holds` is false. `problem` follows its line number."""
        if not holds.all():
            raise InputError(f"{self.path}, line {self._cells[0][holds.argmin()]}, {problem}")

    def angles(self) -> tuple[np.ndarray, np.ndarray]:
        """The columns azimuth_deg and elevation_deg."""
        azimuth_deg, elevation_deg = self.numbers("azimuth_deg"), self.numbers("elevation_deg")
        self.require(np.abs(azimuth_deg) <= 360, "has an azimuth beyond ±360°; correct it.")
        self.require(
            np.abs(elevation_deg) <= 90,
            "has an elevation beyond ±90°; check the order of the columns.",
        )
        return azimuth_deg, elevation_deg
