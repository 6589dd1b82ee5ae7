from typing import Any

from anki.buildinfo import version

from ... import limits
from ...registry import METHODS, method
from ..schema import document


@method("api.describe", "read")
def describe() -> dict[str, Any]:
    """List the methods of this Anki, with their schemas and its limits."""
    return {
        "apiMajor": 1,
        "ankiVersion": version,
        "schema": document(),
        "methods": [
            {"name": name, "available": operation.lack is None, "reason": operation.lack}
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
