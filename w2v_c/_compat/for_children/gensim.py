"""Leads `import gensim` to w2v_c in a child process. Only `patch_gensim` puts this folder on `sys.path`."""

import sys
from importlib import import_module

from w2v_c._compat import standin

del sys.modules["gensim"]
standin.install()
import_module("gensim")  # an import returns what it finds in sys.modules at its end
