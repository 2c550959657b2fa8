"""Accepted pairs with the kinds of term that search engines handle differently."""

ACCEPTED_PAIRS = [
    ("医生", "大夫"),
    ("乙肝", "乙型肝炎"),
    ("肝炎", "肝脏炎症"),
    ("大學", "高校"),
    ("GDP", "国内生产总值"),
    ("Nike", "耐克"),
    ("Nestlé", "雀巢"),
    ("IT", "信息技术"),
    ("A股", "人民币普通股"),
    ("A4", "复印纸"),
    ("维生素A", "视黄醇"),
    ("Bank of China", "中国银行"),
    ("β受体", "肾上腺素受体"),
    ("Москва", "莫斯科"),
    ("SK-II", "神仙水"),
    ("Wi-Fi", "无线网络"),
    ("C++", "面向对象语言"),
    ("max_len", "最大长度"),
    ("马克·吐温", "克莱门斯"),
    ("1,4-丁二醇", "BDO"),
    ("二〇〇八年", "奥运年"),
    ("乾隆", "清高宗"),
    ("随着", "伴随"),
    ("𠮷野家", "牛肉饭店"),
    ("すし", "寿司"),
    ("#话题", "标签"),
    ("a=>b", "箭头函数"),
]


def write_review(path, pairs=ACCEPTED_PAIRS):
    """Write a review file that accepts `pairs`, and return `path`."""
    # The leading apostrophe keeps a term that starts with # from being read as a comment.
    lines = [f"{first}\t{second}\taccept\n" for first, second in pairs]
    path.write_text("".join(f"'{line}" if line[0] == "#" else line for line in lines), "utf-8")
    return path
