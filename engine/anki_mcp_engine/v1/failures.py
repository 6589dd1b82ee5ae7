"""The error codes and types of AnkiConnect's API v1, and the one that each exception stands for."""

import logging
from collections.abc import Callable
from enum import Enum
from typing import Any

from anki import errors as anki_errors

from ..errors import (
    CollectionUnavailableError,
    EngineError,
    InvalidParamsError,
    MissingError,
    UnsupportedError,
)
from ..shapes import MissingMemberError

Outcome = dict[str, Any]
"""Holds either `result` or `error`."""


class Failure(Enum):
    PARSE_ERROR = (-32700, "parseError")
    INVALID_REQUEST = (-32600, "invalidRequest")
    METHOD_NOT_FOUND = (-32601, "methodNotFound")
    INVALID_PARAMS = (-32602, "invalidParams")
    INTERNAL_ERROR = (-32603, "internalError")
    NOT_FOUND = (1001, "notFound")
    VALIDATION_FAILED = (1002, "validationFailed")
    COLLECTION_UNAVAILABLE = (1004, "collectionUnavailable")
    STALE_SESSION = (1005, "staleSession")
    UNSUPPORTED_CAPABILITY = (1006, "unsupportedCapability")
    CANCELLED = (1007, "cancelled")
    CONFLICT = (1008, "conflict")
    BUSY = (1010, "busy")
    IO_ERROR = (1012, "ioError")
    INVALID_SEARCH = (1013, "invalidSearch")
    STALE_CURSOR = (1014, "staleCursor")

    def saying(self, message: object, details: object = None) -> Outcome:
        code, kind = self.value
        data = {"type": kind} if details is None else {"type": kind, "details": details}
        return {"error": {"code": code, "message": str(message), "data": data}}


class ApiError(EngineError):
    def __init__(self, failure: Failure, message: str, details: object = None) -> None:
        super().__init__(message)
        self.outcome = failure.saying(message, details)


_FAILURES: dict[type[Exception], Failure] = {
    UnsupportedError: Failure.METHOD_NOT_FOUND,
    InvalidParamsError: Failure.INVALID_PARAMS,
    MissingError: Failure.NOT_FOUND,
    CollectionUnavailableError: Failure.COLLECTION_UNAVAILABLE,
    anki_errors.SearchError: Failure.INVALID_SEARCH,
    anki_errors.InvalidInput: Failure.VALIDATION_FAILED,
    anki_errors.FilteredDeckError: Failure.VALIDATION_FAILED,
    anki_errors.BackendIOError: Failure.IO_ERROR,
    anki_errors.SyncError: Failure.IO_ERROR,  # A broken archive raises this too.
}


def outcome_of(work: Callable[..., object], *arguments: object) -> Outcome:
    try:
        return {"result": work(*arguments)}
    except ApiError as error:
        return error.outcome
    except MissingMemberError as error:
        return Failure.INVALID_PARAMS.saying(f"missing member {error}")
    except Exception as error:
        for kind, failure in _FAILURES.items():
            if isinstance(error, kind):
                return failure.saying(error)
        logging.getLogger(__name__).exception("a method failed")
        return Failure.INTERNAL_ERROR.saying(error)
