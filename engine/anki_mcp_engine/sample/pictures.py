"""Draws striped pictures, such as flags, as PNG files."""

import struct
import zlib
from collections.abc import Sequence

_WIDTH, _HEIGHT = 180, 120
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BITS_PER_CHANNEL, _RGB = 8, 2
_UNFILTERED_ROW = b"\x00"


def draw_stripes(colours: Sequence[str]) -> bytes:
    """Equal upright stripes, from left to right. A colour is six hex digits."""
    pixels = [bytes.fromhex(colour) for colour in colours]
    row = b"".join(pixels[x * len(pixels) // _WIDTH] for x in range(_WIDTH))
    header = struct.pack(">IIBBxxx", _WIDTH, _HEIGHT, _BITS_PER_CHANNEL, _RGB)
    image = zlib.compress((_UNFILTERED_ROW + row) * _HEIGHT)
    return _SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", image) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
