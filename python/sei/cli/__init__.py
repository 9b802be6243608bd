"""The `sei` command. Each command parses its options, calls one function and prints the result.

Commands import what they call when they run, so that `--help` does not wait for torch.
"""

import atexit
import gc
import os
import sys

import typer

from .. import __version__
from ..errors import SeiError
from .attack import attack
from .demo import demo
from .doctor import doctor
from .enroll import calibrate, enroll
from .evaluate import evaluate
from .experiment import experiment
from .identify import identify
from .importing import import_
from .inspect import inspect
from .live import live
from .measure import measure
from .monitor import key, monitor
from .record import record
from .reproduce import reproduce
from .simulate import simulate
from .train import train
from .transmit import transmit

app = typer.Typer(
    help="Tell radio transmitters apart by their hardware imperfections.",
    epilog="Example: sei demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    demo,
    simulate,
    import_,
    inspect,
    train,
    identify,
    evaluate,
    attack,
    enroll,
    calibrate,
    measure,
    transmit,
    record,
    live,
    monitor,
    key,
    experiment,
    reproduce,
    doctor,
):
    app.command(command.__name__.rstrip("_"))(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"gr-sei {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version and exit."),
) -> None:
    pass


def main() -> None:
    os.environ.setdefault("GR_CONF_LOG_LOG_FILE", "stderr")  # GNU Radio would log into our results
    os.environ.setdefault("UHD_LOG_FASTPATH_DISABLE", "1")  # we count its O and U
    gc.set_threshold(500_000)  # by default, collecting takes a fifth of the time that torch takes to import
    atexit.register(gc.freeze)  # and as much again on the way out
    try:
        app(prog_name="sei")
    except SeiError as error:
        sys.exit(f"sei: {error}")
    except OSError as error:
        sys.exit(f"sei: {error.filename}: {error.strerror}" if error.filename else f"sei: {error}")
    except ImportError as error:
        if error.name not in ("gnuradio", "pmt"):
            raise
        sys.exit("sei: this command needs GNU Radio, which this Python does not have")
