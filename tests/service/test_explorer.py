"""The explorer, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

import hanvec

from helpers.cli import run_server
from helpers.markers import skip_unless
from helpers.reviews import HTML_WORD, list_verdicts

pytestmark = skip_unless(shutil.which("chromium"), "Chromium")


@pytest.fixture
def page(open_page):
    return open_page()


def test_search_populates_every_panel_and_url_preserves_state(page, base_url):
    page.goto(base_url)
    page.get_by_role("searchbox").fill("湖泊")
    page.keyboard.press("Enter")
    expect(page.locator("#neighbours li")).to_have_count(30)
    expect(page.locator("#map text")).to_have_count(31)
    expect(page.locator("#synonyms .shared").first).to_contain_text("氵")
    expect(page.locator("#tree .phonetic").last).to_contain_text("白")
    page.locator("#tree .semantic a[href]").first.click()
    page.reload()
    expect(page.locator("h1")).to_have_text("氵")
    expect(page.locator("nav [aria-current=true]")).to_have_text("component")
    page.go_back()
    page.locator("#map a").first.click()
    expect(page.locator("h1")).not_to_have_text("湖泊")


def test_analogy_form_in_chinese_interface_shows_top_answer(page, base_url, sources_directory):
    page.goto(f"{base_url}/?q=教练")
    page.get_by_role("link", name="中文").click()
    page.locator("[name=a]").fill("医生")
    page.locator("[name=b]").fill("医院")
    page.get_by_role("button", name="求解").click()
    model = hanvec.load(sources_directory / "model")
    expected_word = model.analogy("医生", "医院", "教练")[0].word
    expect(page.locator("#analogy li a").first).to_have_text(expected_word)


def test_html_in_words_is_escaped_and_fits_narrow_viewport(page, base_url):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{base_url}/?q=医生")
    page.locator("#synonyms").get_by_role("link", name=HTML_WORD).click()
    expect(page.locator("#map .query")).to_have_text(HTML_WORD)
    expect(page.locator("[aria-busy]")).to_have_count(0)
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_unknown_query_shows_not_found_message(page, base_url):
    page.goto(f"{base_url}/?q=xyz")
    expect(page.locator("#neighbours")).to_contain_text("Not in this source")


def test_verdicts_persist_across_restart_and_apply_to_export(page, sources_directory, tmp_path):
    directory = shutil.copytree(sources_directory / "thesaurus", tmp_path / "thesaurus")
    with run_server(directory) as base_url:
        page.goto(f"{base_url}/?q=医生")
        page.get_by_role("button", name="Reject 医院").click()
        expect(page.locator("li.reject")).to_have_count(1)
        page.get_by_placeholder("A synonym that is missing").fill("大夫")
        page.keyboard.press("Enter")
        expect(page.locator("li.accept")).to_contain_text("大夫")
    with run_server(directory) as base_url:
        page.goto(f"{base_url}/?q=医生")
        expect(page.get_by_role("button", pressed=True)).to_have_count(2)
    hanvec.export(directory, tmp_path / "rules", words=["医生"], threshold=0, keep_signs=True)
    rule = (tmp_path / "rules").read_text("utf-8")
    assert rule.startswith("医生 => 医生, 大夫")
    assert "医院" not in rule


def test_synonym_row_shows_the_relation_and_the_statement(open_page):
    row = open_page("q=牛皮癣&thesaurus=aliases").locator("#synonyms li").first
    expect(row.locator(".relation")).to_have_text("alias")
    row.get_by_text("Stated in the text").click()
    expect(row.get_by_text("牛皮癣又称银屑病。").first).to_be_visible()


def test_double_click_accepts_and_a_later_click_restores_the_pair(open_page, sources_directory):
    page = open_page("q=医生")
    button = page.get_by_role("button", name="Accept 护士")
    score = page.locator("#synonyms li", has=button).locator(".score")
    computed_score = score.inner_text()
    button.dblclick(delay=100)
    expect(page.locator("li.accept:not(.pending)")).to_have_count(1)
    assert len(hanvec.load(sources_directory / "thesaurus").review) == 1
    page.reload()
    button.click()
    expect(page.locator("li:is(.accept, .pending)")).to_have_count(0)
    expect(score).to_have_text(computed_score)
    assert len(hanvec.load(sources_directory / "thesaurus").review) == 0


def test_every_added_and_rejected_word_is_listed(open_page, sources_directory):
    page = open_page("q=电脑", locale="zh-CN")
    synonym_input = page.get_by_placeholder("补充同义词")
    words = [
        "计算机",
        "微机",
        "C++",
        "1,4-丁二醇",
        "New York",
        *(f"机{index}" for index in range(7)),
    ]
    synonym_input.fill("计算机，微机、C++," + "；".join(words[3:]))
    synonym_input.press("Enter")
    expect(page.locator("li.accept")).to_have_count(len(words))
    expect(page.locator(".omission").first).to_contain_text("“C++”仅在指定 --analyzer")
    synonym_input.fill("電腦")
    synonym_input.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("词对需要两个不同的词")
    expect(synonym_input).to_be_focused()

    page.get_by_role("button", name="拒绝 微机").click()
    expect(page.locator("li.reject:not(.pending)")).to_have_count(1)
    page = open_page("q=微机")
    expect(page.locator("li.reject")).to_contain_text("电脑")
    assert len(list_verdicts(hanvec.load(sources_directory / "thesaurus").review)) == len(words)


def test_analogy_on_the_start_page_names_composed_and_unknown_words(open_page):
    page = open_page("")
    for name, word in zip("abc", ["医生", "医完", "教练"], strict=True):
        page.locator(f"[name={name}]").fill(word)
    page.keyboard.press("Enter")
    expect(page.locator("#analogy")).to_contain_text("医完 is too rare to have its own vector")
    page.locator("[name=b]").fill("xyz")
    page.keyboard.press("Enter")
    expect(page.locator("#analogy")).to_contain_text("Not in this source: xyz")
    expect(page.locator("[name=b]")).to_be_focused()


def test_typed_text_survives_a_change_of_language(open_page):
    page = open_page("q=医完")
    expect(page.locator("nav")).to_contain_text("too rare to have its own vector")
    page.get_by_role("searchbox").fill("未完")
    page.get_by_placeholder("A synonym that is missing").fill("大夫")
    page.get_by_role("link", name="中文").click()
    expect(page.get_by_placeholder("补充同义词")).to_have_value("大夫")
    expect(page.get_by_role("searchbox")).to_have_value("未完")


def test_characters_link_only_to_their_own_entries(open_page):
    page = open_page("q=医生")
    page.locator("#synonyms .shared").get_by_role("link", name="医").first.click()
    expect(page.locator("nav [aria-current=true]")).to_have_text("character")

    page = open_page("q=医龘\U0003134a")
    expect(page.locator("#tree").get_by_role("link", name="医", exact=True)).to_be_visible()
    expect(page.locator("#tree a:not([href])", has_text="龘").last).to_be_visible()
    expect(page.locator("#tree .code-point").first).to_have_text("U+3134A")


def test_failure_to_list_the_sources_is_reported_and_retried(page, base_url):
    page.route("**/api/sources*", lambda route: route.abort(), times=1)
    page.goto(base_url)
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.get_by_role("button", name="Retry").click()
    expect(page.locator("#analogy")).to_be_visible()
