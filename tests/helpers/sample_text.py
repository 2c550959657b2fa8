"""One short text in each input format, and functions that encode and decode it."""

import csv
import io
import json
from dataclasses import replace

import xlsxwriter

import hanvec
from hanvec.corpus.corpus import LINE_END_ID
from hanvec.corpus.syntax import HEAD_COLUMN, RELATION_COLUMN, TAG_COLUMN
from hanvec.text.normalisation import normalise_text

TOKENISED_LINES = [
    "医生 在 医院 里 给 病人 看病 。".split(),
    "今年 的 经济 发展 很快 , 人民 的 生活 是 幸福 的 。".split(),
    "孩子 们 喜欢 在 河边 踢 足球 。".split(),
] * 20
RAW_LINES = ["".join(tokens) for tokens in TOKENISED_LINES]
RAW_TEXT = "".join(line + "\n" for line in RAW_LINES)
SEGMENTED_TEXT = "".join(" ".join(tokens) + "\n" for tokens in TOKENISED_LINES)
SENTENCES = [
    "清晨的市场里摆满了新鲜蔬菜，摊主们正在招呼客人。",
    "工程师检查了发动机以后，决定更换两个磨损的零件。",
    "博物馆最近展出一批古代瓷器，吸引了许多外地游客。",
    "由于连续下雨，学校把运动会推迟到下个星期举行。",
    "护士提醒病人按时服药，并且注意观察体温的变化。",
    "这家餐厅的服务非常周到，价格也比附近几家便宜。",
    "农民收割完小麦，马上开始准备播种玉米和大豆。",
]
NUMBERED_ROWS = [[index, line] for index, line in enumerate(RAW_LINES)]
LABELLED_ROWS = [["体育", line] for line in RAW_LINES]


def format_csv(rows, **dialect):
    """Return `rows` as CSV text; `dialect` has keywords for `csv.writer`."""
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def format_jsonl(text_key="text", **json_options):
    """Return RAW_LINES as JSON Lines, with each line under `text_key` beside two other keys."""
    return "".join(
        json.dumps({"id": 7, "title": "标题", text_key: line}, **json_options) + "\n"
        for line in RAW_LINES
    )


def format_workbook(rows_by_sheet, hidden_names=()):
    """Return the bytes of an .xlsx file with the rows of each named sheet."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as workbook:
        for name, rows in rows_by_sheet.items():
            sheet = workbook.add_worksheet(name)
            for row_index, row in enumerate(rows):
                sheet.write_row(row_index, 0, row)
            if name in hidden_names:
                sheet.hide()
    return buffer.getvalue()


def prepare_file(directory, content, filename="corpus.txt", **options):
    """Write `content` (bytes, or a string as UTF-8) to a file in `directory`, and prepare it."""
    path = directory / filename
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return hanvec.prepare(path, **options)


def decode_lines(corpus):
    """Return the list of tokens of each line of `corpus`."""
    text = " ".join(
        "\n" if token_id == LINE_END_ID else corpus.tokens[token_id] for token_id in corpus.ids
    )
    return [line.split() for line in text.split("\n")[:-1]]


def decode_text(corpus):
    """Return each line of the input text of `corpus`, without spaces."""
    return ["".join(tokens) for tokens in decode_lines(replace(corpus, ids=corpus.text_ids))]


def normalise_lines(lines):
    """Return `lines` as `decode_text` gives them."""
    return ["".join(normalise_text(line).split()) for line in lines]


def decode_annotations(corpus):
    """Return the token, XPOS tag, relation and head offset of each id of `corpus`."""
    tokens = [*corpus.tokens, "\n"]
    labels = corpus.syntax.labels
    return [
        (
            tokens[token_id],
            labels[row[TAG_COLUMN]].split()[0],
            labels[row[RELATION_COLUMN]],
            row[HEAD_COLUMN],
        )
        for token_id, row in zip(corpus.ids.tolist(), corpus.syntax.columns.tolist(), strict=True)
    ]


def get_case_id(parameter):
    """Return the pytest id of a parameter: a string itself, and nothing for file content."""
    return parameter if isinstance(parameter, str) else ""
