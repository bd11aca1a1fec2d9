"""Check my run, on what a student's own loop prints."""

import numpy as np
import pandas as pd
import pytest

from mlr_app.analysis.homework.check_run import check_run
from mlr_app.api import InputError, analyse


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(5)
    X = random.uniform(1, 9, (60, 3)) @ [[1, 0.5, 0], [0, 1, 0.7], [0, 0, 1]]
    y = 14 + X @ [2, -1, 0.5] + random.normal(size=60)
    return pd.DataFrame(X, columns=["a", "b", "c"]).assign(y=y).round(2)


def loop(frame, steps=12, rate=0.1, scaling="z-score", start=(0, 0, 0, 0), **slips):
    """Rows of the cost and the coefficients, from step 0."""
    X, y, m = frame[["a", "b", "c"]].to_numpy(), frame["y"].to_numpy(), len(frame)
    if scaling == "z-score":
        X = (X - X.mean(axis=0)) / X.std(axis=0, ddof=slips.get("ddof", 0))
    if scaling == "min-max":
        X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    X = np.column_stack([np.full(m, slips.get("ones", 1)), X])
    theta, velocity, rows = np.array(start, float), np.zeros(4), []
    for _ in range(steps + 1):
        rows.append([slips.get("cost", 1) * np.sum((X @ theta - y) ** 2) / (2 * m), *theta])
        for j in slips.get("turns", [slice(None)]):
            gradient = slips.get("gradient", 1) * X[:, j].T @ (X @ theta - y) / m
            velocity[j] = slips.get("momentum", 0) * velocity[j] + gradient
            theta[j] -= rate * velocity[j]
    return np.array(rows)


def checked(frame, text, solver="gd", **settings):
    return check_run(analyse(frame, "y", solver=solver, **settings).result, text)


def lines(rows, style, every=1):
    return "\n".join(style(step, row[0], row[1:]) for step, row in [*enumerate(rows)][::every])


def plainly(rows):
    return lines(rows, lambda step, cost, theta: f"step {step}: cost {cost:.4f} {theta.round(4)}")


PRINTS = {
    "labelled": plainly,
    "one step": lambda rows: str(rows[1, 1:].round(3).tolist()),
    "list of costs": lambda rows: str(rows[:30, 0].tolist()),
    "list of NumPy floats": lambda rows: str([*rows[1:9, 0]]),
    "wrapped array of costs": lambda rows: repr(rows[1:40, 0]),
    "array with an ellipsis": lambda rows: np.array2string(rows[:, 0], threshold=10),
    "matrix": lambda rows: repr(rows[:6, 1:]),
    "list of arrays": lambda rows: str([*rows[1:5, 1:]]),
    "column vectors": lambda rows: "\n".join(str(row[1:, None]) for row in rows[1:5]),
    "every 100th cost": lambda rows: "\n".join(f"{cost:.5f}" for cost in rows[1::100, 0]),
    "frame": lambda rows: str(pd.DataFrame(rows)),
    "series": lambda rows: str(pd.Series(rows[:, 0], name="cost")),
    "csv": lambda rows: pd.DataFrame(rows, columns=["J", "w0", "w1", "w2", "w3"]).to_csv(),
    "spreadsheet": lambda rows: pd.DataFrame(rows[:9]).to_csv(sep="\t", decimal=","),
    "savetxt": lambda rows: "\n".join(" ".join(f"{v:.18e}" for v in row) for row in rows[:5]),
    "cost last": lambda rows: lines(rows[:9], lambda i, J, t: f"{t.round(3)} {J:.2f}"),
    "two lines": lambda rows: lines(rows[:5], lambda i, J, t: f"cost: {J}\ntheta: {t}"),
    "subscripts": lambda rows: lines(
        rows[:5], lambda i, J, t: f"i={i} w[0]={t[1]:.3f} w[1]={t[2]:.3f} theta_0={t[0]:.3f}"
    ),
    "gradients, and the intercept last": lambda rows: (
        lines(
            rows[1:],
            lambda i, J, t: (
                f"Iteration {i:4}: Cost {J:0.2e} dj_db: -4.0e+02 w: {t[1:]}, b:{t[0]:.5e}"
            ),
            every=100,
        )
        + "\n(w,b) found by gradient descent: (199.9929,100.0116)"
    ),
    "cost before the update": lambda rows: "\n".join(
        f"Epoch [{i}/300], Loss: {rows[i - 1, 0]:.4f}, tensor({rows[i, 1:].round(4).tolist()})"
        for i in range(10, 100, 10)
    ),
    "epochs from 1": lambda rows: lines(
        rows[:7], lambda i, J, t: f"Epoch {i + 1}/7\n1/1 [====] - 0s 20ms/step - loss: {J:.4f}"
    ),
    "32 bits": lambda rows: lines(
        rows, lambda i, J, t: f"Cost after iteration {i}: {float(np.float32(J))}", every=50
    ),
    "dictionaries": lambda rows: str([{"step": i, "loss": rows[i, 0]} for i in range(5)]),
}


