"""Workbooks written as bare XML, for what no spreadsheet library would save."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import xlsxwriter
import xlwt

_HEADER = ["material", "Die depth", "offset", "force"]
_ODS_SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)


def _zipped(members: dict[str, bytes]) -> bytes:
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def xlsx_with(rows: bytes, fifth_string: str = "note") -> bytes:
    """A header, then the XML of further rows."""
    file = BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Runs").write_row(0, 0, [*_HEADER, fifth_string])
    with ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    return _zipped(members | {sheet: members[sheet].replace(b"</sheetData>", rows + b"</sheetData>")})


def ods_text(text: str, attributes: str = "") -> str:
    return f'<table:table-cell office:value-type="string" {attributes}><text:p>{text}</text:p></table:table-cell>'


def ods_with(rows: str) -> bytes:
    """A header, then the XML of further rows."""
    content = (
        f'<office:document-content {_ODS_SPACES} xmlns:calcext="urn:calcext"><office:body><office:spreadsheet>'
        f'<table:table table:name="Runs"><table:table-row>{"".join(map(ods_text, _HEADER))}</table:table-row>{rows}'
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = b"application/vnd.oasis.opendocument.spreadsheet"
    return _zipped({"mimetype": kind, "META-INF/manifest.xml": b"<manifest/>", "content.xml": content.encode()})


def xls_with_a_far_cell() -> bytes:
    book, file = xlwt.Workbook(), BytesIO()
    sheet = book.add_sheet("Runs")
    for column, title in enumerate(_HEADER):
        sheet.write(0, column, title)
    sheet.write(65535, 255, 1)
    book.save(file)
    return file.getvalue()


def too_large() -> dict[str, bytes]:
    """Small files that would fill the memory."""
    cell = ods_text("1", 'table:number-columns-repeated="1000"')
    spaces = ods_text('<text:s text:c="1000000000"/>')
    return {
        "xlsx with a cell at XFD1048576": xlsx_with(b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
        "xlsx with a cell at Z1000000, unnumbered": xlsx_with(
            b'<row r="1000000">' + b"<c><v>1</v></c>" * 26 + b"</row>"
        ),
        "xlsx with one long text in every cell": xlsx_with(
            (b"<row>" + b'<c t="s"><v>4</v></c>' * 100 + b"</row>") * 1000, "long " * 6000
        ),
        "xls with a cell at IV65536": xls_with_a_far_cell(),
        "ods with a cell repeated a billion times": ods_with(
            f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
        ),
        "ods with a billion spaces": ods_with(f"<table:table-row>{spaces}</table:table-row>"),
    }
