"""The Fit page. What is drawn is read back from the charts, and checked against a plain loop."""

import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.dashboard import checked_tab

RNG = np.random.default_rng(11)
FEATURES = np.column_stack([RNG.uniform(0, 50, 60), RNG.uniform(0, 8, 60)]).round(2)
FEATURES[:, 1] += (FEATURES[:, 0] / 10).round(2)
TARGET = (10 + FEATURES @ [0.4, -7] + RNG.normal(0, 3, 60)).round(2)
CSV = "hours,breaks,output\n" + "".join(
    f"{a:.2f},{b:.2f},{y:.2f}\n" for (a, b), y in zip(FEATURES, TARGET, strict=True)
)
SCENE = "document.querySelector('.solid .js-plotly-plot')"


def descend(rate, steps, start=(0, 0)):
    """Half the MSE at each step, and the final plane as a function."""
    mean, spread = FEATURES.mean(axis=0), FEATURES.std(axis=0)
    X, y = (FEATURES - mean) / spread, TARGET - TARGET.mean()
    thetas = [np.multiply(start, TARGET.std())]
    for _ in range(steps):
        thetas.append(thetas[-1] - rate * X.T @ (X @ thetas[-1] - y) / len(y))
    losses = np.array([np.mean((X @ theta - y) ** 2) / 2 for theta in thetas])
    return losses, lambda rows: TARGET.mean() + (rows - mean) / spread @ thetas[-1]


def drawn(page, chart, layer):
    """The points of a line on a chart, from its pixels and its axes."""
    path, size, (across, up) = page.evaluate(
        """([chart, layer]) => {
            const {xaxis, yaxis} = document.querySelector(`${chart} .js-plotly-plot`)._fullLayout;
            const path = document.querySelector(`${chart} .overlay ${layer}`).getAttribute("d");
            const axes = [xaxis, yaxis].map(({range, type}) => ({range, type}));
            return [path, [xaxis._length, yaxis._length], axes];
        }""",
        [chart, layer],
    )
    x, y = (np.array(re.findall(r"([-\d.]+),([-\d.]+)", path), dtype=float) / size).T
    heights = np.interp(1 - y, [0, 1], up["range"])
    return np.interp(x, [0, 1], across["range"]), 10**heights if up["type"] == "log" else heights


def drawn_losses(page, layer=".curve"):
    steps, losses = drawn(page, ".loss", layer)
    return steps.round().astype(int), losses


def pixel_of(page, chart, point):
    return page.evaluate(
        """([chart, point]) => {
            const plot = document.querySelector(`${chart} .js-plotly-plot`);
            const [{x, y}, {xaxis, yaxis}] = [plot.getBoundingClientRect(), plot._fullLayout];
            const along = (axis, value) => axis._offset + axis.l2p(value);
            return [x + along(xaxis, point[0]), y + along(yaxis, point[1])];
        }""",
        [chart, [*map(float, point)]],
    )


def centre_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    """The button stays down."""
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)


def equation(page):
    numbers = re.findall(r"([−+=]) *(−?[\d.]+)", page.locator(".equation").inner_text())
    return [float(size.replace("−", "-")) * (-1 if sign == "−" else 1) for sign, size in numbers]


def assert_drawn(page, rate, last_step, start=(0, 0)):
    expect(page.locator(".count")).to_contain_text(f"Step {last_step:,} of")
    losses, plane = descend(rate, last_step, start)
    steps, curve = drawn_losses(page)
    assert steps[[0, 1, -1]].tolist() == [0, 1, last_step]
    assert curve == pytest.approx(losses[steps], rel=5e-3)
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
    expect(page.get_by_test_id("stAlert")).to_contain_text("arrives")  # the server has not heard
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
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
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

    page.locator(".solid").hover()
    page.mouse.wheel(0, 60)
    page.wait_for_function("document.querySelector('.stMain').scrollTop > 0")
    assert camera(tab.settle().page) == pytest.approx(turned, abs=0.01)
    assert camera(tab.press("Reset the camera").page) == pytest.approx(start, abs=0.01)
    x, y = centre_of(page.locator(".solid"))
    drag(page, (x, y), (x + 100, y))
    page.mouse.up()
    assert camera(tab.choose("Data", "House prices").page) == pytest.approx(start, abs=0.01)


