import io
import shlex
import sys

import pytest
from support import write_lines

from w2v_c.cli import main


@pytest.fixture
def w2v(tmp_path, monkeypatch, capsys, sentences, model):
    """Runs a command line beside corpus.txt and model.w2v, and returns its standard output."""
    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "corpus.txt", sentences)
    model.save("model.w2v")

    def w2v(line, stdin=b"", status=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            found = main(shlex.split(line))
        except SystemExit as exit:
            found = exit.code
        out, err = capsys.readouterr()
        assert found == status, err
        return err if status else out

    return w2v
