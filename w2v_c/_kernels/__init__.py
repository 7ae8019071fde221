"""Everything compiled. These modules take and return arrays, never a model."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

lazy from .cpu import instruction_sets
lazy from .kernel import Kernel

KERNEL_NAMES = ("auto", "avx512", "avx2", "baseline", "blas")


def supported_kernels() -> list[str]:
    """The kernels that this build has and this CPU can run, fastest first."""
    return [name for name in instruction_sets() if find_spec(f"{__name__}.{name}")] + ["blas"]


def resolve_kernel(name: str) -> str:
    """The kernel that `name` stands for on this machine."""
    supported = supported_kernels()
    if name == "auto":
        return supported[0]
    if name not in supported:
        reason = "cannot run on this machine" if name in KERNEL_NAMES else "is unknown"
        raise ValueError(f"kernel={name!r} {reason}; choose from {', '.join(['auto', *supported])}")
    return name


@cache
def fastest_module() -> ModuleType:
    """The best build of the loops that every kernel module includes."""
    return import_module(f"{__name__}.{resolve_kernel('auto')}")


def kernel_class(name: str) -> type[Kernel]:
    # Imported only now: a module's start-up code may already use its instruction set.
    name = name if name == "softmax" else resolve_kernel(name)
    classes = {"blas": "BlasKernel", "softmax": "SoftmaxKernel"}
    return getattr(import_module(f"{__name__}.{name}"), classes.get(name, "TiledKernel"))
