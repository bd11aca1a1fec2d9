"""Records the README's animation from the real app: `python -m docs.images.record`."""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser.dashboard import Dashboard, launch, serving

SIZE = {"width": 1280, "height": 800}


def frames(tab):
    """Each screenshot with its time on show. Steps are taken one by one, so none is dropped."""
    page, mouse = tab.page, tab.page.mouse

    def shot(milliseconds):
        page.wait_for_timeout(200)
        return Image.open(io.BytesIO(page.screenshot())).convert("RGB"), milliseconds

    page.locator(".solid canvas").first.wait_for()
    page.locator(".player input").press("Home")
    yield shot(700)
    for _ in range(22):
        page.keyboard.press("ArrowRight")
        yield shot(130)
    page.keyboard.press("End")

    scene = page.locator(".solid").bounding_box()
    x, y = scene["x"] + 60, scene["y"] + scene["height"] - 30
    mouse.move(x, y)
    mouse.down()
    for turn in range(1, 11):
        mouse.move(x + 6 * turn, y)
        yield shot(90)
    mouse.up()

    page.get_by_label("Learning rate").focus()
    for _ in range(10):
        page.keyboard.press("ArrowRight")
        tab.settle()
        yield shot(450)
    yield shot(2000)


with sync_playwright() as playwright, serving() as (address, _):
    tab = Dashboard(launch(playwright), address, viewport=SIZE, reduced_motion="reduce")
    images, times = zip(*frames(tab.open("?solver.learning_rate=0.15")), strict=True)
strip = Image.new("RGB", (SIZE["width"], 2 * SIZE["height"]))
strip.paste(images[5])
strip.paste(images[-1], (0, SIZE["height"]))
palette = strip.quantize(255, Image.Quantize.FASTOCTREE)
first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
first.save(Path(__file__).with_name("fit.gif"), append_images=rest, duration=times, loop=0)
