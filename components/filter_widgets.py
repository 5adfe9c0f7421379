"""Widgets that show the shared selection, and write to it only when the viewer changes them."""

import datetime as dt

import pandas as pd
import streamlit as st

from analytics.outcomes import MOST_GROUPS
from components import address
from components.sign_in import workspace
from data.i18n import t

_MOST_NAMES_SPELLED_OUT, _MOST_LEVELS = 8, 200


class Filters:
    def __init__(self) -> None:
        self._workspace, self._chosen = workspace(), address.selection()
        self.spelled_out: list[str] = []
        self.has_unknown = False

    def _key(self, name: str) -> str:
        return f"filter_{name}_{st.session_state.get('filter_round', 0)}"

    def names(
        self,
        name: str,
        title: str,
        values: "pd.Series[str]",
        offered: "pd.Series[str] | None" = None,
    ) -> tuple[str, ...]:
        """What is chosen stays among the options, even if the other filters rule it out."""
        known = {
            self._workspace.opaque_id(value): value for value in sorted(values.dropna().unique())
        }
        fitting = set(values if offered is None else offered)
        options = {
            id_: value
            for id_, value in known.items()
            if value in fitting or id_ in self._chosen[name]
        }
        return tuple(known.get(id_, id_) for id_ in self.several(name, title, options))

    def several(self, name: str, title: str, options: dict[str, str]) -> tuple[str, ...]:
        chosen, key = list(dict.fromkeys(self._chosen[name])), self._key(name)
        unknown = [id_ for id_ in chosen if id_ not in options]
        options = options | {
            id_: t("unknown {number}", number=n) for n, id_ in enumerate(unknown, 1)
        }
        self.has_unknown |= bool(unknown)
        st.session_state[key] = chosen
        st.multiselect(
            title,
            options,
            format_func=lambda id_: options.get(id_, id_),
            key=key,
            placeholder=t("All"),
            on_change=lambda: self._chosen.update({name: st.session_state[key]}),
        )
        if chosen:
            more = len(chosen) - _MOST_NAMES_SPELLED_OUT
            shown = [options[id_] for id_ in chosen[:_MOST_NAMES_SPELLED_OUT]] + [f"+{more}"] * (
                more > 0
            )
            self.spelled_out.append(f"{title}: {', '.join(shown)}")
        return tuple(chosen)

    def levels(self, levels: dict[str, list[str]]) -> tuple[tuple[str, str], ...]:
        if not (levels or self._chosen["level"]):
            return ()
        pairs = ((name, x) for name, own in levels.items() for x in own[:_MOST_LEVELS])
        known = {self._workspace.opaque_id(repr(pair)): pair for pair in pairs}
        chosen = self.several(
            "level", t("Variable"), {id_: " = ".join(x) for id_, x in known.items()}
        )
        return tuple(known[id_] for id_ in chosen if id_ in known)

    def group_by(self, levels: dict[str, list[str]]) -> str | None:
        known = {
            self._workspace.opaque_id(name): name
            for name, own in levels.items()
            if len(own) <= MOST_GROUPS
        }
        if not known:
            return None
        st.session_state[key := self._key("by")] = chosen = next(
            (x for x in self._chosen["by"] if x in known), None
        )
        st.selectbox(
            t("Group by"), known, None, format_func=known.__getitem__, key=key, placeholder=t("Nothing"),
            on_change=lambda: self._chosen.update(by=list(filter(None, [st.session_state[key]]))),
        )  # fmt: skip
        return known.get(chosen or "")

    def switch(self, name: str, title: str, spelled_out: str) -> bool:
        st.session_state[key := self._key(name)] = is_on = bool(self._chosen[name])
        st.toggle(
            title,
            key=key,
            on_change=lambda: self._chosen.update({name: ["1"] * st.session_state[key]}),
        )
        self.spelled_out += [spelled_out] * is_on
        return is_on

    def day(self, name: str, title: str) -> dt.date | None:
        key, day = self._key(name), None
        for text in self._chosen[name][:1]:
            try:
                day = dt.date.fromisoformat(text)
            except ValueError:
                self.has_unknown = True
            self.spelled_out.append(f"{title}: {day or '?'}")
        st.session_state[key] = day
        st.date_input(
            title,
            None,
            dt.date.min,
            dt.date.max,
            key=key,
            format="YYYY-MM-DD",
            on_change=lambda: self._chosen.update(
                {name: [str(x) for x in [st.session_state[key]] if x]}
            ),
        )
        return day
