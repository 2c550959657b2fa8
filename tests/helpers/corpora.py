"""Synthetic corpora whose expected results are known."""

import random

TOPICS = {
    "medicine": "医生 护士 医院 疾病 癌症 治疗 患者 疼痛 手术 药品".split(),
    "water": "河流 湖泊 海洋 江水 波浪 游泳 港口 渔船 洪水 池塘".split(),
    "money": "银行 贷款 货币 经济 投资 财政 价格 贸易 市场 账户".split(),
    "sport": "足球 篮球 比赛 球队 教练 冠军 裁判 跑步 训练 奖牌".split(),
}
FAST_TRAINING_OPTIONS = {"dim": 24, "epochs": 8, "sample": 0, "threads": 1}


def generate_topic_sentences(topics=TOPICS, sentence_count=1200, seed=0):
    """Return `sentence_count` lists of 4 to 10 words, each drawn from one random topic of `topics`.

    Words co-occur only within a topic, so a word's nearest neighbours should share its topic.
    """
    rng = random.Random(seed)
    word_lists = list(topics.values())
    return [
        rng.choices(rng.choice(word_lists), k=rng.randint(4, 10)) for _ in range(sentence_count)
    ]


def get_topic(word, topics=TOPICS):
    """Return the key of `topics` whose word list contains `word`."""
    return next(topic for topic, words in topics.items() if word in words)


def generate_random_trees(sentence_count=500):
    """Return `sentence_count` sentences of 1 to 9 random (word, tag, head, relation) tuples.

    As in CoNLL-U, `head` is a 1-based word index, or 0 for the root. It is never the word's own
    index, but the heads may form cycles.
    """
    rng = random.Random(3)
    words = [word for topic_words in TOPICS.values() for word in topic_words]
    tags = ["NN", "NN", "VV", "VA", "AD"]
    relations = ["nsubj", "dobj", "compound:nn", "dep", "punct", "nummod", "nummod:gov"]
    return [
        [
            (
                rng.choice(words),
                rng.choice(tags),
                rng.choice([head for head in range(word_count + 1) if head != word_index]),
                rng.choice(relations),
            )
            for word_index in range(1, word_count + 1)
        ]
        for word_count in rng.choices(range(1, 10), k=sentence_count)
    ]


def format_conllu(trees):
    """Return `trees`, which have the form that `generate_random_trees` returns, as CoNLL-U."""
    lines = []
    for tree in trees:
        for word_index, (word, tag, head, relation) in enumerate(tree, 1):
            lines.append(f"{word_index}\t{word}\t_\t_\t{tag}\t_\t{head}\t{relation}\t_\t_\n")
        lines.append("\n")
    return "".join(lines)
