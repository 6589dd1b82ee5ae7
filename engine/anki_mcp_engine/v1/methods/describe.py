from typing import Any

from anki.buildinfo import version

from ... import limits
from ...registry import METHODS, method
from ..schema import document

ENGINE_PROTOCOL = 2
"""Raise it when an `engine.*` method changes. The server asks users of an older add-on to update it."""


@method("api.describe", "read")
def describe() -> dict[str, Any]:
    """List the methods of this Anki, with their schemas and its limits."""
    return {
        "apiMajor": 1,
        "engineProtocol": ENGINE_PROTOCOL,
        "ankiVersion": version,
        "schema": document(),
        "methods": [
            {
                "name": name,
                "available": operation.unavailable_reason is None,
                "reason": operation.unavailable_reason,
            }
            for name, operation in sorted(METHODS.items())
        ],
        "limits": {
            "maxRequestBytes": limits.MAX_REQUEST_BYTES,
            "maxBatchItems": limits.MAX_BATCH_ITEMS,
            "maxPageSize": limits.MAX_PAGE_SIZE,
            "operationRetentionSeconds": limits.OPERATION_RETENTION_SECONDS,
            "maxActiveOperations": limits.MAX_ACTIVE_OPERATIONS,
            "maxRetainedOperations": limits.MAX_RETAINED_OPERATIONS,
            "maxMediaBytes": limits.MAX_MEDIA_BYTES,
        },
    }
