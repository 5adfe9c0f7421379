"""How a place in a session is named to people, who count turns from 1."""

from data.i18n import t


def clock(seconds: float) -> str:
    minutes, rest = divmod(max(int(seconds), 0), 60)
    return (
        f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
    )


def turn_name(index: int, time: float | None) -> str:
    return t("Turn {number}", number=index + 1) + ("" if time is None else f" · {clock(time)}")
