"""A client for `interlock serve`, on the standard library. Copy this file into your project.

    from interlock import Blocked, guard

    @guard
    def http_post(url, body): ...

It uses the socket in INTERLOCK_SOCKET, by default ~/.interlock/serve.sock, or the address in INTERLOCK_URL with the
token in INTERLOCK_TOKEN, by default that in ~/.interlock/keys/serve.token.
"""

import asyncio
import dataclasses
import functools
import http.client
import inspect
import json
import os
import socket
import urllib.parse
import uuid
from typing import Any, Callable, Dict, Optional

__all__ = ["Blocked", "check_call", "check_result", "guard"]

TIMEOUT_SECONDS = 30


class Blocked(Exception):
    """The call did not run, or its result is withheld. Its text is worded for the model."""

    def __init__(self, decision: Dict[str, Any]) -> None:
        super().__init__(decision.get("message", "Interlock refused this call."))
        self.verdict: str = decision.get("verdict", "deny")
        self.rules: list = decision.get("rules", [])
        self.review_id: Optional[str] = decision.get("reviewId")


class _OverSocket(http.client.HTTPConnection):
    def __init__(self, path: str) -> None:
        super().__init__("localhost", timeout=TIMEOUT_SECONDS)
        self._path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(self.timeout)
        self.sock.connect(self._path)


def _plain(value: Any) -> Any:
    if isinstance(value, (bytes, bytearray)):
        return value.decode("latin-1")
    if isinstance(value, (set, frozenset)):
        return list(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    return value.model_dump() if hasattr(value, "model_dump") else str(value)


def _view(value: Any) -> Any:
    return json.loads(json.dumps(value, default=_plain), parse_constant=str)


def _carried(value: Any, after: Any) -> Any:
    """The value with the guard's changes. What did not change is the very same object."""
    if _view(value) == after:
        return value
    if isinstance(value, dict) and isinstance(after, dict):
        return {key: _carried(value.get(key), item) for key, item in after.items()}
    if type(value) in (list, tuple) and isinstance(after, list) and len(value) == len(after):
        return type(value)(map(_carried, value, after))
    return after.encode("latin-1", "replace") if isinstance(value, bytes) and isinstance(after, str) else after


def _post(route: str, fields: Dict[str, Any]) -> Dict[str, Any]:
    state = os.environ.get("INTERLOCK_HOME") or os.path.expanduser("~/.interlock")
    url = os.environ.get("INTERLOCK_URL")
    headers = {"Content-Type": "application/json"}
    try:
        if url:
            connection = http.client.HTTPConnection(urllib.parse.urlsplit(url).netloc, timeout=TIMEOUT_SECONDS)
            token = os.environ.get("INTERLOCK_TOKEN")
            if not token:
                with open(f"{state}/keys/serve.token", encoding="utf-8-sig") as file:
                    token = file.read()
            headers["Authorization"] = f"Bearer {token.strip()}"
        else:
            connection = _OverSocket(os.environ.get("INTERLOCK_SOCKET") or f"{state}/serve.sock")
        try:
            connection.request("POST", route, json.dumps(_view(fields)), headers)
            answer = json.load(connection.getresponse())
        finally:
            connection.close()
        if isinstance(answer.get("allowed"), bool):
            return answer
        cause = answer.get("error")
    except (OSError, ValueError, TypeError, AttributeError, RecursionError, http.client.HTTPException) as error:
        cause = f"{error}. Is `interlock serve` running?"
    return {"allowed": False, "verdict": "deny", "rules": [], "message": f"Interlock could not check this, so it was refused: {cause}"}


def check_call(tool: str, args: Dict[str, Any], *, id: Optional[str] = None, scope: Optional[str] = None) -> Dict[str, Any]:
    """Gives `allowed`, `verdict`, `args`, `rules` and `message`. With no answer from the server, it is not allowed."""
    return _post("/v1/check-call", {"tool": tool, "args": args, "id": id, "scope": scope})


def check_result(tool: str, args: Dict[str, Any], result: Any, *, id: Optional[str] = None, scope: Optional[str] = None) -> Dict[str, Any]:
    """Gives `allowed`, `result`, `rules` and `message`."""
    return _post("/v1/check-result", {"tool": tool, "args": args, "result": result, "id": id, "scope": scope})


class _Call:
    """One call of a guarded function, with its arguments by name."""

    def __init__(self, function: Callable, tool: str, scope: Optional[str], args: tuple, kwargs: dict) -> None:
        self.bound = inspect.signature(function).bind(*args, **kwargs)
        self.bound.apply_defaults()
        parameters = self.bound.signature.parameters.values()
        self.rest = next((each.name for each in parameters if each.kind is each.VAR_KEYWORD), None)
        named = {name: value for name, value in self.bound.arguments.items() if name not in ("self", "cls", self.rest)}
        self.args = {**self.bound.arguments.get(self.rest, {}), **named}
        self.tool = tool
        self.tags = {"id": uuid.uuid4().hex, "scope": scope}

    def admit(self) -> inspect.BoundArguments:
        decision = check_call(self.tool, self.args, **self.tags)
        if not decision["allowed"]:
            raise Blocked(decision)
        for name, value in _carried(self.args, decision["args"]).items():
            if name in self.bound.arguments and name != self.rest:
                self.bound.arguments[name] = value
            elif self.rest:
                self.bound.arguments[self.rest][name] = value
            else:
                raise Blocked({"message": f'Interlock would set "{name}", which {self.tool} does not take.'})
        return self.bound

    def checked(self, result: Any) -> Any:
        decision = check_result(self.tool, self.args, result, **self.tags)
        if not decision["allowed"]:
            raise Blocked(decision)
        return _carried(result, decision.get("result"))


def guard(function: Any = None, *, name: Optional[str] = None, scope: Optional[str] = None) -> Callable:
    """Guards a function or coroutine, as `@guard`, `@guard("tool_name")` or `@guard(name=..., scope=...)`."""
    if not callable(function):
        return functools.partial(guard, name=name or function, scope=scope)
    tool = name or function.__name__

    @functools.wraps(function)
    def plain(*args: Any, **kwargs: Any) -> Any:
        call = _Call(function, tool, scope, args, kwargs)
        bound = call.admit()
        return call.checked(function(*bound.args, **bound.kwargs))

    @functools.wraps(function)
    async def awaited(*args: Any, **kwargs: Any) -> Any:
        call = _Call(function, tool, scope, args, kwargs)
        bound = await asyncio.to_thread(call.admit)
        return await asyncio.to_thread(call.checked, await function(*bound.args, **bound.kwargs))

    return awaited if inspect.iscoroutinefunction(function) else plain