def test_a_divergence_is_explained_and_its_fix_works(tab):
    page = tab.page
    type_in(tab, "Exact rate", 3)
    expect(page.locator(".pace")).to_have_text("diverges")
    expect(page.locator(".contours .notice")).to_have_text("Off the map")
    expect(page.get_by_test_id("stAlert")).to_contain_text("learning rate 3 is above")
    fix = page.get_by_role("button", name=re.compile(r"^Use [\d.]+$"))
    rate = fix.inner_text().removeprefix("Use ")
    fix.click()
    expect(page.get_by_label("Exact rate")).to_have_value(rate)
    expect(page.get_by_test_id("stAlert")).to_contain_text("It arrives")
    expect(page.locator(".pace")).to_have_text("converges")
    X = np.column_stack([np.ones(60), FEATURES])
    least = np.linalg.lstsq(X, TARGET)[1][0] / 60 / 2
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
    tab.upload("odd.csv", f"{name},y\n1.5,2\n2.5,5\n4.5,6\n3.5,4\n")
    expect(tab.page.locator(".equation")).to_contain_text(name)
    expect(tab.page.locator(".flat .xtitle")).to_have_text(name)
    tab.page.locator(".flat .point").nth(2).hover(force=True)
    expect(tab.page.locator(".flat .hovertext")).to_contain_text(f"line 4{name}: 4.5y: 6")


def test_a_box_shows_only_what_is_in_use(tab):
    page = tab.page
    type_in(tab, "Exact rate", 0.25)
    for label, refused, kept in [
        ("Exact rate", -1, "0.25"),
        ("Exact number of steps", 0.5, "1000"),
    ]:
        type_in(tab, label, refused)
        expect(page.get_by_label(label)).to_have_value(kept)
    expect(page.get_by_text("Give a number above 0")).to_be_visible()

    tab.choose("Solver", "Adam").press("Settings")
    beta = page.get_by_role("spinbutton", name="β₁")
    for typed in ("0.5", ""):
        beta.fill(typed)
        beta.press("Enter")
        expect(tab.settle().page.get_by_role("button", name="Undo")).to_contain_text("beta1")
    expect(beta).to_have_value("")
    expect(beta).to_have_attribute("placeholder", "0.9")


def test_a_dragged_start_is_followed_at_once_and_a_kept_run_stays_beside_it(tab):
    page, start = tab.page, (0.5, -0.2)
    type_in(tab, "Exact rate", 0.2)
    type_in(tab, "Exact number of steps", 20)
    tab.press("Keep")
    ranges = "[...document.querySelectorAll('.loss .js-plotly-plot, .map .js-plotly-plot')]"
    ranges += ".map(({layout}) => [layout.xaxis.range, layout.yaxis.range])"
    axes = page.evaluate(ranges)

    drag(page, centre_of(page.get_by_label("Start of the descent")), pixel_of(page, ".map", start))
    start = [values[0] for values in drawn(page, ".map", ".ahead")]
    assert start == pytest.approx([0.5, -0.2], abs=0.02)
    assert drawn_losses(page, ".ahead")[1] == pytest.approx(descend(0.2, 20, start)[0], rel=5e-3)
    page.mouse.up()
    expect(page.get_by_role("button", name="Reset start")).to_be_visible()
    assert drawn_losses(page)[1] == pytest.approx(descend(0.2, 20, start)[0], rel=5e-3)
    assert drawn_losses(page, ".kept")[1] == pytest.approx(descend(0.2, 20)[0], rel=5e-3)
    assert page.evaluate(ranges) == axes

    tab.press("Reset start").press("Forget Gradient descent, rate 0.2")
    expect(page.locator(".overlay .kept")).to_have_count(0)
    assert_drawn(page, 0.2, 20)


def test_a_plane_is_fitted_by_hand_and_descent_finishes_it(tab):
    page, X = tab.press("Fit by hand").page, np.column_stack([np.ones(60), FEATURES])
    x, y = centre_of(handle := page.get_by_label("Handle 1"))
    drag(page, (x, y), (x, y - 40))
    assert centre_of(handle)[1] == pytest.approx(y - 40, abs=1)
    by_hand = equation(page)
    assert by_hand != pytest.approx([TARGET.mean(), 0, 0], abs=0.5)
    loss = np.mean((X @ by_hand - TARGET) ** 2) / 2
    assert float(page.locator(".loss .legend b").first.inner_text()) == pytest.approx(loss, 0.01)
    page.mouse.up()
    tab.settle().press("Let descent finish")
    assert drawn_losses(page)[1][0] == pytest.approx(loss, rel=0.01)
    assert equation(page) == pytest.approx(np.linalg.lstsq(X, TARGET)[0], rel=1e-3)


def test_the_penalty_is_followed_at_once_and_its_solver_builds_the_scene_once(tab):
    page = tab.page
    page.evaluate(f"window.builds = 0, {SCENE}.on('plotly_react', () => builds++), null")
    tab.choose("Solver", "Ridge")
    press_at(page, page.get_by_label("Penalty α"), 0.65)
    alpha = float(page.get_by_label("Exact penalty").input_value())
    Z = (FEATURES - FEATURES.mean(axis=0)) / FEATURES.std(axis=0)
    slopes = np.linalg.solve(Z.T @ Z / 60 + alpha * np.eye(2), Z.T @ TARGET / 60)
    assert 0.1 < alpha < 10
    assert equation(page)[1:] == pytest.approx(slopes / FEATURES.std(axis=0), rel=1e-3)
    circle = np.hypot(*drawn(page, ".penalty", ".constraint"))
    assert circle == pytest.approx(np.linalg.norm(slopes), rel=0.01)
    assert page.evaluate("builds") == 1


