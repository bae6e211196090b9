import subprocess
import sys
from pathlib import Path

import pytest

import executa

CLIENTS = ["agent", "files", "images", "storage", "web"]


def loaded_clients(code):
    report = f"print(*(name for name in {CLIENTS} if 'executa._' + name in sys.modules))"
    command = [sys.executable, "-c", f"import sys, executa\n{code}\n{report}"]
    return subprocess.check_output(command, text=True, cwd=Path(__file__).parents[1]).split()


def test_only_the_clients_that_are_used_are_imported():
    assert loaded_clients("executa.Context(print)") == []
    assert loaded_clients("executa.Context(print).web") == ["web"]
    assert loaded_clients("from executa import Entry") == ["storage"]
    assert loaded_clients("from executa import *") == CLIENTS


def test_every_public_name_is_listed_and_no_other_is_found():
    assert set(executa.__all__) <= set(dir(executa))
    with pytest.raises(AttributeError, match="has no attribute 'Storge'"):
        executa.Storge  # noqa: B018


def test_a_client_is_kept_and_a_unit_test_can_replace_it():
    context = executa.Context(print)
    assert isinstance(context.storage, executa.Storage)
    assert context.storage is context.storage
    context.web = "stand-in"
    assert context.web == "stand-in"
