"""Helpers for compiling and running JAX programs."""

import platform
from collections.abc import Callable
from functools import cache, wraps
from importlib import metadata
from typing import Any

import jax

# Only for large products: with this option, XLA multiplies matrices of up to 32 × 128 in a slow plain loop.
ONE_THREAD: dict[str, Any] = {"xla_cpu_multi_thread_eigen": False}


def force_float32[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Wrap `function` so that JAX's 64-bit types are off in the calling thread, whatever the user's configuration."""

    @wraps(function)
    def call_in_float32(*args: P.args, **kwargs: P.kwargs) -> R:
        with jax.enable_x64(False):
            return function(*args, **kwargs)

    return call_in_float32


def jit_float32(function: Callable[..., Any], compiler_options: dict[str, Any] | None = None) -> Callable[..., Any]:
    """Return `jax.jit` of `function` with XLA's `compiler_options`, under `force_float32`.

    Keep the result: it compiles once for each set of argument shapes, even if several threads call it at once.
    """
    return force_float32(jax.jit(function, compiler_options=compiler_options))


@cache
def get_versions() -> dict[str, str]:
    """Return the versions of the libraries and the kind of device, for the record of a training run."""
    return {
        "featc": metadata.version("featc"),
        "python": platform.python_version(),
        **{name: metadata.version(name) for name in ("jax", "optax", "numpy")},
        "device": jax.local_devices()[0].device_kind,
    }
