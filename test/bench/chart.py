"""Draws the comparison as an SVG: each of our figures as a share of the peer's."""

from typing import NamedTuple, Sequence

_WIDTH, _ROW_HEIGHT, _BARS_X, _BARS_WIDTH = 760, 26, 240, 320
_PEER_COLOUR, _OUR_COLOUR = "#d0d7de", "#0969da"


class Row(NamedTuple):
    title: str
    unit: str
    peer: float
    ours: float


def _text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y + 13}" text-anchor="{anchor}">{content}</text>'


def _bar(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def _row(row: Row, y: int) -> list[str]:
    scale = _BARS_WIDTH / max(row.peer, row.ours)
    return [_text(_BARS_X - 10, y, row.title, "end"),
            _bar(_BARS_X, y, row.peer * scale, 18, _PEER_COLOUR),
            _bar(_BARS_X, y + 4, row.ours * scale, 10, _OUR_COLOUR),
            _text(_BARS_X + _BARS_WIDTH + 10, y, f"{row.ours:.3g} / {row.peer:.3g} {row.unit}")]


def draw(rows: Sequence[Row]) -> str:
    height = (len(rows) + 2) * _ROW_HEIGHT
    shapes = [_bar(0, 0, _WIDTH, height, "white"),  # Readable on a dark page too.
              _bar(_BARS_X, 14, 10, 10, _OUR_COLOUR), _text(_BARS_X + 16, 10, "node-warden"),
              _bar(_BARS_X + 120, 14, 10, 10, _PEER_COLOUR),
              _text(_BARS_X + 136, 10, "node-lifecycle controller (shorter is better)")]
    for number, row in enumerate(rows):
        shapes += _row(row, 42 + number * _ROW_HEIGHT)
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
                      'font-family="sans-serif" font-size="13">', *shapes, "</svg>\n"])
