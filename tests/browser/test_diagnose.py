import numpy as np
import pandas as pd
from playwright.sync_api import expect

AWKWARD = '**a** <b>x</b> $y$ %{y} =1+1 "q"'


def open_tab(dashboard, name):
    dashboard.page.get_by_role("tab", name=name).click()
    return dashboard.settle()


def curve_with_a_typo():
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, 200)
    y = 3 * x**2 + rng.normal(size=200) - 10
    y[40] += 60
    return pd.DataFrame({AWKWARD: x, "y": y}).to_csv(index=False)


def test_remedies_show_before_and_after_and_are_undone_in_turn(dashboard):
    main = dashboard.open("diagnose").upload("curve.csv", curve_with_a_typo()).main
    square = f"Add the square of {AWKWARD}"
    expect(main.locator(".st-key-check-curvature .xtitle")).to_have_text(AWKWARD)

    main.get_by_role("button", name=square).first.click()
    expect(dashboard.page.get_by_test_id("stToast")).to_contain_text("Applied")
    dashboard.settle().press("Exclude line 42")
    expect(main).to_contain_text("No problems found")
    applied = main.locator(".st-key-applied")
    expect(applied).to_contain_text("Applied: Exclude line 42")
    expect(applied.locator(".js-plotly-plot")).to_have_count(2)

    dashboard.go_to("Data").go_to("Diagnose").press("Undo: Exclude line 42")
    expect(applied).to_contain_text(f"Applied: {square}")
    dashboard.press(f"Undo: {square}")
    expect(applied).to_have_count(0)
    expect(main.locator(".st-key-check-curvature")).to_contain_text("Problem")


def test_undo_takes_back_the_latest_change_first_and_a_pinned_model_is_compared(dashboard):
    main = dashboard.open("diagnose").choose("Data", "Fertiliser and harvest").main
    open_tab(dashboard, "Pin and compare").press("Pin this model").press("Add the square")
    expect(main).to_contain_text("The current model predicts new rows better")
    expect(main).to_contain_text("would: F(1, 27)")

    dashboard.press("Undo: Add the square")
    expect(main).to_contain_text("The model misses a pattern")
    dashboard.press("Undo: pin")
    expect(main).to_contain_text("Pin this model, then change it")
    dashboard.press("Redo: pin").press("Redo: Add the square")
    expect(main).to_contain_text("would: F(1, 27)")


def test_a_perfect_fit_says_what_is_withheld_and_why(dashboard):
    rows = "".join(f"{x},{x * x % 7},{2 * x + x * x % 7}\n" for x in range(3, 20))
    main = dashboard.open("diagnose").upload("exact.csv", f"a,b,y\n{rows}").main
    expect(main).to_contain_text("This model cannot be checked")
    open_tab(dashboard.go_to("Explain"), "Coefficients")
    expect(main).to_contain_text("no p-values or intervals, because the fit is perfect")


def test_improve_shows_its_path_and_any_step_can_be_taken_and_undone(dashboard):
    main = dashboard.open("diagnose").upload("curve.csv", curve_with_a_typo()).main
    dashboard.press("Improve the model")
    expect(main).to_contain_text("The error on unseen rows falls by")
    expect(main.get_by_role("radiogroup")).to_contain_text(f"Curve {AWKWARD}")
    dashboard.settle().press("Use the model at step")
    expect(main).to_contain_text("Using the model at step")

    main.locator(".st-key-path .nsewdrag").click(position={"x": 5, "y": 50})
    expect(main.get_by_role("radio").first).to_be_checked()
    dashboard.settle().press("Undo: Back to the model before Improve")
    expect(main).to_contain_text("Using the model at step")
    open_tab(dashboard, "Checks").press("See the row")
    expect(dashboard.page.get_by_test_id("stDataFrame")).to_be_visible()
    open_tab(dashboard.go_to("Explain"), "Coefficients")
    expect(main.get_by_test_id("stAlert")).to_contain_text("are optimistic")
