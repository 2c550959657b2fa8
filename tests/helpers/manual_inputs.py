"""Small generated files with the names that the manual's commands read."""

import random

import hanvec

from helpers.alias_text import ALIASES, generate_alias_sentences
from helpers.corpora import TOPICS, generate_topic_sentences
from helpers.retrieval import write_beir
from helpers.sample_text import format_workbook
from helpers.term_text import generate_term_lines
from helpers.vector_files import TEXT_WITH_HEADER

# The words of the manual's queries, and enough of the published gold sets to give them a score.
_QUERY_TOPICS = {
    "doctors": "医生 大夫 医师 照片 人口 心梗 心肌梗死".split(),
    "capitals": "法国 巴黎 日本 东京 中国 北京 英国 伦敦".split(),
    "shopping": "耐克 跑步 鞋 跑鞋 宾馆 酒店".split(),
}
_TEXT_BY_FILENAME = {
    "antonyms.txt": "买——卖\n",
    "block-list.txt": "银行 贷款\n",
    "done.tsv": "word1\tword2\tverdict\n医生\t大夫\taccept\n",
    "glossary.dat": "医生 N human|人\n足球 N sport|体育\n篮球 N sport|体育\n",
    "WHOLE.DAT": "0 entity|实体 0\n1 human|人 0\n2 sport|体育 0\n",
    "mine.txt": "牛皮癣 银屑病\n医生 护士 sibling\n",
    "my-pairs.csv": "医生,护士,9\n医生,医院,6\n河流,湖泊,8\n医生,银行,1\n",
    "old-synonyms.txt": "宾馆, 酒店, 旅店\n",
    "tencent.txt": TEXT_WITH_HEADER,
}


def _generate_documents():
    sentences = generate_alias_sentences()[:400] + generate_topic_sentences(_QUERY_TOPICS, 60)
    return ["，".join(words) for words in sentences]


def _generate_judged_queries(documents):
    """Return pairs of a query and its relevant document's index. The query has the other alias."""
    rng = random.Random(0)
    return [
        (document.replace(term, alias)[:14], index)
        for term, alias in ALIASES
        for index, document in rng.sample(
            [item for item in enumerate(documents) if term in item[1][:14]], 6
        )
    ]


def write_manual_inputs(directory):
    """Write the manual's input files in `directory`, and a stored model and thesaurus of them."""
    documents = _generate_documents()
    text = "\n".join(documents) + "\n"
    term_text = "\n".join(generate_term_lines(line_count=150)) + "\n"
    corpora = {
        **dict.fromkeys(["documents.txt", "news.txt", "news/1.txt", "text/1.txt"], text),
        **dict.fromkeys(["notes.txt", "more.txt", "more-text/1.txt"], term_text),
    }
    for filename, content in (_TEXT_BY_FILENAME | corpora | {"terms.txt": "伊曲康唑\n"}).items():
        (directory / filename).parent.mkdir(exist_ok=True)
        (directory / filename).write_text(content, "utf-8")
    rows = [["问题", "回答"], *zip(documents[:20], TOPICS["medicine"] * 2, strict=True)]
    (directory / "faq.xlsx").write_bytes(format_workbook({"faq": rows}))
    write_beir(directory / "judged", documents, _generate_judged_queries(documents))

    model = hanvec.train(directory / "news.txt", directory / "model")
    thesaurus = hanvec.thesaurus(directory / "news.txt", directory / "thesaurus", vectors=model)
    thesaurus.save(directory / "january")