@pytest.mark.parametrize("shape", PRINTS)
@pytest.mark.parametrize("settings", [{}, {"learning_rate": 0.01}])
def test_any_print_of_a_right_run_matches(frame, shape, settings):
    finding = checked(frame, PRINTS[shape](loop(frame, 300, rate=0.01)), **settings)
    assert (finding.is_match, finding.slips) == (True, ()), finding.text
    solver = finding.solver
    assert (solver.scaling, solver.cost, solver.learning_rate) == ("z-score", "half-mse", 0.01)
    assert solver.start is None


@pytest.mark.parametrize(
    "own",
    [
        {"scaling": "min-max", "rate": 0.5},
        {"scaling": None, "rate": 0.003, "start": (1, 1, 1, 1)},
        {"gradient": 2, "cost": 2},
        {"start": (0.496714, -0.138264, 0.647689, 1.52303)},
    ],
)
def test_adopting_the_convention_reproduces_the_run(frame, own):
    rows = loop(frame, **own)
    finding = checked(frame, plainly(rows))
    assert (finding.is_match, finding.slips) == (True, ()), finding.text
    adopted = analyse(frame, "y", solver=finding.solver)
    np.testing.assert_allclose(adopted.history.iloc[:13, 1:], rows, rtol=1e-4, atol=1e-4)
    assert check_run(adopted.result, plainly(rows)).solver is None


@pytest.mark.parametrize(
    ("own", "names"),
    [
        ({"gradient": 60}, ["A missing 1/m"]),
        ({"gradient": 60, "cost": 60}, ["A missing 1/m", "A missing 1/m in the cost"]),
        ({"gradient": 2}, ["A factor of two"]),
        ({"cost": 2}, ["A factor of two"]),
        ({"ddof": 1}, ["A sample deviation"]),
        ({"ones": 0}, ["No intercept"]),
        ({"turns": range(4)}, ["Updates made one at a time"]),
        ({"turns": [slice(1, 4), 0], "scaling": "min-max"}, ["Updates made one at a time"]),
        ({"ddof": 1, "turns": range(4)}, ["A sample deviation", "Updates made one at a time"]),
    ],
)
def test_slips_are_recognised(frame, own, names):
    finding = checked(frame, plainly(loop(frame, **own)), learning_rate=0.1)
    assert finding.is_match
    assert [slip.name for slip in finding.slips] == names


def test_momentum_is_checked_by_its_own_rule(frame):
    text = plainly(loop(frame, momentum=0.9, ddof=1))
    finding = checked(frame, text, "momentum", momentum=0.9)
    assert [slip.name for slip in finding.slips] == ["A sample deviation"]


def test_the_first_step_that_differs_is_shown(frame):
    rows = loop(frame)
    rows[7:, 3] += 0.0002
    finding = checked(frame, plainly(rows))
    assert not finding.is_match
    assert "You part at your step 7" in finding.text
    assert finding.parting.query("Agrees == 'no'")["Number"].tolist() == ["b"]


def test_a_wrong_sign_is_not_explained_away(frame):
    finding = checked(frame, plainly(loop(frame, gradient=-1)), learning_rate=0.1)
    assert (finding.is_match, finding.slips, finding.solver) == (False, (), None)
    assert finding.text.startswith("At your step 1 your numbers part from")


def test_chance_numbers_seldom_match(frame):
    result, random = analyse(frame, "y", solver="gd").result, np.random.default_rng(0)
    texts = [str(np.sort(random.uniform(5, 200, 3))[::-1].round(1)) for _ in range(2)]
    texts.append("1 " * 50)
    assert not any(check_run(result, text).is_match for text in texts)


@pytest.mark.parametrize(
    "text", ["hello", "nan nan", "step 1", "step 999999999999999999999: 3", "[", "1e999", "..."]
)
def test_a_text_without_steps_is_refused(frame, text):
    with pytest.raises(InputError, match="no steps"):
        checked(frame, text)
