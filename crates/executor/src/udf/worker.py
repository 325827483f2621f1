"""Loads one function and runs it on batches. `job.rs` describes the exchange. It runs on Python 3.8 and later."""

from __future__ import annotations

import mmap
import os
import pickle
import sys
from array import array
from types import ModuleType

TYPE_CHECKING = False  # Importing `typing` would take as long as starting Python does.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

DONE = b"\x01exl: done\x01\n"
ARGUMENT, ELEMENT = 0, 1
SERIES_FACTS = ("periods", "start", "frequency")


class ScriptError(Exception):
    """A fault that has no traceback worth showing."""


class Worker:
    def __init__(self, name: str, skeleton: str, returns: str, path: str, progress: memoryview) -> None:
        self.returns, self.progress = returns, progress
        self.module = load(path)
        self.main = self.function("map" if skeleton == "reduce" else name)
        if skeleton == "reduce":
            self.combine = self.function("reduce")
            self.finish = getattr(self.module, "finish", lambda state: state)
        if skeleton == "series":
            self.facts = [fact for fact in SERIES_FACTS if fact in required_parameters(self.main)[1:]]
        if name != "setup" and callable(getattr(self.module, "setup", None)):
            self.module.setup()

    def function(self, name: str) -> Callable[..., Any]:
        function = getattr(self.module, name, None)
        if not callable(function):
            raise ScriptError(f"the file defines no function `{name}`")
        return function

    def run(self, operation: str, is_lenient: bool, arguments: list[Any]) -> bytes:
        call = self.main if operation == "map" else getattr(self, operation)
        if is_lenient:
            call = forgiving(call)
        progress = self.progress
        results = [call(argument) for progress[ARGUMENT], argument in enumerate(arguments)]
        progress[ELEMENT] = -1
        reply = self.written(results, self.returns == "double" and operation not in ("part", "series"))
        progress[ARGUMENT] = -1
        return reply

    def series(self, series: dict[str, Any]) -> Any:
        results = self.main(series["values"], **{fact: series[fact] for fact in self.facts})
        return list(results) if hasattr(results, "__next__") else results

    def fold(self, first: Callable[[Any], Any], values: list[Any]) -> Any:
        progress, combine = self.progress, self.combine
        progress[ELEMENT] = 0
        state = first(values[0])
        for progress[ELEMENT], value in enumerate(values[1:], 1):
            state = combine(state, first(value))
        progress[ELEMENT] = -1
        return state

    def reduce(self, values: list[Any]) -> Any:
        return self.finish(self.fold(self.main, values))

    def part(self, values: list[Any]) -> str | None:
        state = self.fold(self.main, values)
        try:
            return pickle.dumps(state).hex()
        except (pickle.PicklingError, TypeError, AttributeError, RecursionError):
            return None

    def merge(self, states: list[str]) -> Any:
        return self.finish(self.fold(lambda state: pickle.loads(bytes.fromhex(state)), states))

    def written(self, results: list[Any], are_doubles: bool) -> bytes:
        if are_doubles:
            try:
                return b"d" + array("d", results).tobytes()
            except (TypeError, ValueError, OverflowError):
                pass
        import json

        try:
            text = json.dumps(results, allow_nan=False, separators=(",", ":"))
        except (TypeError, ValueError):
            text = json.dumps([plain(result) for self.progress[ARGUMENT], result in enumerate(results)])
        return b"j" + text.encode()


def load(path: str) -> ModuleType:
    """Runs the file as a module, with its folder on the path, and writes no cache beside it."""
    sys.dont_write_bytecode = True
    sys.argv = [path]
    # After the standard library, which a script called `tokenize.py` or `statistics.py` would otherwise hide.
    installed = (place for place, folder in enumerate(sys.path) if folder.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), os.path.dirname(path))
    module = sys.modules["exl_udf"] = ModuleType("exl_udf")
    module.__file__ = path
    with open(path, "rb") as file:
        source = file.read()
    exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)  # noqa: S102
    return module


def required_parameters(function: Callable[..., Any]) -> list[str]:
    import inspect

    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return []
    return [parameter.name for parameter in parameters if parameter.default is parameter.empty]


def forgiving(call: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def attempt(argument: Any) -> Any:
        try:
            return call(argument)
        except Exception:  # noqa: BLE001
            return None

    return attempt


def plain(value: Any) -> Any:
    """The value in the types that JSON has. A number that is not finite is null."""
    import datetime
    import math

    if value is None or isinstance(value, (bool, int, str)):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, datetime.datetime) and (offset := value.utcoffset()) is not None:
        value = value.replace(tzinfo=None) - offset
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [plain(item) for item in value]
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if hasattr(value, "__float__"):
        return plain(float(value))
    raise ScriptError(f"it returned a `{type(value).__name__}`, which a record or a cube cannot hold")


def explained(error: BaseException) -> str:
    """The traceback without the frames of this file."""
    import traceback

    if isinstance(error, ScriptError):
        return str(error)
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def replies(folder: str, orders: Iterable[str], arguments: list[str]) -> Iterable[bytes]:
    name, skeleton, returns, path = arguments
    with open(os.path.join(folder, "progress"), "r+b") as file:
        progress = memoryview(mmap.mmap(file.fileno(), 0)).cast("i")
    try:
        worker = Worker(name, skeleton, returns, path, progress)
        yield b""
        for order in orders:
            operation, mode = order.split()
            with open(os.path.join(folder, "request"), "rb") as file:
                batch = pickle.loads(file.read())
            yield worker.run(operation, mode == "lenient", batch)
    except Exception as error:  # noqa: BLE001
        yield b"e" + explained(error).encode(errors="replace")
        # The reply must be read while the process is still there.
        for _ in orders:
            pass


def main() -> None:
    folder, *arguments = sys.argv[1:]
    # The script gets no input, and what it prints goes to standard error, whatever it does to `sys`.
    orders, signals = os.fdopen(os.dup(0)), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    printed = sys.stdout = os.fdopen(1, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)
    for reply in replies(folder, orders, arguments):
        if not printed.closed:
            printed.flush()
        with open(os.path.join(folder, "reply"), "wb") as file:
            file.write(reply)
        os.write(signals, DONE)


if __name__ == "__main__":
    main()
