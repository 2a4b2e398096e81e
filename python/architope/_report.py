"""A report that can be saved, or shown in a notebook."""

import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Report:
    """An HTML page. A notebook shows it in place."""

    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        from html import escape

        # In a frame, so that its styles stay out of the notebook.
        style = "width:100%;height:720px;border:0"
        return f'<iframe srcdoc="{escape(self.html)}" style="{style}"></iframe>'
