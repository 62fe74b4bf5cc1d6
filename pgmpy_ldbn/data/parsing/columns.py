"""Finding a table's columns by name."""

import pandas as pd

from pgmpy_ldbn.data.hints import name_hint
from pgmpy_ldbn.data.parsing.names import cell_text, folded
from pgmpy_ldbn.data.refusals import LINE, title_hint

# pgmpy's own time-series frames call a site an "instance".
_USUAL_NAMES = {"site": ("site", "instance"), "time": ("time",)}


class Columns:
    """The columns and named index levels of a frame. Each is handed out once, for one role."""

    def __init__(self, data: pd.DataFrame) -> None:
        names = pd.Index([cell_text(name) for name in data.columns])
        if names.has_duplicates:
            raise ValueError(
                f"Two columns are named {names[names.duplicated()][0]!r}. Rename or remove one."
            )
        self._hint = title_hint(data.index)
        shadowed = set(map(folded, names))
        self._levels = {
            str(name): pd.Series(data.index.get_level_values(i), data.index, name=str(name))
            for i, name in enumerate(data.index.names)
            if name is not None and folded(str(name)) not in shadowed
        }
        self._free = self._levels | {
            name: column.rename(name) for name, (_, column) in zip(names, data.items(), strict=True)
        }
        self._spellings: dict[str, list[str]] = {}
        for name in self._free:
            self._spellings.setdefault(folded(name), []).append(name)

    def __contains__(self, name: str) -> bool:
        return bool(self._matches(name))

    def _matches(self, name: str) -> list[str]:
        return [free for free in self._spellings.get(folded(name), ()) if free in self._free]

    def take(self, name: str, role: str) -> pd.Series:
        """A column by its name, in any letter case if that leaves no doubt."""
        found = [name] if name in self._free else self._matches(name)
        if len(found) != 1:
            offered = found or [*self.unused_levels(), *(str(c.name) for c in self.rest())]
            raise ValueError(
                f"The table has no column {name!r} to use as {role}, or it already has another "
                f"role. {name_hint(name, offered)}{self._hint}"
            )
        return self._free.pop(found[0]).rename(name)

    def take_key(self, name: str | None, role: str) -> pd.Series | None:
        """The site or time column: the one named, or else one with the usual name."""
        if name is not None:
            return self.take(name, role)
        for usual in _USUAL_NAMES[role]:
            found = self._matches(usual)
            if len(found) > 1:
                raise ValueError(
                    f"Both {found[0]!r} and {found[1]!r} could be the {role}: set {role}=."
                )
            if found:
                return self._free.pop(found[0])
        return None

    def rest(self) -> list[pd.Series]:
        """The columns that have no role yet. Index levels are not among them."""
        return [column for name, column in self._free.items() if name not in self._levels]

    def unused_levels(self) -> list[str]:
        return [name for name in self._levels if name in self._free and name != LINE]
