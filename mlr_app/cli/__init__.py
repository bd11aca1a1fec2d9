"""The `mlr-lab` command: the dashboard, or the same analysis from a terminal."""

import gc

import click

from mlr_app import __version__

gc.disable()  # importing makes no garbage, and looking for some takes a tenth of the start-up
try:
    from mlr_app.cli.fit import fit_command
    from mlr_app.cli.predict import predict_command
    from mlr_app.cli.program import Program
    from mlr_app.cores import sharing_cores
finally:
    gc.freeze()  # or the collector walks all that was imported, now and again at exit
    gc.enable()


@click.group(cls=Program, invoke_without_command=True, commands=[fit_command, predict_command])
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8501, or the next free one]")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.version_option(__version__, prog_name="mlr-lab")
@click.pass_context
def main(context: click.Context, port: int | None, host: str, no_browser: bool) -> None:
    """Multiple linear regression. With no command, starts the dashboard."""
    if context.invoked_subcommand:
        context.with_resource(sharing_cores())
    else:
        from mlr_app.launcher import launch  # Streamlit is slow to import

        try:
            launch(host, port, open_browser=not no_browser)
        except OSError as error:
            raise click.BadParameter(f"{host}: {error.strerror}.", param_hint="--host") from error
