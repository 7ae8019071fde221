"""Compile every .pyx file in w2v_c/_kernels, the tiled kernel once for each instruction set."""

import os
import tempfile
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

KERNELS = Path("w2v_c/_kernels")
# Python's own flags keep a frame pointer, which takes a register from the inner loops.
FLAGS = ["-O3", "-g0", "-fno-math-errno", "-fomit-frame-pointer"]
TILED_FLAGS = {"baseline": [], "avx2": ["-mavx2", "-mfma"], "avx512": ["-mavx512f", "-mfma"]}
# Tile shapes are constant arguments, which only forced inlining turns into unrolled register code.
FORCE_INLINE = ("CYTHON_INLINE", "inline __attribute__((always_inline))")


class BuildKernels(build_ext):
    """Leaves out the builds of the tiled kernel that the compiler or the target cannot have."""

    def compiles(self, condition):
        with tempfile.TemporaryDirectory() as folder:
            probe = Path(folder, "probe.c")
            probe.write_text(f"typedef char holds[\n#if {condition}\n1\n#else\n-1\n#endif\n];\n")
            try:
                self.compiler.compile([str(probe)], output_dir=folder, extra_postargs=["-w"])
            except CompileError:
                return False
        return True

    def use_clang_cl(self, program):
        """MSVC has no vector extensions. clang-cl takes its place, with its headers and its linker."""
        self.compiler.initialize()
        self.compiler.cc = program
        self.compiler.compile_options = [flag for flag in self.compiler.compile_options if flag != "/GL"]

    def build_extensions(self):
        is_msvc = self.compiler.compiler_type == "msvc"
        if is_msvc and os.environ.get("W2V_CLANG_CL"):
            self.use_clang_cl(os.environ["W2V_CLANG_CL"])
        has_vectors = self.compiles("defined(__GNUC__) || defined(__clang__)")
        is_x86 = has_vectors and self.compiles("defined(__x86_64__)")
        buildable = {"baseline": has_vectors, "avx2": is_x86, "avx512": is_x86}
        self.extensions[:] = [e for e in self.extensions if buildable.get(e.name.rpartition(".")[2], True)]
        for extension in self.extensions:
            name = extension.name.rpartition(".")[2]
            flags = [*FLAGS, *TILED_FLAGS.get(name, ())] if has_vectors else []
            if is_x86 and name in ("rows", "avx2", "avx512"):
                flags.append("-mprfchw")  # prefetch to write; a CPU that lacks it skips the instruction
            extension.extra_compile_args += [f"/clang:{flag}" if is_msvc else flag for flag in flags]
            if name in TILED_FLAGS:
                extension.define_macros.append(FORCE_INLINE)
        self.parallel = self.parallel or os.process_cpu_count()
        super().build_extensions()


extensions = [
    Extension(
        f"w2v_c._kernels.{source.stem}",
        [source.as_posix()],
        include_dirs=[str(KERNELS)],
        depends=[(KERNELS / "simd.h").as_posix()],
    )
    for source in sorted(KERNELS.glob("*.pyx"))
]
directives = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
    "auto_pickle": False,
}
setup(
    ext_modules=cythonize(extensions, build_dir="build/cython", compiler_directives=directives),
    cmdclass={"build_ext": BuildKernels},
)
