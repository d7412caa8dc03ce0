"""Fails each test in which clinic finds an error. 'clinic run --fail-tests' puts this plugin on Python's path.

The processes of the run leave the errors of a test beside this file, under the hash of the test's name.
"""
from __future__ import annotations

import ctypes
import hashlib
import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

DIRECTORY = Path(__file__).parent
LIBRARY = (DIRECTORY.parent / "clinic-loader").resolve().parent / "libclinic.so"


def finish_commands() -> None:
    """Lets the kernels end that the test has launched and not waited for, so that their errors are known."""
    try:
        library = ctypes.CDLL(str(LIBRARY), mode=os.RTLD_NOLOAD)
    except OSError:
        return  # This process has not used OpenCL.
    library.clinic_finish_commands()


def take_errors(test: str) -> str:
    """Returns the errors that a test has had since the last call."""
    name = os.fsencode(test.replace("\0", "(null)"))  # as pytest writes it in PYTEST_CURRENT_TEST
    path = DIRECTORY / hashlib.sha256(name).hexdigest()
    if not path.exists():
        return ""
    errors = path.read_text(encoding="utf-8", errors="replace")
    path.unlink()
    return errors


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """Is called after each of a test's three phases: its setup, its call and its teardown."""
    report = (yield).get_result()
    finish_commands()
    errors = take_errors(item.nodeid)
    if errors and report.passed:
        report.outcome = "failed"
        report.longrepr = errors
        # clinic has printed the same text, which pytest would show again as the test's output.
        report.sections = [(title, rest) for title, text in report.sections if (rest := text.replace(errors, ""))]
    elif errors:
        report.sections.append(("Errors that clinic has found", errors))
