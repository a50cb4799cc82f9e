"""A first pass over a zipped workbook's XML, for what calamine does not tell.

Calamine lays a sheet out from corner to corner before it can be asked for its size, so one stray cell would fill the
memory. It also reads a formula that was never calculated, and an error in an OpenDocument sheet, as an empty cell.
"""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from xml.parsers import expat
from zipfile import ZipFile

from jointwise.contract.errors import InvalidInput
from jointwise.contract.limits import MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES, MAX_WORKBOOK_CELLS, MEGABYTE

UNCALCULATED = "#NOT CALCULATED"
_DIGITS = "0123456789"
Attributes = dict[str, str]
# The first row, the last row and the column, from 0.
Merge = tuple[int, int, int]


@dataclass
class Allowance:
    """What the sheets of one workbook may take up together."""

    cells: int = MAX_WORKBOOK_CELLS
    characters: int = MAX_UNPACKED_BYTES

    def spend(self, characters: int) -> None:
        self.characters -= characters
        if self.characters < 0:
            raise too_large_unpacked()


@dataclass
class Survey:
    """`texts` stand in for the cells that calamine would misread, by row and column from 0."""

    name: str
    allowance: Allowance
    height: int = 0
    width: int = 0
    texts: dict[int, dict[int, str]] = field(default_factory=dict)
    merges: list[Merge] = field(default_factory=list)

    def reach(self, row: int, column: int) -> None:
        """A filled cell, counted from 1."""
        height, width = max(row, self.height), max(column, self.width)
        self.allowance.cells -= height * width - self.height * self.width
        self.height, self.width = height, width
        if height > MAX_ROWS or width > MAX_COLUMNS or self.allowance.cells < 0:
            raise InvalidInput(
                f"Sheet '{self.name}' reaches to row {height:,} and column {width:,}. The limits are {MAX_ROWS:,} "
                f"rows, {MAX_COLUMNS:,} columns and {MAX_WORKBOOK_CELLS:,} cells in a workbook. Delete any stray cell "
                "beyond the table, choose another `sheet`, or save the table as CSV."
            )


def too_large_unpacked() -> InvalidInput:
    return InvalidInput(
        f"The workbook unpacks to over {MAX_UNPACKED_BYTES // MEGABYTE} MB, which is the limit. Save it as CSV."
    )


def _walk(
    archive: ZipFile,
    member: str,
    start: Callable[[str, Attributes], None],
    end: Callable[[str], None] | None = None,
    text: Callable[[str], None] | None = None,
) -> None:
    def refuse_entities(*_: object) -> None:
        raise ValueError("its XML declares entities")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    parser.EntityDeclHandler = refuse_entities
    names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    with archive.open(names[member.lower()]) as xml:
        while piece := xml.read(MEGABYTE):
            parser.Parse(piece)


@lru_cache(maxsize=1000)
def _local(tag: str) -> str:
    return tag.rpartition(":")[2]


@lru_cache(maxsize=MAX_COLUMNS)
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper()[:7])))


def _elements(archive: ZipFile, member: str, wanted: str) -> list[Attributes]:
    found = []

    def start(tag: str, attributes: Attributes) -> None:
        if _local(tag) == wanted:
            found.append({_local(key): value for key, value in attributes.items()})

    _walk(archive, member, start)
    return found


def survey_xlsx(archive: ZipFile, names: list[str]) -> list[Survey]:
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    paths = {link["Id"]: posixpath.normpath(posixpath.join("/xl", link["Target"])).lstrip("/") for link in links}
    members = {sheet["name"]: paths[sheet["id"]] for sheet in _elements(archive, "xl/workbook.xml", "sheet")}
    # Programs that cannot calculate write 0 as each formula's result, and ask Excel to put that right.
    stale = any(own.get("fullCalcOnLoad") in ("1", "true") for own in _elements(archive, "xl/workbook.xml", "calcPr"))
    lengths = [0]

    def next_string(tag: str, _: Attributes) -> None:
        if _local(tag) == "si":
            lengths.append(0)

    def add_text(text: str) -> None:
        lengths[-1] += len(text)

    for shared in (paths[link["Id"]] for link in links if link["Type"].endswith("/sharedStrings")):
        if shared in archive.namelist():
            _walk(archive, shared, next_string, text=add_text)
    allowance = Allowance()
    sheets = [_XlsxSheet(Survey(name, allowance), lengths[1:], stale) for name in names]
    for sheet in sheets:
        _walk(archive, members[sheet.survey.name], sheet.start, sheet.end, sheet.text.append)
    return [sheet.survey for sheet in sheets]


