"""The built-in tables, each with the model that it opens on."""

from collections.abc import Callable
from dataclasses import dataclass

from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.lab import sandbox
from mlr_app.project.choices import Choices


@dataclass(frozen=True)
class Sample:
    title: str
    spec: Spec
    credit: str = "Generated data."
    generate: Callable[[Choices], bytes] | None = None  # in place of a file

    @property
    def choices(self) -> Choices:
        """Those that it opens with."""
        return Choices(spec=self.spec)


SANDBOX = "sandbox"
# Keyed by the file's name in data/.
SAMPLES = {
    "deliveries": Sample("Delivery times", Spec("minutes", ("distance_km", "stops"))),
    "penguins": Sample(
        "Palmer penguins",
        Spec("body_mass_g", ("flipper_length_mm", "bill_length_mm", "species")),
        "Data by Kristen Gorman and Palmer Station LTER, packaged by Horst, Hill and Gorman (CC0).",
    ),
    "houses": Sample("House prices", Spec("price", ("area_m2", "age_years", "district"))),
    "bodies": Sample("Height and arm span", Spec("weight_kg", ("height_cm", "arm_span_cm"))),
    "harvest": Sample("Fertiliser and harvest", Spec("harvest_t", ("fertiliser_kg",))),
    SANDBOX: Sample(
        "Sandbox: make your own",
        Spec(sandbox.TARGET, sandbox.FEATURES[:1]),
        generate=lambda choices: choices.sandbox.csv,
    ),
}
FIRST_SAMPLE = "deliveries"