def test_points_of_the_sandbox_are_dragged_added_and_removed(dashboard):
    page = dashboard.page
    page.emulate_media(reduced_motion="reduce")
    dashboard.open("?sample=sandbox&sandbox.rows=5")
    expect(page.locator(".flat .point")).to_have_count(5)
    plotted = "(({x, y}) => [x, y])(document.querySelector('.flat .js-plotly-plot').data[0])"
    points = np.transpose(page.evaluate(plotted))

    drag(page, pixel_of(page, ".flat", points[0]), pixel_of(page, ".flat", (2, 22)))
    page.mouse.up()
    page.mouse.click(*pixel_of(page, ".flat", (9, -3)))
    page.mouse.dblclick(*pixel_of(page, ".flat", points[1]))
    expect(page).to_have_url(re.compile("sandbox.removed"))
    line = np.polyfit(*np.transpose([(2, 22), *points[2:], (9, -3)]), 1)
    for _ in ("as edited", "from its link"):
        expect(dashboard.settle().page.locator(".flat .point")).to_have_count(5)
        x, y = drawn(page, ".flat", ".line")
        assert y == pytest.approx(np.polyval(line, x), abs=0.15)
        link = page.url.partition("?")[2]
        page.evaluate("sessionStorage.clear()")
        dashboard.open(f"?{link}")


def test_each_chart_saves_a_picture_for_a_slide(tab):
    for panel in tab.page.locator(".panel").all():
        with tab.page.expect_download() as download:
            panel.get_by_label("Download a picture").click()
        picture = np.array(Image.open(download.value.path()).convert("RGB"), dtype=int)
        assert picture.shape == (1080, 1920, 3)
        middle = picture[200:900, 200:1700]
        assert (middle[..., 2] - middle[..., 0] > 50).mean() > 0.002  # the fit's blue
    panel.get_by_label("Full screen").click()
    tab.page.wait_for_function(f"{SCENE}.layout.width > 0.9 * innerWidth")


@pytest.mark.parametrize("lesson", ["Rate too high", "Unscaled features"])
def test_a_lessons_outcome_and_fix_fit_a_projector(dashboard, lesson):
    page = dashboard.page
    page.set_viewport_size({"width": 1280, "height": 720})
    page.emulate_media(reduced_motion="reduce")
    dashboard.open().press("Lessons").press(lesson)
    expect(page.get_by_role("heading", name=lesson)).to_be_in_viewport(ratio=1)
    expect(page.locator(".st-key-fit-advice")).to_be_in_viewport(ratio=1)


def test_on_a_phone_a_swipe_scrolls_and_only_a_handle_is_dragged(browser, address):
    phone = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
    with checked_tab(browser, address, reduced_motion="reduce", **phone) as tab:
        page, finger = tab.open().page, tab.context.new_cdp_session(tab.page)

        def swipe_up(locator):
            locator.evaluate("part => part.scrollIntoView({block: 'center'})")
            (x, y), top = centre_of(locator), page.locator(".timeline").bounding_box()["y"]
            for kind, rise in [("Start", 0), ("Move", 20), ("Move", 40), ("End", None)]:
                points = [] if rise is None else [{"x": x, "y": y - rise}]
                touch = {"type": f"touch{kind}", "touchPoints": points}
                finger.send("Input.dispatchTouchEvent", touch)
            return top - tab.settle().page.locator(".timeline").bounding_box()["y"]

        expect(page.get_by_label("Exact rate")).to_be_in_viewport(ratio=1)
        expect(page.locator(".solid .annotation")).to_have_text("↑ minutes")
        eye = camera(page)
        assert swipe_up(page.locator(".solid")) > 0
        assert swipe_up(page.locator(".map")) > 0
        assert (camera(page), "start" in page.url) == (pytest.approx(eye), False)
        assert swipe_up(page.get_by_label("Start of the descent")) == 0
        expect(page).to_have_url(re.compile("solver.start"))
        page.get_by_text("Tap to turn").tap()
        assert swipe_up(page.locator(".solid")) == 0
        assert camera(page) != pytest.approx(eye, abs=0.05)


def test_a_change_before_the_scripts_have_loaded_leaves_one_working_timeline(dashboard):
    page, held = dashboard.page, []
    page.route("**/timeline.js*", lambda route: held.append(route))
    dashboard.open().choose("Solver", "Momentum")
    (request,) = held
    request.continue_()
    expect(page.locator(".equation")).to_contain_text("distance_km")
    dashboard.choose("Solver", "Adam")
    expect(page.locator(".solid canvas").first).to_be_visible()
    assert page.locator(".panel .save").count() == page.locator(".panel").count()
