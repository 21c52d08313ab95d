"""A small study, as Jupyter and other tools write it."""

import json
import struct
import zlib
from base64 import b64encode

NOTEBOOK = "study.ipynb"


def plot(shade):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    head = b"IHDR" + struct.pack(">IIBBBBB", 90, 60, 8, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress((b"\0" + bytes([shade]) * 90) * 60, 0)
    return b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (head, pixels, b"IEND")))).decode()


def code_cell(source, *outputs, count=1):
    fields = {"execution_count": count, "metadata": {}, "outputs": list(outputs)}
    return {"cell_type": "code", **fields, "source": source.splitlines(keepends=True)}


def markdown_cell(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(keepends=True)}


def study(limit=0.5, run=1, plots=3):
    cells = [markdown_cell('# Late orders\n\nAn order is "late" after $d_i > 3$ days.')]
    for n in range(plots):
        data = {"image/png": plot(run * 60 + n), "text/plain": ["<Figure>"]}
        picture = {"data": data, "metadata": {}, "output_type": "display_data"}
        cells.append(code_cell(f"rows_{n} = load({n})\nplot(rows_{n})", picture, count=run * 9 + n))
    printed = {"name": "stdout", "output_type": "stream", "text": [f"late: {limit * 8}\n", "ok\n"]}
    cells.append(code_cell(f'limit = {limit}\nprint("late:", share(limit))', printed))
    kernel = {"kernelspec": {"language": "python", "name": "python3"}}
    return {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}


def written(notebook, style="jupyter"):
    """With a string for each line of source, a string for each cell, or all on one line."""
    if style == "strings":
        cells = [{**cell, "source": "".join(cell["source"])} for cell in notebook["cells"]]
        notebook = {**notebook, "cells": cells}
    return json.dumps(notebook, indent=None if style == "one line" else 1) + "\n"
