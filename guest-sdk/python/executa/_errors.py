"""The ways in which a call fails."""

from typing import Any

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
FILE_TOO_LARGE = -32025
HTTP_REFUSED = -32090
HTTP_FAILED = -32091
UPLOAD_TOO_LARGE = -32204


class ToolError(Exception):
    """An expected failure, such as "no such city". The caller gets `success: false`."""

    def __init__(self, message: str, details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.details = details


class ArgumentError(Exception):
    """Refuses an argument. The caller gets error -32602, which names the parameter."""

    def __init__(self, parameter: str, problem: str) -> None:
        super().__init__(f"invalid argument `{parameter}`: {problem}")
        self.parameter = parameter


class AnnaError(ToolError):
    """Anna's error for a reverse call. Left uncaught, it is an expected failure.

    `name` is the symbolic name, such as `STORAGE_NOT_GRANTED`, if Anna gave one.
    """

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        self.code = code
        self.message = message
        self.data = data
        self.name: str | None = data.get("errorCode") if isinstance(data, dict) else None
        details: dict[str, Any] = {"code": code}
        if self.name:
            details["errorCode"] = self.name
        super().__init__(f"{self.name or code}: {message}", details)
