"""Takes the table's picture. In a checkout, run: PYTHONPATH=tests python docs/images/screenshot.py"""

import shutil
from io import BytesIO
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

import shogun_rules as sr
from shogun_rules.lab.bots import decide, make_bot
from support.browser import QUIET
from support.seats import Seat, open_page
from support.server import Server, planted

game, bot, rng = sr.load("senji").new_game(4, seed=2), make_bot("greedy"), Random(2)
while (game.round, game.phase) != (2, "winter"):
    game.apply(game.to_act[0], decide(bot, game, game.to_act[0], rng))
you, other = game.players[:2]

with TemporaryDirectory() as data, sync_playwright() as playwright:
    keys = planted(Path(data), game).seats
    with Server(data) as server:
        server.post(keys[you], "talk", text="Shall we keep the peace this year?", to=other)
        server.post(keys[other], "talk", text="Send me a hostage, and I will think about it.", to=you)
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        seat = Seat(open_page(chromium, f"{server.url}seats/{keys[you]}", [], (1360, 900)))
        seat.choose(f"make_offer {other} secretly")
        seat.click(".own .card.open")
        seat.click('#tabs [data-tab="talk"]')
        seat.page.mouse.move(0, 0)
        picture = Image.open(BytesIO(seat.page.screenshot())).convert("RGB")
picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE).save(
    Path(__file__).with_name("table.png"), optimize=True
)
