"""Pickling of languages and models, for worker processes."""

from dataclasses import fields
from typing import Any


class Picklable:
    """Base of a dataclass that is pickled without its cached properties, which may hold locks or JAX arrays."""

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]
