"""Converters from other tools' files.

To add one, write a module here with an `ImportFunction`, as `profiles.py` does, and add it to `IMPORTERS`. Both
`featc import` and `featc.import_language` then offer it.
"""

import pkgutil
from collections.abc import Callable
from typing import NamedTuple, cast

lazy from featc.authoring.source import Draft
lazy from featc.io.data import Data

# Takes the arguments `data`, `name` and `pick` of `import_language`.
type ImportFunction = Callable[[Data, str | None, str | None], Draft]


class Importer(NamedTuple):
    """The registration of an importer.

    Attributes:
        function_name: `module:function` within this package. It is a string, so that `--help` imports no importer.
        reads_one_file: Whether the command reads its argument as a file. Otherwise it is passed on as a string.
    """

    function_name: str
    reads_one_file: bool = True

    def load_function(self) -> ImportFunction:
        """Import the module, and return the function."""
        return cast("ImportFunction", pkgutil.resolve_name(f"{__name__}.{self.function_name}"))


IMPORTERS = {
    "panphon": Importer("feature_tables:import_table"),
    "phoible": Importer("feature_tables:import_table"),
    "table": Importer("feature_tables:import_table"),
    "profile": Importer("profiles:import_profile"),
    "epitran": Importer("epitran:import_epitran", reads_one_file=False),
}
