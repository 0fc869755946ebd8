"""Plays on the server's page in Chromium, as a person would."""

from support.browser import DESKTOP

# How far anything sticks out of the window, and whether the question is inside it.
_FIT = """() => {
  const { scrollWidth, scrollHeight } = document.documentElement;
  const box = document.getElementById("turn").getBoundingClientRect();
  return scrollWidth <= innerWidth && scrollHeight <= innerHeight && box.bottom <= innerHeight + 1;
}"""


def open_page(chromium, address, errors, size=DESKTOP):
    """Console errors, and requests to anywhere else, are added to `errors`."""
    page = chromium.new_page(viewport={"width": size[0], "height": size[1]}, reduced_motion="reduce")
    page.set_default_timeout(60_000)
    home = "/".join(address.split("/")[:3])
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: request.url.startswith(home) or errors.append(request.url))
    page.goto(address)
    return page


class Seat:
    def __init__(self, page):
        self.page = page
        page.wait_for_selector("#question:not(:empty)")

    def click(self, selector, **options):
        self.page.locator(selector).first.click(**options)
        self.settle()

    def settle(self):
        self.page.wait_for_selector("#turn:not([aria-busy=true])", state="attached")

    def choose(self, *actions):
        for action in actions:
            self.click(f'#options [data-key="{action}"]')

    def confirm(self):
        self.click("[data-key=confirm]")

    def text(self, selector):
        return self.page.locator(selector).text_content()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def wait_for(self, selector, words):
        self.page.locator(selector, has_text=words).first.wait_for(state="attached")

    def fits(self):
        return self.page.evaluate(_FIT)
