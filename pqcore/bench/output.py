"""Runs benchmark firmware that prints its own figures."""

from pqcore.sim.console import Console
from pqcore.sim.engines import run_image
from pqcore.sim.run import Engine, Run
from pqcore.sim.usage import Usage
from pqcore.toolchain.elf import Image
from pqcore.toolchain.progress import log


def simulated_output(image: Image, engine: Engine) -> str:
    config = engine.config
    log.info("Running the firmware on %s", config.name)
    console, usage = Console(), Usage(config)

    def watch(run: Run) -> None:
        run.observer, run.sparse = usage, True

    run_image(engine, image, console, prepare=watch if config.outside else None)
    usage.warn()
    return console.text
