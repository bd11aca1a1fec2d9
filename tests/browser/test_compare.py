"""The Compare page, lessons and links."""

from playwright.sync_api import expect


def test_the_race_draws_every_descent_and_a_penalty_can_be_adopted(dashboard):
    dashboard.open("compare?sample=bodies")
    names = ["Gradient descent", "Momentum", "Adam", "Mini-batch SGD"]
    expect(dashboard.main.locator(".legendtext")).to_have_text(names)
    dashboard.page.get_by_role("tab", name="Learning rates").click()
    expect(dashboard.main.locator(".xtitle")).to_have_text(["Learning rate"])
    dashboard.page.get_by_role("tab", name="Penalties").click()
    dashboard.press("Use lasso").go_to("Fit")
    expect(dashboard.main.get_by_role("combobox", name="Solver")).to_have_value("Lasso")


def test_a_lesson_can_be_shared_as_a_link(dashboard):
    dashboard.page.emulate_media(reduced_motion="reduce")
    dashboard.open().press("Lessons").press("SGD noise")
    expect(dashboard.main).to_contain_text("never stops jittering")
    link = dashboard.page.url
    assert "solver.batch_size=1" in link

    dashboard.open(link.removeprefix(f"{dashboard.address}/"))
    expect(dashboard.main).to_contain_text("never stops jittering")
    expect(dashboard.main.get_by_role("combobox", name="Solver")).to_have_value("Mini-batch SGD")


def test_a_link_past_a_limit_is_refused(dashboard):
    dashboard.open("data?solver.iterations=999999999")
    expect(dashboard.main.get_by_role("alert")).to_contain_text("limit of 100,000")
