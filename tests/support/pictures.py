"""Real PNG files, made on the spot."""

import random
import struct
import zlib


def png(width=300, height=200, noise=False):
    """Noise does not compress, which makes a large file."""

    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    def row(y):
        return (
            random.Random(y).randbytes(3 * width) if noise else bytes([y % 256, 150, 200]) * width
        )

    pixels = zlib.compress(b"".join(b"\0" + row(y) for y in range(height)))
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )
