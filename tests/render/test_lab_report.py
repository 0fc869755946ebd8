import csv
import io
from base64 import b64decode
from xml.etree import ElementTree

import pytest

import shogun_rules as sr
from shogun_rules.cli.experiment_tables import print_summary
from shogun_rules.lab import Estimate, compare, simulate
from shogun_rules.render.lab.csv import figures_csv, games_csv
from shogun_rules.render.lab.numbers import cells
from shogun_rules.render.lab.plots import plots
from shogun_rules.render.lab.report import report_page
from shogun_rules.render.lab.summary import summarise
from shogun_rules.render.lab.verdicts import summarise_comparison
from support.browser import DESKTOP, PHONE
from support.lab_games import RACE, First, game

MARKUP = "<img src=x onerror=alert(1)></script><b>"


@pytest.fixture(scope="module")
def comparison():
    return compare(sr.load("senji"), sr.load("senji", ["tea_ceremony"]), games=24, track="governor")


@pytest.fixture(scope="module")
def report_file(comparison, tmp_path_factory):
    path = tmp_path_factory.mktemp("lab") / "report.html"
    path.write_text(report_page(comparison, summarise_comparison(comparison), []), encoding="utf-8")
    return path


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_the_report_stands_alone_and_fits_the_screen(open_page, report_file, size):
    visit = open_page(report_file, size)
    page = visit.page
    assert "really changes" in page.inner_text("#findings")
    assert page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth > 0)") == [True] * 5
    assert page.locator("tbody tr:visible").count() < 50
    page.click("#details summary")
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
    assert (visit.errors, visit.requests) == ([], [])


def test_the_details_can_be_searched(open_page, report_file):
    visit = open_page(report_file)
    page, rows = visit.page, visit.page.locator("#details tbody tr:visible")
    page.click("#details summary")
    assert rows.count() > 300
    page.fill("#find", "GIVE_ORDER chosen")
    found = rows.locator("th").all_inner_texts()
    assert "spring.give_order recruit chosen in a game" in found
    assert all("give_order" in label and "chosen" in label for label in found)
    page.check("#only-real")
    assert set(rows.locator(".verdict").all_inner_texts()) == {"real"}
    assert 0 < rows.count() < len(found)
    assert page.inner_text("#shown").startswith(f"{rows.count()} of ")
    assert (visit.errors, visit.requests) == ([], [])


def test_markup_stays_text(open_page, tmp_path):
    rules = game(tmp_path, RACE.replace("The race", MARKUP))
    report = simulate(rules, games=4, bots=[First(MARKUP), First("$x^$ & 侍\x1b")])
    path = tmp_path / "report.html"
    path.write_text(report_page(report, summarise(report), [MARKUP]), encoding="utf-8")
    visit = open_page(path)
    assert visit.page.inner_text("h1") == visit.page.title() == MARKUP
    assert f"win rate of the bot {MARKUP}" in visit.page.inner_text("main")
    assert visit.page.locator("b, img[src=x]").count() == 0
    assert (visit.errors, visit.requests) == ([], [])
    by_bot = ElementTree.fromstring(b64decode(plots({"": report})[1].address.partition(",")[2]))
    assert "$x^$ & 侍\\x1b" in by_bot.itertext()


def test_markup_and_escapes_stay_text_in_the_terminal(tmp_path, capsys):
    report = simulate(game(tmp_path, RACE), games=2, bots=[First("[/bold]:bell:\x1b[2J"), "random"])
    print_summary(summarise(report), [], everything=True)
    printed = capsys.readouterr().out
    assert "score of the bot [/bold]:bell:\\x1b[2J" in printed
    assert "\x1b[2J" not in printed


@pytest.mark.parametrize(
    "name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "a\n=1", "a;=1", 'a;"=1']
)
def test_no_csv_cell_is_a_formula(name):
    report = simulate(sr.load("kuhn_poker"), games=4, bots=[First(name), "random"], rows=True)
    for text in (figures_csv(report), games_csv(report)):
        header, *rows = csv.reader(io.StringIO(text))
        names = {row[header.index("subject" if "subject" in header else "bot")] for row in rows}
        assert not any(
            part.lstrip(' "\t\r').startswith(tuple("=+-@")) for n in names for part in n.split(";")
        )
        assert len(text.splitlines()) == 1 + len(rows)
    assert any(int(row[header.index("score")]) < 0 for row in rows)


def test_the_same_run_gives_the_same_page(tmp_path):
    report = simulate(game(tmp_path, RACE), games=3)
    assert report_page(report, summarise(report), []) == report_page(report, summarise(report), [])


@pytest.mark.parametrize(
    ("measure", "estimate", "shown"),
    [
        ("outcome", Estimate(0.25, 0.1951, 0.3149, 200), ("25.0%", "19.5% to 31.5%")),
        ("length", Estimate(5.4833, 5.281, 5.699, 60), ("5.48", "5.28 to 5.70")),
        ("length", Estimate(1736.58, 1500.2, 1990.7, 12), ("1,737", "1,500 to 1,991")),
        ("score", Estimate(-0.01, -1.2, 1.18, 12), ("0.0", "-1.2 to 1.2")),
        ("score", Estimate(3, None, None, 1), ("3.0", "")),
    ],
)
def test_a_figure_has_the_digits_that_its_interval_supports(measure, estimate, shown):
    assert cells(measure, estimate) == (shown,)
