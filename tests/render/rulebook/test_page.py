"""The rulebook in a browser."""

import re

import pytest

import shogun_rules as sr
from shogun_rules.render.rulebook import rulebook
from shogun_rules.render.rulebook.html import as_html
from support.browser import DESKTOP, PHONE
from support.orchard import ORCHARD, orchard

VARIANTS = {
    "senji": ["short_game", "designer_errata", "tea_ceremony"],
    "edo": ["short_game", "temples", "tax_collector"],
}
MARKUP = "<img src=x onerror=alert(1)><b id=planted>bold</b></script> &amp;"


def written(rules, path):
    path.write_text(as_html(rulebook(rules), rules), encoding="utf-8")
    return path


@pytest.fixture(scope="module", params=VARIANTS)
def shipped_page(request, tmp_path_factory):
    rules = sr.load(request.param, VARIANTS[request.param])
    return written(rules, tmp_path_factory.mktemp("rulebook") / "rules.html")


def pages(page, paper):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper)))


def pages_of_the_aid(page, paper):
    page.evaluate("window.print = () => {}")
    page.get_by_role("button", name="Print the player aid").click()
    return pages(page, paper)


def test_links_and_controls_work_with_no_error_and_no_request(shipped_page, open_page):
    visit = open_page(shipped_page)
    page = visit.page
    ids = page.eval_on_selector_all("[id]:not(svg *)", "all => all.map(e => e.id)")
    targets = page.eval_on_selector_all("a[href]", "all => all.map(a => a.getAttribute('href'))")
    assert len(set(ids)) == len(ids)
    assert len(targets) > 40
    assert set(targets) <= {f"#{name}" for name in ids}

    page.locator("nav").get_by_role("link", name="Numbers").click()
    assert 0 <= page.locator("#numbers").bounding_box()["y"] < 50

    fold = page.locator("#round-details details.wording").first
    assert not fold.locator("pre").is_visible()
    fold.locator("summary").click()
    assert fold.locator("pre").inner_text().startswith("phase ")
    page.get_by_label("Show exact wording").check()
    assert page.locator("details.wording:not([open])").count() == 0
    page.get_by_label("Show exact wording").uncheck()
    assert page.locator("details.wording[open]").count() == 0

    first = page.locator("#map figure").first
    assert not first.is_visible()
    page.locator("#map button").first.click()
    assert first.locator("svg").first.is_visible()
    assert page.locator("#map figure:visible").count() == 1
    assert (visit.errors, visit.requests) == ([], [])


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_nothing_runs_off_the_side(shipped_page, open_page, size):
    page = open_page(shipped_page, size).page
    page.get_by_label("Show exact wording").check()
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_the_player_aid_prints_on_one_page(shipped_page, open_page):
    page = open_page(shipped_page).page
    assert [pages_of_the_aid(page, paper) for paper in ("A4", "Letter")] == [1, 1]


def test_what_differs_prints_on_the_first_page(shipped_page, tmp_path, open_page):
    hooks = "".join(
        f'after plant as gift_{n} "{"A long gift. " * (n % 12)}"\n  coins[p1] += 1\n' for n in range(60)
    )
    for path in (shipped_page, written(orchard(tmp_path, hooks), tmp_path / "many.html")):
        page = open_page(path).page
        page.add_style_tag(content="main > :not(#house-rules) { display: none }")
        assert pages(page, "Letter") == 1


def test_after_the_aid_is_printed_the_whole_book_prints_again(tmp_path, open_page):
    page = open_page(written(orchard(tmp_path), tmp_path / "rules.html")).page
    assert pages_of_the_aid(page, "A4") == 1
    assert pages(page, "A4") > 1


def test_the_aid_of_a_huge_game_is_one_page_and_says_that_it_is_cut(tmp_path, open_page):
    sentence = "Each of the Many Players now does something that takes a while to explain. " * 3
    phases = "".join(f'phase step_{n} after market "{n}: {sentence}"\n  coins[p1] += 1\n' for n in range(60))
    page = open_page(written(orchard(tmp_path, game=ORCHARD + phases), tmp_path / "huge.html")).page
    assert pages_of_the_aid(page, "Letter") == 1
    assert "Some rules have no room here" in page.locator("#player-aid footer").inner_text()


def test_a_house_rule_is_highlighted_beside_what_it_replaced(tmp_path, open_page):
    rules = orchard(tmp_path, "set goal = 4\nset pear.price = 5\nremove option market.wait")
    page = open_page(written(rules, tmp_path / "rules.html")).page

    def style(selector, name):
        return page.locator(selector).first.evaluate("(e, name) => getComputedStyle(e)[name]", name)

    sentence = page.locator("#rule-check_goal")
    assert "someone has 4 (was 10) coins. Changed by house1" in sentence.inner_text()
    assert style("#rule-check_goal", "backgroundColor") != style("#rule-pay_out", "backgroundColor")
    assert "5 was 3" in page.locator("[id='row-fruit.pear']").inner_text()
    assert style("[id='rule-market.wait'] .words", "textDecorationLine") == "line-through"
    assert "picks 2* pieces" in page.locator("#rule-harvest").inner_text()
    aid = page.locator("#player-aid").inner_text()
    assert "someone has 4 coins" in aid
    assert "10" not in aid


def test_markup_shows_as_text(tmp_path, open_page):
    game = re.sub(r'"([^"\n]*)"', lambda text: f'"{text[1]} {MARKUP}"', ORCHARD)
    variant = f'after plant\n  announce hello "{MARKUP}"\nreplace const goal = 3 "{MARKUP}"'
    visit = open_page(written(orchard(tmp_path, variant, game=game), tmp_path / "rules.html"))
    page = visit.page
    page.get_by_label("Show exact wording").check()
    assert page.locator("#planted, img").count() == 0
    for place in ("h1", "#rule-pay_out", "#rule-after-plant .steps", "#const-goal", "#player-aid .columns"):
        assert MARKUP in page.locator(place).inner_text()
    assert (visit.errors, visit.requests) == ([], [])
