"""Which of the two cores a config has."""

from pqcore.config import Config
from pqcore.pipeline.core import Core
from pqcore.pipeline.paired.core import PairedCore


def core_class(config: Config) -> type[Core]:
    return PairedCore if config.paired else Core
