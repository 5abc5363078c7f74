"""Runs one job of Tabloom's in a folder of its own. `python.rs` has the shapes of a job and its outcome."""

import ast
import contextlib
import contextvars
import importlib
import importlib.util
import io
import json
import os
import sys
import tempfile
import traceback
import types
from collections.abc import Iterator
from typing import Any

ERROR_MODULE = "Middleware.workflows.tools.dynamic_module_loader"
CODE_FILE = "<code>"
MOST_PRINTED = 1_000_000


class DynamicModuleError(Exception):
    """Its message becomes the node's output."""

    def __init__(self, message: object, module_name: object = None, details: object = None) -> None:
        super().__init__(message)
        self.message, self.module_name, self.details = message, module_name, details


class Printed(io.StringIO):
    """Stops growing, so that a loop that prints cannot fill the memory."""

    def write(self, text: str) -> int:
        room = MOST_PRINTED - self.tell()
        if room >= 0:
            super().write(text if len(text) <= room else text[:room] + "\n[The rest is left out.]")
        return len(text)


def add_error_module() -> None:
    parts = ERROR_MODULE.split(".")
    for count in range(1, len(parts) + 1):
        module = types.ModuleType(".".join(parts[:count]))
        module.__path__ = []
        sys.modules[module.__name__] = module
        if count > 1:
            setattr(sys.modules[".".join(parts[: count - 1])], parts[count - 1], module)
    setattr(sys.modules[ERROR_MODULE], "DynamicModuleError", DynamicModuleError)


def is_from(root: str, module: object) -> bool:
    """A folder with no __init__.py is a module with no origin."""
    spec = getattr(module, "__spec__", None)
    places = [getattr(spec, "origin", None), *(getattr(spec, "submodule_search_locations", None) or [])]
    return any(str(place).startswith(root) for place in places)


@contextlib.contextmanager
def folder_with(files: dict[str, str]) -> Iterator[str]:
    """The interpreter may run further jobs, which must find neither these files nor their modules."""
    search_path = list(sys.path)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        root = os.getcwd() + os.sep
        for path, text in files.items():
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            with open(path, "w", encoding="utf-8", newline="") as file:
                file.write(text)
        sys.path.insert(0, root)
        importlib.invalidate_caches()
        try:
            yield root
        finally:
            for name in [name for name, module in list(sys.modules.items()) if is_from(root, module)]:
                del sys.modules[name]
            sys.path[:] = search_path


def invoke_module(root: str, path: str, args: list[str], kwargs: dict[str, str]) -> str:
    sys.path.insert(0, os.path.dirname(root + path))
    name = os.path.splitext(os.path.basename(path))[0]
    loader = importlib.machinery.SourceFileLoader(name, root + path)
    module = importlib.util.module_from_spec(importlib.util.spec_from_file_location(name, root + path, loader=loader))
    sys.modules.setdefault(name, module)
    try:
        loader.exec_module(module)
        if not callable(getattr(module, "Invoke", None)):
            raise NameError(f"{path} has no function Invoke. Add: def Invoke(*args, **kwargs)")
        return str(module.Invoke(*args, **kwargs))
    except DynamicModuleError as error:
        return str(error.message)


def run_code(code: str) -> str:
    """As in a notebook, the value of a last expression is the result."""
    tree, names = ast.parse(code, CODE_FILE), {"__name__": "__main__"}
    last = tree.body.pop().value if tree.body and isinstance(tree.body[-1], ast.Expr) else ast.Constant(None)
    exec(compile(tree, CODE_FILE, "exec"), names)
    value = eval(compile(ast.fix_missing_locations(ast.Expression(last)), CODE_FILE, "eval"), names)
    return "" if value is None else str(value)


def described(error: BaseException, root: str) -> str:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    words = str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
        words = error.msg
    elif isinstance(error, ModuleNotFoundError) and error.name:
        words = f"the package {error.name} is not available. Only the standard library and the .py files beside the code can be imported."
    own = [f"{file}, line {line}: " for file, line in places if file.startswith((root, CODE_FILE))]
    return f"{own[-1] if own else ''}{type(error).__name__}: {words}".replace(root, "").removeprefix(f"{CODE_FILE}, ")


def Invoke(job_json: str) -> str:
    job: dict[str, Any] = json.loads(job_json)
    task, printed = job["task"], Printed()
    add_error_module()
    with folder_with(job["files"]) as root, contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        try:
            # A context of its own, so that a setting such as decimal's precision ends with the job.
            run = contextvars.Context().run
            result = {"Ok": run(run_code, task["code"]) if "code" in task else run(invoke_module, root, **task["module"])}
        except BaseException as error:
            result = {"Err": described(error, root)}
    outcome = json.dumps({"printed": printed.getvalue(), "result": result}, ensure_ascii=False)
    # Half of a surrogate pair is valid in Python, and not in JSON.
    return outcome.encode(errors="replace").decode()