class _XlsxSheet:
    def __init__(self, survey: Survey, string_lengths: list[int], stale: bool) -> None:
        self.survey, self._string_lengths, self._stale = survey, string_lengths, stale
        self.text: list[str] = []
        self._row = self._column = 0
        self._type: str | None = None
        self._value: str | None = None
        self._formula = False

    def start(self, tag: str, attributes: Attributes) -> None:
        tag = _local(tag)
        self.text.clear()
        if tag == "c":
            self._column += 1
            if place := attributes.get("r"):
                letters = place.rstrip(_DIGITS)
                self._row, self._column = int(place[len(letters) :]), _column_number(letters)
            self._type, self._value, self._formula = attributes.get("t"), None, False
        elif tag in ("v", "is", "f"):
            self._formula |= tag == "f"
            if self._row > self.survey.height or self._column > self.survey.width:
                self.survey.reach(self._row, self._column)
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif tag == "mergeCell" and (ends := re.fullmatch(r"([A-Z]+)(\d+):[A-Z]+(\d+)", attributes.get("ref", ""))):
            self.survey.merges.append((int(ends[2]) - 1, int(ends[3]) - 1, _column_number(ends[1]) - 1))

    def end(self, tag: str) -> None:
        if not self._formula and self._type != "s":
            return
        tag = _local(tag)
        if tag == "v":
            self._value = "".join(self.text)
            if self._type == "s" and self._value:
                self.survey.allowance.spend(self._string_lengths[int(self._value)])
        elif tag == "c" and self._formula:
            # A formula may well give an empty text.
            no_result = self._value is None or (not self._value and self._type != "str")
            if no_result or (self._stale and self._value == "0"):
                self.survey.texts.setdefault(self._row - 1, {})[self._column - 1] = UNCALCULATED


def survey_ods(archive: ZipFile) -> list[Survey]:
    """Of every sheet, since calamine loads them all."""
    content = _OdsContent()
    _walk(archive, "content.xml", content.start, content.end, content.text.append)
    return content.surveys


class _OdsContent:
    """One element may stand for many equal rows or cells."""

    _CELLS = ("table:table-cell", "table:covered-table-cell")

    def __init__(self) -> None:
        self.surveys: list[Survey] = []
        self.text: list[str] = []
        self._allowance = Allowance()
        self._rows = self._columns = range(0)
        self._cell: Attributes = {}

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag in self._CELLS:
            self._columns = self._after(self._columns, attributes.get("table:number-columns-repeated"))
            self._cell = attributes
            self.text.clear()
        elif tag == "table:table-row":
            self._rows, self._columns = self._after(self._rows, attributes.get("table:number-rows-repeated")), range(0)
        elif tag == "text:s":
            self._allowance.spend(abs(int(attributes.get("text:c", 1))) * len(self._rows) * len(self._columns))
        elif tag == "table:table":
            self.surveys.append(Survey(attributes.get("table:name", ""), self._allowance))
            self._rows = range(0)

    def end(self, tag: str) -> None:
        if tag not in self._CELLS:
            return
        cell, rows, columns, survey = self._cell, self._rows, self._columns, self.surveys[-1]
        text, formula = "".join(self.text), "table:formula" in cell
        valued = any(key.startswith("office:") for key in cell)
        if not (valued or formula):
            return
        survey.reach(rows.stop, columns.stop)
        self._allowance.spend((len(text) + len(cell.get("office:string-value", ""))) * len(rows) * len(columns))
        if (span := int(cell.get("table:number-rows-spanned", 1))) > 1:
            survey.merges.append((rows.start, rows.start + span - 1, columns.start))
        is_error = cell.get("calcext:value-type") == "error" or (formula and re.match(r"#[A-Z]|Err:", text))
        if is_error or not (valued or self._shows_empty_text(cell)):
            shown = dict.fromkeys(columns, text if is_error else UNCALCULATED)
            for row in rows:
                survey.texts.setdefault(row, {}).update(shown)

    @staticmethod
    def _shows_empty_text(cell: Attributes) -> bool:
        """LibreOffice saves no value for a formula that gave an empty text."""
        return '""' in cell["table:formula"]

    @staticmethod
    def _after(earlier: range, repeats: str | None) -> range:
        return range(earlier.stop, earlier.stop + max(int(repeats or 1), 1))
