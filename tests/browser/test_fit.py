"""The Fit page. What is drawn is read back from the charts, and checked against a plain loop."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

RNG = np.random.default_rng(11)
FEATURES = np.column_stack([RNG.uniform(0, 50, 60), RNG.uniform(0, 8, 60)]).round(2)
FEATURES[:, 1] += (FEATURES[:, 0] / 10).round(2)
TARGET = (10 + FEATURES @ [0.4, -7] + RNG.normal(0, 3, 60)).round(2)
CSV = "hours,breaks,output\n" + "".join(
    f"{a:.2f},{b:.2f},{y:.2f}\n" for (a, b), y in zip(FEATURES, TARGET, strict=True)
)
SCENE = "document.querySelector('.solid .js-plotly-plot')"


def descend(rate, steps):
    """The MSE at each step, and the final plane as a function."""
    mean, spread = FEATURES.mean(axis=0), FEATURES.std(axis=0)
    X, y = (FEATURES - mean) / spread, TARGET - TARGET.mean()
    thetas = [np.zeros(2)]
    for _ in range(steps):
        thetas.append(thetas[-1] - rate * X.T @ (X @ thetas[-1] - y) / len(y))
    losses = np.array([np.mean((X @ theta - y) ** 2) for theta in thetas])
    return losses, lambda rows: TARGET.mean() + (rows - mean) / spread @ thetas[-1]


def drawn_losses(page):
    """The steps and losses of the curve, from its pixels and its axes."""
    path, size, (across, up) = page.evaluate(
        """() => {
            const overlay = document.querySelector(".loss .overlay");
            const {xaxis, yaxis} = document.querySelector(".loss .js-plotly-plot")._fullLayout;
            const path = overlay.querySelector(".curve").getAttribute("d");
            const axes = [xaxis, yaxis].map(({range, type}) => ({range, type}));
            return [path, [xaxis._length, yaxis._length], axes];
        }"""
    )
    x, y = (np.array(re.findall(r"([-\d.]+),([-\d.]+)", path), dtype=float) / size).T
    heights = np.interp(1 - y, [0, 1], up["range"])
    steps = np.interp(x, [0, 1], across["range"]).round().astype(int)
    return steps, 10**heights if up["type"] == "log" else heights


def assert_drawn(page, rate, last_step):
    expect(page.locator(".count")).to_contain_text(f"Step {last_step:,} of")
    losses, plane = descend(rate, last_step)
    steps, drawn = drawn_losses(page)
    assert steps[[0, 1, -1]].tolist() == [0, 1, last_step]
    assert drawn == pytest.approx(losses[steps], rel=5e-3)
    vertices = page.evaluate(
        f"""() => {{
            const {{traces, dataScale}} = {SCENE}._fullLayout.scene._scene;
            const {{mesh}} = Object.values(traces).find(trace => trace.mesh);
            return mesh.positions.map(vertex => vertex.map((at, axis) => at / dataScale[axis]));
        }}"""
    )
    floor, heights = np.hsplit(np.array(vertices), [2])
    assert np.ptp(floor, axis=0) == pytest.approx(np.ptp(FEATURES, axis=0))
    assert heights.ravel() == pytest.approx(plane(floor))


def camera(page):
    eye = page.evaluate(f"{SCENE}._fullLayout.scene._scene.getCamera().eye")
    return [eye[axis] for axis in "xyz"]


def type_in(tab, label, value):
    tab.page.get_by_label(label).fill(str(value))
    tab.page.keyboard.press("Enter")
    tab.settle()


def press_at(page, locator, share):
    box = locator.bounding_box()
    x, y = box["x"] + share * box["width"], box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    return x, y


@pytest.fixture
def tab(dashboard):
    """On an uploaded table, with nothing playing."""
    dashboard.page.emulate_media(reduced_motion="reduce")
    dashboard.open().upload("work.csv", CSV)
    expect(dashboard.page.locator(".equation")).to_contain_text("hours")
    return dashboard


def test_it_opens_playing_with_all_in_sight(dashboard):
    page = dashboard.page
    page.goto(dashboard.address)
    expect(page.get_by_role("button", name="Pause", exact=True)).to_be_in_viewport(ratio=1)
    for part in (page.get_by_label("Learning rate"), page.locator(".loss"), page.locator(".solid")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.locator(".count")).to_have_text(re.compile(r"Step (\d+) of \1$"))
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()


def test_the_curve_and_the_plane_are_those_of_the_typed_settings(tab):
    type_in(tab, "Exact rate", 0.037)
    type_in(tab, "Exact number of steps", 45)
    assert_drawn(tab.page, 0.037, 45)
    tab.page.get_by_role("button", name="Log", exact=True).click()
    tab.page.get_by_label("Step back").click()
    assert_drawn(tab.page, 0.037, 44)

    tab.go_to("Data").go_to("Fit")
    assert_drawn(tab.page, 0.037, 45)


def test_a_drag_redraws_before_the_release_and_the_release_commits(tab):
    page = tab.page
    press_at(page, page.get_by_label("Learning rate"), 0.2)
    rate = float(page.get_by_label("Exact rate").input_value())
    assert rate < 0.005
    assert_drawn(page, rate, 1000)
    expect(page.get_by_test_id("stAlert")).to_have_count(0)  # the server has not heard of it
    page.mouse.up()
    expect(page.get_by_test_id("stAlert")).to_contain_text(f"{rate:g} is so small that it crawls")

    press_at(page, page.get_by_label("Iterations"), 0.99)
    assert_drawn(page, rate, 5000)
    expect(page.get_by_test_id("stAlert")).to_contain_text("after 1,000 steps")
    page.mouse.up()
    expect(page.get_by_test_id("stAlert")).to_contain_text("after 5,000 steps")


def test_the_camera_stays_where_it_is_put(tab):
    page, start = tab.page, camera(tab.page)
    page.get_by_role("button", name="Play", exact=True).click()
    x, y = press_at(page, page.locator(".solid"), 0.5)
    page.mouse.move(x + 120, y + 40, steps=4)
    page.mouse.up()
    page.mouse.wheel(0, -100)
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    turned = camera(page)
    assert turned != pytest.approx(start, abs=0.2)

    press_at(page, page.get_by_label("Learning rate"), 0.3)
    page.mouse.up()
    assert camera(tab.settle().page) == pytest.approx(turned, abs=0.01)
    tab.choose("Solver", "Ridge")
    expect(page.locator(".player")).to_be_hidden()
    assert camera(page) == pytest.approx(turned, abs=0.01)
    tab.go_to("Data").go_to("Fit")
    expect(page.locator(".solid canvas").first).to_be_visible()
    assert camera(page) == pytest.approx(turned, abs=0.01)


def test_a_divergence_is_explained_and_its_fix_works(tab):
    page = tab.page
    type_in(tab, "Exact rate", 3)
    expect(page.locator(".pace")).to_have_text("diverges")
    expect(page.get_by_test_id("stAlert")).to_contain_text("learning rate 3 is above")
    fix = page.get_by_role("button", name=re.compile(r"^Use [\d.]+$"))
    rate = fix.inner_text().removeprefix("Use ")
    fix.click()
    expect(page.get_by_label("Exact rate")).to_have_value(rate)
    expect(page.get_by_test_id("stAlert")).to_have_count(0)
    X = np.column_stack([np.ones(60), FEATURES])
    least = np.linalg.lstsq(X, TARGET)[1][0] / 60
    assert drawn_losses(page)[1][-1] == pytest.approx(least, rel=5e-3)


def test_the_keyboard_works_the_sliders_and_the_player_and_the_maths_follows(tab):
    page = tab.page
    page.get_by_text("The maths, with your numbers").click()
    type_in(tab, "Exact rate", 0.001)
    page.get_by_label("Learning rate").focus()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.get_by_test_id("stAlert")).to_contain_text("rate 0.002 is so small")
    expect(page.get_by_label("Exact rate")).to_have_value("0.002")

    tab.settle().page.get_by_role("slider", name="Step", exact=True).focus()
    for key in ("Home", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert_drawn(page, 0.002, 2)
    expect(page.locator(".step-table b")).to_have_text("Step 2")
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause", exact=True)).to_be_visible()
    expect(page.locator(".step-table b")).not_to_have_text("Step 2")
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    page.keyboard.press("Home")
    page.get_by_role("button", name="Later").press("Enter")
    assert_drawn(page, 0.002, 1)


def test_names_stay_text_and_a_point_tells_its_line(tab):
    name = "**a** <b>x</b> $y$ %{y} :smile:"
    tab.upload("odd.csv", f"{name},y\n1.5,2\n2.5,5\n4.5,6\n7.5,11\n")
    expect(tab.page.locator(".equation")).to_contain_text(name)
    expect(tab.page.locator(".flat .xtitle")).to_have_text(name)
    tab.page.locator(".flat .point").nth(2).hover(force=True)
    expect(tab.page.locator(".flat .hovertext")).to_contain_text(f"line 4{name}: 4.5y: 6")
