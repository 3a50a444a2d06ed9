"""Configures JAX's persistent compilation cache for the commands that use JAX."""

import os
import warnings
from contextlib import suppress

lazy import jax

from featc import limits
lazy from featc.io.cache import get_cache_directory


def enable_compilation_cache() -> None:
    """Cache compiled programs between runs. Errors are ignored, since a failing cache only makes a run slower."""
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
    directory = get_cache_directory() / "jax"
    with suppress(OSError):
        directory.mkdir(parents=True, exist_ok=True)
        if not jax.config.values["jax_compilation_cache_dir"] and os.access(directory, os.W_OK):
            jax.config.update("jax_compilation_cache_dir", str(directory))
            jax.config.update("jax_compilation_cache_max_size", limits.MAX_CACHE_BYTES)
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
