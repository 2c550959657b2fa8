"""Removal of HTML tags, entities and URLs from raw text.

No pattern matches a newline. Matching takes linear time because a tag cannot contain "<", so an
attempt that fails ends before the next one starts.
"""

import html
import re
from html.entities import html5

# HTML elements, and the MediaWiki ones that remain in text extracted from Wikipedia.
HTML_ELEMENT_NAMES = frozenset(
    """
    a abbr address article aside audio b big blockquote body br button caption center cite code col
    colgroup dd del details div dl dt em embed figcaption figure font footer form h1 h2 h3 h4 h5 h6
    head header hr html i iframe img includeonly input ins kbd label li link main mark meta nav
    nobr noinclude noscript nowiki o:p ol onlyinclude option p pre q ref rp rt ruby s samp script
    section select small source span strike strong style sub summary sup table tbody td textarea
    tfoot th thead title tr tt u ul video wbr
    """.split()  # noqa: SIM905
)
_SPACE = r"[ \t\xa0]"
# An attribute needs a value, unless it is a known boolean one: "a<b and c>d" is not a tag.
_ATTRIBUTE = rf"""
    [A-Za-z_][\w:.-]*+ {_SPACE}*+ = {_SPACE}*+
        (?: "[^"<\r\n]*+" | '[^'<\r\n]*+' | [^ \t<>\r\n]*+ )
    | (?: allowfullscreen | async | autoplay | checked | controls | defer | disabled | hidden
        | loop | muted | nowrap | readonly | required | selected ) \b
"""
_TAG = re.compile(
    rf"""
    < (?: !-- [^<>\r\n]*+ (?<=--)
        | !(?i:doctype) [^<>\r\n]*+
        | (?P<closing>/)? (?P<name>[A-Za-z][\w:-]*+)
          (?P<attributes>(?: {_SPACE}*+ (?:{_ATTRIBUTE}) )*+) {_SPACE}*+ (?P<self_closing>/)?
    ) >
    """,
    re.ASCII | re.VERBOSE,
)
# The semicolon is required, because html.unescape would also decode "&copy" and "&notes".
_ENTITY = re.compile(
    r"&(?:amp;|#38;)*(?P<name>[A-Za-z][A-Za-z0-9]{1,31};|#[0-9]{1,7};|#[xX][0-9A-Fa-f]{1,6};)"
)
# Only ASCII follows the prefix, because Chinese text has no space after a URL. The last character
# is not sentence punctuation.
_URL = re.compile(
    r"""
    (?: (?:https?|ftp)[:：]// | (?<![a-z])www\.(?=[\w-]++\.\w) )
    (?: [.,;:!?]*+ (?: [\w/\#$%&*+=@~|-] | \([\w%-]++\) ) )*+
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def _replace_tag(match: re.Match[str]) -> str:
    """Return a space if `match` is markup, or the matched text if it only has a tag's syntax."""
    name = match["name"]
    if name is None or match["closing"] or match["self_closing"] or '"' in match["attributes"]:
        return " "
    if name.lower() not in HTML_ELEMENT_NAMES:
        return match[0]
    if name[0].isupper() and name.lower() != "br" and not match["attributes"]:
        previous_character = match.string[max(match.start() - 1, 0) : match.start()]
        is_type_argument = previous_character.isascii() and previous_character.isalpha()
        # List<B> is a generic type and <Summary> is a title, but <P> is a tag.
        if is_type_argument or not name.isupper():
            return match[0]
    return " "


def _decode_entity(match: re.Match[str]) -> str:
    """Return the character of the entity in `match`, or a space if that is whitespace."""
    name = match["name"]
    if name[0] != "#" and name not in html5:
        return f"&{name}"
    character = html.unescape(f"&{name}")
    return " " if character.isspace() else character


def _may_contain_url(text: str) -> bool:
    """Return whether `text` has a URL prefix. This is many times faster than `_URL.search`."""
    return "//" in text or "ww." in text or "WW." in text


def remove_markup(text: str) -> str:
    """Return `text` with its entities decoded and a space for each HTML tag and URL.

    The number of lines is unchanged. The content of elements is kept.
    """
    # Tags are removed before decoding too, because an attribute value may contain &quot; or &lt;.
    if "<" in text:
        text = _TAG.sub(_replace_tag, text)
    if "&" in text:
        text, entity_count = _ENTITY.subn(_decode_entity, text)
        if entity_count and "<" in text:
            text = _TAG.sub(_replace_tag, text)
    if _may_contain_url(text):
        text = "\n".join(
            [_URL.sub(" ", line) if _may_contain_url(line) else line for line in text.split("\n")]
        )
    return text
