"""An analysis as HTML: the report, which works offline, and the summary that a notebook shows."""

import json
import re
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup

from mlr_app import __version__, phrases
from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.lab.history import written_settings
from mlr_app.analysis.lab.scene import Scene
from mlr_app.analysis.solvers.kinds import kind_of
from mlr_app.analysis.wording import effects
from mlr_app.analysis.wording.notes import SEARCHED
from mlr_app.analysis.wording.tables import written_scores, written_table

if TYPE_CHECKING:
    import jinja2

_JOINT = re.compile(r"(?<=[:_])(?=\S)|(?<=\S)(?=\[)")


def breakable(name: str) -> Markup:
    """A term's name, which a narrow column may break at its joints and never inside a word."""
    return Markup("<wbr>").join(_JOINT.split(name))


@cache
def _templates() -> "jinja2.Environment":
    import jinja2  # slow to import, and most commands need no template

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("mlr_app.export"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(scores=written_scores, table=written_table, listing=phrases.listing)
    templates.filters.update(descent_settings=written_settings, breakable=breakable)
    templates.globals.update(zip=zip, kind_of=kind_of, version=__version__, searched=SEARCHED)
    templates.globals.update(
        caveat=effects.caveat,
        importance_meaning=effects.importance_meaning,
        leading_effects=effects.leading_effects,
        what_matters=effects.what_matters,
    )
    return templates


def report_html(run: Analysis) -> bytes:
    """A descent is shown as it ran, and the statistics are those of the optimum that it seeks."""
    from plotly.offline import get_plotlyjs  # slow to import, and a notebook's summary needs none

    from mlr_app.figures.still import loss_figure, scene_figure
    from mlr_app.figures.style import CONFIG

    analysis, scene = run.at_optimum, Scene.of(run.at_optimum.result)
    charts = analysis.figures | ({"loss": loss_figure(run.result)} if run.result.descent else {})
    is_solid = "scene" in charts and len(scene.axes) == 2
    page = (
        _templates()
        .get_template("report.html")
        .render(
            analysis=analysis,
            run=run,
            scene=scene,
            charts={name: json.loads(chart.to_json()) for name, chart in charts.items()},
            without_webgl=is_solid and json.loads(scene_figure(scene, is_flat=True).to_json()),
            config=CONFIG | {"responsive": True, "scrollZoom": False},
            plotly=get_plotlyjs(),
        )
    )
    return page.encode(errors="replace")  # a file's name need not be valid text


def notebook_html(analysis: Analysis) -> str:
    return _templates().get_template("notebook.html").render(analysis=analysis)
