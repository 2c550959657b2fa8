"""The parser of tables of verdicts: review files, and completed spreadsheets."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import chain
from typing import NamedTuple

from hanvec.core.paths import PathLike
from hanvec.synonyms.review.records import (
    COLUMN_NAMES,
    Verdict,
    VerdictRecord,
    collapse_whitespace,
    normalise_review_word,
    parse_time,
)
from hanvec.synonyms.word_groups import CILIN_LINE_PATTERN
from hanvec.text.normalisation import normalise_text
from hanvec.text.tables import is_header, make_parse_error, unescape_formula

EXPECTED_ROW = "two words and then accept or reject"
_REVERSE_ALIASES = ("reverse", "反向")
_ALIASES_BY_VERDICT: dict[Verdict, str] = {
    "accept": "accept accepted yes y true 接受 是 ✓ ✔ √",
    "reject": "reject rejected no n false 拒绝 拒絕 否 ✗ ✘ ×",
    "one-way": f"one-way oneway one_way 单向 單向 {' '.join(_REVERSE_ALIASES)}",
    "undecided": "undecided 待定",
}
_VERDICT_BY_ALIAS = {
    alias: verdict for verdict, aliases in _ALIASES_BY_VERDICT.items() for alias in aliases.split()
}
_VERDICT_BY_NUMBER: dict[float, Verdict] = {1: "accept", 0: "reject"}
# Words that reviewers write for a verdict. They are refused, so that none is taken for a synonym.
_is_informal_verdict = re.compile(
    r"maybe|unsure|skip|ok|good|bad|wrong|keep|drop|delete|[x?]+"
    r"|不?(同意|接受|通过|确定|对|是)|保留|删除|正确|错误?"
).fullmatch
_is_number = re.compile(r"-?\d*[.,]?\d+([eE][-+]?\d+)?").fullmatch
_COLUMN_NAME_PATTERN = re.compile(
    r"(?P<word1>(word|term|[词詞][语語]?) ?[1a一]?|a|first|query|原[词詞]|[术術][语語])"
    r"|(?P<word2>(word|term|[词詞][语語]?) ?[2b二]|b|second|synonym|[同近][义義][词詞])"
    r"|(?P<verdict>verdict|decision|judge?ment|label|status|result|accept(ed)?\?"
    r"|是否(接受|同[义義意]|通[过過]|保留|正[确確]|采用|一致).?|判[定断斷]|[结結][论論果]|[审審]核.{0,2}|意[见見])"
    r"|(?P<score>score|probability|similarity|分[数數值]|得分|相似度|概率)"
    r"|(?P<time>time|date|[时時][间間]|日期)"
    r"|(?P<author>author|reviewer|作者)"
    r"|(?P<note>notes?|comments?|[备備][注註])"
    r"|(?P<revision>revision)"
    r"|(?P<other>id|no\.|count|example|[序编編][号號]|)"
)
_AUTHOR_COLUMN_PATTERN = re.compile(r"[审審]核[人员員者]")
_DELIMITERS = ("\t", ";", ",", "，", "；", None)
"""In order of precedence; None for any whitespace. A comma may be a decimal separator."""
_MAX_TITLE_ROW_COUNT = 5
_MAX_ROW_CHARS = 100_000
_MAX_CELL_LINE_COUNT = 50
# If a smaller fraction of the third fields are words such as 接受, the file is a list of synonyms.
_MIN_VERDICT_ROW_FRACTION = 0.1

_Columns = dict[str, int]
"""The index of each named column."""
_LOG_COLUMNS: _Columns = {name: index for index, name in enumerate(COLUMN_NAMES)}
_SCORED_COLUMNS: _Columns = {"word1": 0, "word2": 1, "score": 2, "verdict": 3}


class _Row(NamedTuple):
    line_number: int
    text: str
    cells: list[str]
    follows_header: bool
    header: _Columns | None
    """None unless `cells` were split at the delimiter of a preceding header."""


def _normalise_label(cell: str) -> str:
    return cell if cell in _VERDICT_BY_ALIAS else normalise_text(cell).strip().lower()


def _parse_number(cell: str) -> float | None:
    text = _normalise_label(cell)
    return float(text.replace(",", ".")) if _is_number(text) else None


def _parse_verdict(cell: str) -> Verdict | None:
    if verdict := _VERDICT_BY_ALIAS.get(_normalise_label(cell)):
        return verdict
    number = _parse_number(cell)
    return None if number is None else _VERDICT_BY_NUMBER.get(number)


def resembles_verdict(cell: str) -> bool:
    """Return whether `cell` is a verdict, a misspelt one, or an informal one such as "maybe"."""
    label = _normalise_label(cell)
    if _parse_verdict(label) or _is_informal_verdict(label):
        return True
    return label.isascii() and bool(get_close_matches(label, _ALIASES_BY_VERDICT, cutoff=0.75))


def _get_cell(cells: Sequence[str], index: int | None) -> str:
    return cells[index] if index is not None and index < len(cells) else ""


def _split_cells(lines: Sequence[str], index: int, delimiter: str | None) -> tuple[list[str], int]:
    """Return the cells of the row that starts at `lines[index]`, and its number of lines."""
    line = lines[index]
    if '"' in line:
        first_line = line if delimiter else " ".join(line.split())
        later_lines = lines[index + 1 : index + _MAX_CELL_LINE_COUNT] if delimiter else []
        reader = csv.reader(
            (f"{text}\n" for text in chain([first_line], later_lines)),
            delimiter=delimiter or " ",
            skipinitialspace=True,
            strict=True,
        )
        with suppress(csv.Error):  # quotes that are not valid CSV are literal
            return [cell.strip() for cell in next(reader)], reader.line_num
    return [cell.strip() for cell in line.split(delimiter)], 1


def _has_verdict_or_score(cells: Sequence[str]) -> bool:
    """Return whether the third of `cells` is a verdict or a number, and follows two words."""
    if len(cells) < 3 or not cells[0]:
        return False
    if _normalise_label(cells[2]) in _VERDICT_BY_ALIAS:
        return True
    return _parse_number(cells[2]) is not None and not _is_number(cells[1])  # not a word's vector


def _find_header(cells: Sequence[str], is_near_top: bool) -> _Columns | None:
    """Return the columns that `cells` name, if they include a word and a verdict.

    Synonyms such as "state, status" resemble a header. Word columns with unknown names therefore
    require `is_near_top` and an unambiguous name for the verdicts.
    """
    columns: _Columns = {}
    unnamed_indices = []
    for index, cell in enumerate(map(_normalise_label, cells)):
        match = _COLUMN_NAME_PATTERN.fullmatch(cell)
        name = "author" if _AUTHOR_COLUMN_PATTERN.fullmatch(cell) else match and match.lastgroup
        if name and not (name == "word1" and name in columns):
            columns.setdefault(name, index)
        else:
            unnamed_indices.append(index)
    if "verdict" not in columns or not (is_near_top or columns.keys() >= {"word1", "word2"}):
        return None
    verdict_name = _normalise_label(cells[columns["verdict"]])
    if "word1" not in columns and not verdict_name.startswith(("verdict", "是否")):
        return None
    word_indices = [index for index in unnamed_indices if index < columns["verdict"]]
    for name in ("word1", "word2"):
        if name not in columns and word_indices:
            columns[name] = word_indices.pop(0)
    return columns if "word1" in columns else None


def _find_header_line(
    lines: Sequence[str], index: int, is_near_top: bool
) -> tuple[_Columns, str | None] | None:
    """Return the columns and the delimiter of `lines[index]`, if it is a header."""
    for delimiter in () if "=>" in lines[index] else _DELIMITERS:
        cells, _ = _split_cells(lines, index, delimiter)
        if len(cells) > 1 and (header := _find_header(cells, is_near_top)):
            return header, delimiter
    return None


def _split_row(
    lines: Sequence[str], index: int, header: _Columns | None, header_delimiter: str | None
) -> tuple[list[str], int, bool]:
    """Return the cells of a row, its number of lines, and whether `header` describes the cells."""
    if header:
        cells, line_count = _split_cells(lines, index, header_delimiter)
        # A line that was appended to a spreadsheet has the columns of a review file.
        is_appended = _get_cell(cells, 2) in _VERDICT_BY_ALIAS and (
            header.get("score") == 2 or bool(parse_time(_get_cell(cells, 3)))
        )
        if is_appended:
            return cells, line_count, False
        if _parse_verdict(_get_cell(cells, header["verdict"])):
            return cells, line_count, True
        if header["verdict"] != 2 and len(cells) > header.get("word2", 1):
            return cells, line_count, True
    for delimiter in _DELIMITERS:
        cells, line_count = _split_cells(lines, index, delimiter)
        for candidate_cells in (cells, [cell for cell in cells if cell]):
            if _has_verdict_or_score(candidate_cells):
                return candidate_cells, line_count, False
    delimiter = header_delimiter or next(filter(lines[index].__contains__, "\t;,，；"), None)
    return *_split_cells(lines, index, delimiter), bool(header)


def _iter_rows(lines: Sequence[str], path: PathLike) -> Iterator[_Row]:
    """Yield the rows of `lines`, except blank lines, comments and headers."""
    header, header_delimiter = None, None
    index = row_count = 0
    while index < len(lines):
        text = lines[index]
        line_count = 1
        if len(text) > _MAX_ROW_CHARS:
            raise make_parse_error(
                path, (index + 1, text), f"at most {_MAX_ROW_CHARS:,} characters"
            )
        if text.strip(',;"，； \t\u3000') and not text.lstrip().startswith(("#", '"# ')):
            cells, line_count, uses_header = _split_row(lines, index, header, header_delimiter)
            found_header = None
            if not (_has_verdict_or_score(cells) or (uses_header and _parse_verdict(cells[-1]))):
                found_header = _find_header_line(lines, index, row_count <= _MAX_TITLE_ROW_COUNT)
            if found_header:
                header, header_delimiter = found_header
            else:
                row_count += 1
                yield _Row(index + 1, text, cells, bool(header), header if uses_header else None)
        index += line_count


def _drop_titles(rows: list[_Row]) -> list[_Row]:
    """Return `rows` without the titles above a header, or a first row of unknown column names."""
    title_rows = [row for row in rows if not row.follows_header]
    if len(title_rows) < len(rows):
        has_verdicts = any(resembles_verdict(_get_cell(row.cells, 2)) for row in title_rows)
        is_title = len(title_rows) <= _MAX_TITLE_ROW_COUNT and not has_verdicts
        return rows[len(title_rows) :] if is_title else rows
    has_column_names = (
        len(rows) > 1
        and not _has_verdict_or_score(rows[0].cells)
        and not resembles_verdict(_get_cell(rows[0].cells, 2))
        and is_header(normalise_text(rows[0].text), has_third_column=True)
    )
    return rows[1:] if has_column_names else rows


def _is_scored_row(cells: Sequence[str]) -> bool:
    """Return whether the third of `cells` cannot be a verdict, but can be a score."""
    number = _parse_number(_get_cell(cells, 2))
    if number is None:
        return False
    return number not in _VERDICT_BY_NUMBER or bool(_parse_verdict(_get_cell(cells, 3)))


def _parse_row(row: _Row, has_scores: bool, path: PathLike) -> VerdictRecord | None:
    """Return the record of `row`, or None if its verdict is blank.

    `has_scores` says whether a number in the third cell of a row without a header is a score.
    """
    cells = row.cells
    is_scored = has_scores and _parse_number(_get_cell(cells, 2)) is not None
    columns = row.header or (_SCORED_COLUMNS if is_scored else _LOG_COLUMNS)
    first, second, label, time_text, author, note, revision = (
        unescape_formula(_get_cell(cells, columns.get(name)))
        for name in (*COLUMN_NAMES, "revision")
    )
    time = parse_time(time_text) if time_text else ""
    if columns == _LOG_COLUMNS and time_text and not time:
        author, note = "", " ".join(cells[3:])
    if "score" in columns and _parse_verdict(note):
        label, note = note, ""  # the verdict is in the last column of the spreadsheet
    if not label and len(cells) > 2 and (row.header or is_scored):
        if not revision:
            return None
        label = "undecided"  # the reviewer erased the exported verdict
    verdict = _parse_verdict(label)
    first, second = normalise_review_word(first), normalise_review_word(second)
    if not (verdict and first) or (verdict == "one-way" and not second):
        raise make_parse_error(path, (row.line_number, row.text.strip()), EXPECTED_ROW)
    if _normalise_label(label) in _REVERSE_ALIASES:
        first, second = second, first
    record = VerdictRecord(
        first, second, verdict, time, collapse_whitespace(author), collapse_whitespace(note)
    )
    if "revision" not in columns:
        return record
    # In a row that the reviewer changed, the time is that of the exported verdict.
    return record._replace(time=time if record.revision == revision else "", base_revision=revision)


def _apply_rejections_last(records: list[VerdictRecord]) -> list[VerdictRecord]:
    """Reorder the rows of a spreadsheet, in which a pair may have a row for each direction."""
    return sorted(records, key=lambda record: record.verdict == "reject")


class VerdictTable:
    """The rows of the decoded `text` of the file `path`, which may not be a table of verdicts.

    Raises InputError if a line is too long.
    """

    def __init__(self, text: str, path: PathLike) -> None:
        self._path = path
        self._rows = _drop_titles(list(_iter_rows(text.split("\n"), path)))

    def has_explicit_verdicts(self) -> bool:
        """Return whether a column is headed as verdicts, or most rows have one by its name."""
        named_count = sum(_get_cell(row.cells, 2) in _ALIASES_BY_VERDICT for row in self._rows)
        return 2 * named_count > len(self._rows) or any(row.follows_header for row in self._rows)

    def is_word_list(self) -> bool:
        """Return whether the rows are a list of related words, rather than verdicts."""
        if not self._rows or self.has_explicit_verdicts():
            return False
        # Only a third field is evidence: a row of two words may be awaiting its verdict.
        cell_lists = [
            row.cells
            for row in self._rows
            if _get_cell(row.cells, 2)
            and not ("=>" in row.text or CILIN_LINE_PATTERN.match(row.text))
        ]
        verdict_count = sum(
            _has_verdict_or_score(cells)
            or (len(cells) == 3 and not _is_number(cells[1]) and resembles_verdict(cells[2]))
            for cells in cell_lists
        )
        return not verdict_count or verdict_count < _MIN_VERDICT_ROW_FRACTION * len(cell_lists)

    def parse_records(self, file_time: str) -> list[VerdictRecord]:
        """Return the verdicts, in the order in which they apply.

        `file_time` is the modification time of the file. A line without a time is assumed to be as
        new as the next line that has one, or else as the file.
        Raises InputError if a row is not two words and a verdict or a score.
        """
        has_scores = any(_is_scored_row(row.cells) for row in self._rows if row.header is None)
        sheet_records: list[VerdictRecord] = []
        records: list[VerdictRecord] = []
        for row in self._rows:
            if record := _parse_row(row, has_scores, self._path):
                is_sheet_row = "score" in row.header if row.header else _is_scored_row(row.cells)
                (sheet_records if is_sheet_row else records).append(record)
        assumed_time = file_time
        for index in reversed(range(len(records))):
            assumed_time = records[index].time or assumed_time
            if not records[index].time:
                records[index] = records[index]._replace(assumed_time=assumed_time)
        # A spreadsheet lists no rejected pair, so without revisions its writer saw no rejection.
        sheet_records = [
            record
            if record.revision == record.base_revision
            else record._replace(assumed_time=file_time, base_revision=record.base_revision or "")
            for record in _apply_rejections_last(sheet_records)
        ]
        return sheet_records + records
