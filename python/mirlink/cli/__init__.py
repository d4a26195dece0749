"""The `mirlink` command. Nothing here loads NumPy or pandas until a command runs."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import typer

from mirlink.cli.app import app
from mirlink.cli.console import note

_USER_ERRORS = (ValueError, TypeError, LookupError, OSError, MemoryError, ImportError)
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command and exit; warnings and errors take one line each on standard error."""
    given = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as in files; Windows' default has no β
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _report("warning", message)
        sys.exit(_run(given or ["--help"]))


def _run(arguments: list[str]) -> int:
    try:
        status = app(arguments, prog_name="mirlink", standalone_mode=False)
    except typer.TyperException as error:
        _report("error", error.format_message())
        return error.exit_code
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except _USER_ERRORS as error:
        if os.environ.get("MIRLINK_DEBUG"):
            raise
        _report("error", _describe(error))
        return 1
    if status == _INTERRUPTED:
        note("interrupted")
    return status if isinstance(status, int) else 0


def _describe(error: Exception) -> object:
    if isinstance(error, KeyError) and error.args:
        return error.args[0]  # str() would add quotes
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error) or type(error).__name__


def _report(level: str, message: object) -> None:
    note(f"{level}: {' '.join(line.strip() for line in str(message).splitlines())}")
