"""Records the manual's pictures from the real app: `python -m docs.images.record`."""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser.dashboard import Dashboard, launch, serving

HERE = Path(__file__).parent
SIZE = {"width": 1280, "height": 800}


def screenshot(tab, **area):
    tab.page.wait_for_timeout(200)
    return Image.open(io.BytesIO(tab.page.screenshot(**area))).convert("RGB")


def palette_of(*images):
    """One for all frames, so that only what moves is stored again."""
    strip = Image.new("RGB", (images[0].width, sum(image.height for image in images)))
    for place, image in enumerate(images):
        strip.paste(image, (0, place * image.height))
    return strip.quantize(255, Image.Quantize.MEDIANCUT)


def drag(tab, selector, start, end, moves):
    """From one share of an element's width and height to another, pausing after each move."""
    box, mouse = tab.page.locator(selector).bounding_box(), tab.page.mouse
    for move in range(moves + 1):
        across, down = (a + (b - a) * move / moves for a, b in zip(start, end, strict=True))
        mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
        if move == 0:
            mouse.down()
        yield
    mouse.up()


def frames(tab):
    """Each screenshot with its time on show. Steps are taken one by one, so none is dropped."""
    page = tab.page

    def play(steps):
        page.locator(".player input").press("Home")
        yield screenshot(tab), 600
        for _ in range(steps):
            page.keyboard.press("ArrowRight")
            yield screenshot(tab), 130
        page.keyboard.press("End")
        yield screenshot(tab), 600

    page.locator(".solid canvas").first.wait_for()
    yield from play(14)
    for _ in drag(tab, ".solid", (0.1, 0.92), (0.14, 0.92), 5):
        yield screenshot(tab), 110
    for _ in drag(tab, ".map .overlay", (0.3, 0.2), (0.88, 0.35), 12):
        yield screenshot(tab), 160
    tab.settle()
    yield from play(10)

    page.get_by_label("Learning rate").focus()
    for _ in range(10):
        page.keyboard.press("ArrowRight")
        yield screenshot(tab.settle()), 450
    yield screenshot(tab), 2000


def save_animation(tab):
    images, times = zip(*frames(tab.open("?solver.learning_rate=0.15")), strict=True)
    palette = palette_of(images[5], images[-1])
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(HERE / "fit.gif", append_images=rest, duration=times, loop=0)


def save_picture(tab, name, height):
    """The page without its sidebar."""
    tab.page.mouse.move(0, 0)
    tab.page.wait_for_timeout(1000)
    image = screenshot(tab, clip=tab.main.bounding_box() | {"y": 0, "height": height})
    image.save(HERE / f"{name}.png", optimize=True)


with sync_playwright() as playwright, serving() as (address, _):
    browser = launch(playwright)

    def new_tab():
        return Dashboard(browser, address, viewport=SIZE, reduced_motion="reduce")

    tab = new_tab().open("diagnose?sample=houses")
    tab.page.get_by_role("button", name="Use the logarithm of price").first.wait_for()
    save_picture(tab, "diagnose", 556)
    tab.press("Use the logarithm of price").go_to("Explain")
    tab.page.get_by_role("tab", name="Profiler").click()
    save_picture(tab.settle(), "profiler", 550)
    save_animation(new_tab())
