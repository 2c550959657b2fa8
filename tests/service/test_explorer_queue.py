"""The explorer's review queue, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

import hanvec

from helpers.markers import skip_unless
from helpers.reviews import list_verdicts, write_file

pytestmark = skip_unless(shutil.which("chromium"), "Chromium")

QUEUE_STATE = "view=queue&threshold=1"
ROW_SELECTOR = ".queue li:not(.section)"


@pytest.fixture
def read_verdicts(sources_directory):
    return lambda name="thesaurus": list_verdicts(hanvec.load(sources_directory / name).review)


def get_words(page, index):
    row = page.locator(ROW_SELECTOR).nth(index)
    expect(row).to_be_visible()
    return row.locator(".word a").all_inner_texts()


def press_keys(page, *keys):
    expect(page.locator(ROW_SELECTOR).first).to_be_visible()
    for key in keys:
        page.keyboard.press(key)


def wait_until_saved(page):
    expect(page.locator("#save-status [role=status]")).to_have_text("All verdicts are saved")


def test_keyboard_gives_every_verdict_and_undoes_it(open_page, read_verdicts, api):
    page = open_page(QUEUE_STATE)
    pairs = [get_words(page, index) for index in range(6)]
    press_keys(page, "a", "r", "s", "ArrowRight", "ArrowLeft", "a", "u")
    wait_until_saved(page)
    assert read_verdicts() == sorted(
        " ".join([*words, verdict])
        for words, verdict in [
            (pairs[0], "accept"),
            (pairs[1], "reject"),
            (pairs[3], "one-way"),
            (pairs[4][::-1], "one-way"),
        ]
    )
    expect(page.locator(".queue [aria-current] .word a")).to_have_text(pairs[5])
    expect(page.locator(".queue li.reverse")).to_have_count(1)
    expect(page.locator(".progress")).to_contain_text("3 accepted · 1 rejected")

    total = api.get("queue", params={"threshold": 1}).json()["total"]
    press_keys(page, *["s"] * 50)
    expect(page.locator(ROW_SELECTOR)).to_have_count(min(total, 100))


def test_stale_page_is_told_and_does_not_erase_a_rejection(open_page, read_verdicts):
    first_page = open_page(QUEUE_STATE)
    words = get_words(first_page, 0)
    press_keys(first_page, "a")
    wait_until_saved(first_page)

    second_page = open_page(f"{QUEUE_STATE}&status=accept", locale="zh-CN", width=360)
    second_page.get_by_placeholder("审核人").fill("李")
    second_page.get_by_role("button", name=f"拒绝 {words[1]}").click()
    expect(second_page.locator("#save-status")).to_have_text("已全部保存")
    assert second_page.evaluate("document.documentElement.scrollWidth") == 360

    press_keys(first_page, "u")
    expect(first_page.get_by_role("alert")).to_contain_text("has changed: Rejected · 李")
    press_keys(first_page, "u")
    wait_until_saved(first_page)
    assert read_verdicts() == [f"{words[0]} {words[1]} reject"]

    press_keys(first_page, "a")
    expect(second_page.locator(".queue li.changed.accept")).to_have_count(1)


def test_failed_saves_are_visible_on_a_phone_and_survive_a_reload(open_page, read_verdicts):
    page = open_page(QUEUE_STATE, width=360)
    page.route("**/api/review", lambda route: route.abort())
    press_keys(page, *["a"] * 10, "u", "r")
    expect(page.get_by_role("alert")).to_contain_text("Not saved: 12.")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.locator(".queue li.pending")).to_have_count(10)
    page.unroute("**/api/review")
    wait_until_saved(page)
    assert sorted(line.split()[-1] for line in read_verdicts()) == ["accept"] * 9 + ["reject"]


def test_lost_response_is_not_a_conflict_with_itself(open_page, read_verdicts):
    page = open_page(QUEUE_STATE)
    words = get_words(page, 0)
    page.route("**/api/review", lambda route: (route.fetch(), route.abort()), times=1)
    press_keys(page, "a", "ArrowUp", "r")
    wait_until_saved(page)
    assert read_verdicts() == [f"{words[0]} {words[1]} reject"]


def test_bulk_verdict_covers_the_filtered_list_and_is_one_undo_step(open_page, read_verdicts, api):
    page = open_page(QUEUE_STATE)
    press_keys(page, "/")
    page.keyboard.insert_text("医")
    page.keyboard.press("Enter")
    total = api.get("queue", params={"threshold": 1, "term": "医"}).json()["total"]
    expect(page.locator(ROW_SELECTOR)).to_have_count(total)
    press_keys(page, "a")
    wait_until_saved(page)
    press_keys(page, "Shift+R")
    expect(page.get_by_role("dialog")).to_contain_text(f"Reject all {total - 1}")
    page.keyboard.press("Enter")
    expect(page.locator(".queue li.reject:not(.pending)")).to_have_count(total - 1)
    assert len(read_verdicts()) == total and all("医" in line for line in read_verdicts())
    press_keys(page, "u")
    expect(page.locator(".queue li:is(.reject, .pending)")).to_have_count(0)
    assert len(read_verdicts()) == 1


def test_pair_shows_its_evidence_takes_a_note_and_is_downloaded(open_page, sources_directory):
    page = open_page("view=queue&thesaurus=aliases&term=牛皮癣")
    row = page.locator(ROW_SELECTOR).first
    expect(row.locator(".relation")).to_have_text("alias")
    expect(row.locator("summary p").first).to_have_text("牛皮癣又称银屑病。")
    page.once("dialog", lambda dialog: dialog.accept("见指南，第2页"))
    press_keys(page, "n", "a")
    wait_until_saved(page)
    review = hanvec.load(sources_directory / "aliases").review
    assert review.get_record("牛皮癣", "银屑病").note == "见指南，第2页"
    with page.expect_download() as download:
        page.get_by_role("button", name="Accepted only").click()
    rules = download.value.path().read_text("utf-8")
    assert "牛皮癣 => 牛皮癣, 银屑病" in rules and "瘀血" not in rules


def test_discovered_term_is_rejected_from_its_queue(open_page, read_verdicts):
    page = open_page("view=queue&thesaurus=terms")
    page.get_by_role("link", name="Discovered terms").click()
    page.get_by_role("button", name="Reject 伊曲康唑").click()
    expect(page.locator(".progress")).to_contain_text("1 rejected")
    assert read_verdicts("terms") == ["伊曲康唑 reject"]


def test_malformed_review_file_is_reported_in_chinese(open_page, sources_directory, read_verdicts):
    page = open_page(QUEUE_STATE, locale="zh-CN")
    words = get_words(page, 0)
    path = write_file(sources_directory / "thesaurus/review.tsv", "# 备注\n买 卖 rejct\n")
    press_keys(page, "a")
    expect(page.get_by_role("alert")).to_contain_text("1 项未保存。 审核文件有误（第 2 行）")
    write_file(path, "买 卖 reject\n")
    expect(page.locator("#save-status")).to_have_text("已全部保存")
    assert read_verdicts() == sorted(["买 卖 reject", f"{words[0]} {words[1]} accept"])
