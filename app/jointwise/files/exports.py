"""Tables for spreadsheets, in which users' text is never taken for a formula."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from io import BytesIO, StringIO
from typing import NamedTuple

import xlsxwriter

from jointwise.contract.batch_files import TableFormat
from jointwise.contract.fields import label_text
from jointwise.files.numbers import is_number

# Also after a semicolon, tab or line break, where an Excel of another language would start a new cell.
_CELL_START, _FORMULA_START = r"(?:^|(?<=[;\t\r\n]))", r'(?=[ "]*[=+@-])'
_FORMULA = re.compile(_CELL_START + _FORMULA_START)
_GUARD = re.compile(f"{_CELL_START}'{_FORMULA_START}")
_WIDEST_COLUMN = 30


class Dialect(NamedTuple):
    """The byte order mark tells Excel that it is UTF-8. `declared` starts the file with a `sep=` line."""

    delimiter: str = ","
    decimal: str = "."
    encoding: str = "utf_8_sig"
    declared: bool = False


_PLAIN = Dialect()


def as_table(format: TableFormat, titles: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    return as_csv(titles, rows) if format == "csv" else as_xlsx(titles, rows, {})


def as_csv(titles: Sequence[str], rows: Iterable[Sequence[object]], dialect: Dialect = _PLAIN) -> bytes:
    def written(value: object) -> object:
        if isinstance(value, str):
            harmless = value == "-" or not _FORMULA.search(value) or is_number(value.strip())
            return value if harmless else _FORMULA.sub("'", value)
        return label_text(value).replace(".", dialect.decimal) if isinstance(value, float) else value

    text = StringIO()
    text.write(f"sep={dialect.delimiter}\r\n" if dialect.declared else "")
    writer = csv.writer(text, delimiter=dialect.delimiter)
    writer.writerow(map(written, titles))
    writer.writerows(map(written, row) for row in rows)
    with suppress(UnicodeError):
        return text.getvalue().encode(dialect.encoding)
    return text.getvalue().encode(_PLAIN.encoding)


def as_written(text: str) -> str:
    """A cell's text without the apostrophes that `as_csv` put in it."""
    return _GUARD.sub("", text) if "'" in text else text


def as_xlsx(titles: Sequence[str], rows: Iterable[Sequence[object]], colours: Mapping[int, Mapping[str, str]]) -> bytes:
    """`colours` gives, by column, the background for each of some texts."""
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        fills = {colour: book.add_format({"bg_color": colour}) for own in colours.values() for colour in own.values()}

        def write_text(row: int, column: int, text: str, style: object) -> None:
            if text.startswith("<r>") and text.endswith("</r>"):
                # XlsxWriter would take it for its own markup, and not escape it.
                sheet.write_rich_string(row, column, text[0], text[1], text[2:])
            elif text:
                sheet.write_string(row, column, text, style)

        for column, title in enumerate(titles):
            sheet.set_column(column, column, min(max(len(title) + 4, 14), _WIDEST_COLUMN))
            write_text(0, column, title, bold)
        row = 0
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells):
                if isinstance(cell, int | float):
                    sheet.write(row, column, cell)
                elif cell is not None:
                    write_text(row, column, text := str(cell), fills.get(colours.get(column, {}).get(text, "")))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, row, len(titles) - 1)
    return file.getvalue()
