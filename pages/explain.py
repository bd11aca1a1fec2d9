"""Explain: what matters, and by how much?"""

from mlr_app.ui.explain.coefficients import coefficients
from mlr_app.ui.predict.model_choice import caution
from mlr_app.ui.session import workspace
from mlr_app.ui.widgets import optimum_note

current = workspace()
analysis = current.analysis.at_optimum
optimum_note(current)
coefficients(current, analysis)
caution(analysis)
