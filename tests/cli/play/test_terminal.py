"""`play` on a real terminal: signals, the clock and the screen."""

import signal

import pytest

import shogun_rules as sr
from support.duel import DUEL, HAGGLE
from support.terminal import Terminal

CLEARED = "\x1b[3J"
# Another thread gets the signal. Like one that comes just as the prompt is shown, it does not end the wait.
UNWOKEN = """\
import signal, threading
threading.Thread(target=threading.Event().wait, daemon=True).start()
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGHUP])
"""


@pytest.mark.parametrize("prelude", ["", UNWOKEN], ids=["woken", "unwoken"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_ctrl_c_or_a_closed_terminal_saves_the_game(tmp_path, number, prelude):
    (tmp_path / "duel.rules").write_text(DUEL)
    with Terminal(tmp_path, "duel.rules", prelude=prelude) as terminal:
        terminal.until("p1> ")
        terminal.type("2\n")
        terminal.until("How many blows?")
        if prelude:
            terminal.until("p1> ")
        terminal.process.send_signal(number)
        terminal.until("--resume duel.save.json")
        assert terminal.process.wait(60) == 130
    assert sorted(path.name for path in tmp_path.iterdir()) == ["duel.rules", "duel.save.json"]
    assert sr.loads((tmp_path / "duel.save.json").read_text()).view("p1")["state"]["held"]["p1"] == "halberd"


def test_the_clock_ends_the_talks_and_a_half_typed_line_answers_nothing(tmp_path):
    (tmp_path / "haggle.rules").write_text(HAGGLE.replace("limit = 600", "limit = 1"))
    with Terminal(tmp_path, "haggle.rules") as terminal:
        terminal.until("left)> ")
        terminal.type("1")
        terminal.until("Time is up.")
        terminal.type("\n")
        assert "Any last word?" in terminal.until("p1> ")
        terminal.type("quit\n")
        terminal.until("Saved to")
    game = sr.loads((tmp_path / "haggle.save.json").read_text())
    assert game.prompt("p1").text == "Any last word?"


def test_the_screen_is_wiped_between_people(tmp_path):
    (tmp_path / "duel.rules").write_text(DUEL)
    with Terminal(tmp_path, "duel.rules", "--as", "all") as terminal:
        assert "amulet" not in terminal.until("when ready. ")
        terminal.type("\n")
        first = terminal.until("p1> ")
        terminal.type("1\n")
        between = terminal.until("when ready. ")
        terminal.type("\n")
        second = terminal.until("p2> ")
    assert ("amulet" in first, "talisman" in first) == (True, False)
    assert "It is p2's turn." in between.partition(CLEARED)[2]
    assert ("amulet" in second, "talisman" in between, "talisman" in second) == (False, False, True)
