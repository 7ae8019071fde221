"""Sphinx's settings: `sphinx-build -W -c docs . build/site`, from the top of the repository.

The source is the repository itself, so the pages link to each other as they do when read there.
"""

import shutil
import sys
from pathlib import Path

import w2v_c

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS))

from reference_pages import MODULES, short_name, top_modules, write_reference  # noqa: E402

# The sidebar. A page that is not named here comes at the end of "Guides".
SECTIONS = {
    "Start": "tutorial gensim models",
    "Guides": """corpora tables preprocessing doc2vec fine-tuning long-runs alignment search similarity sklearn
        downloads""",
    "Reference": "api cli formats",
    "Project": "performance architecture",
}

project = "w2v_c"
release = w2v_c.__version__
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/reference/*.rst"]
exclude_patterns = [".*", "build"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]

myst_heading_anchors = 3
smartquotes_action = "D"  # dashes alone: quotes in docstrings are Python's
default_role = "py:obj"
autodoc_typehints = "none"  # the docstrings give the types in words
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autosummary_generate = False
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_param = False
napoleon_use_rtype = False
python_maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"w2v_c {release}"
html_show_copyright = False
html_copy_source = False


def toctree(pages, *options):
    return "\n".join(["", "```{toctree}", *options, "", *pages, "```", ""])


def add_navigation(app, name, source):
    """Add the tables of contents and the links to the reference, which would be clutter in the Markdown files."""
    if name == root_doc:
        pages = {page.stem for page in DOCS.glob("*.md")}
        sections = {title: [page for page in names.split() if page in pages] for title, names in SECTIONS.items()}
        sections["Guides"] += sorted(pages.difference(*sections.values()))
        for title, names in sections.items():
            paths = [f"docs/{page}" for page in names] + (["CHANGELOG"] if title == "Project" else [])
            source[0] += toctree(paths, ":hidden:", f":caption: {title}")
    elif name == "docs/api":
        entries = [f"{short_name(module)} <reference/{module}>" for module in top_modules()]
        source[0] += toctree(entries, ":hidden:")
        for module in MODULES:
            source[0] = source[0].replace(f"`{module}`", f"{{py:mod}}`{module}`")


def link_by_last_name(app, env, node, text):
    """Link a `Class` or `Class.method` in a docstring, whichever module has it."""
    if node["refdomain"] == "py" and node["reftarget"][:1].isupper():
        node["refspecific"] = True
        found = env.domains["py"].resolve_any_xref(env, node["refdoc"], app.builder, node["reftarget"], node, text)
        return found[0][1] if len(found) == 1 else None


def add_index_page(app, error):
    if error is None and app.builder.name == "html":
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app):
    write_reference(DOCS / "reference")
    app.connect("source-read", add_navigation)
    app.connect("missing-reference", link_by_last_name)
    app.connect("build-finished", add_index_page)
