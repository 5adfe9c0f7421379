"""Talk time, silences and interruptions, in words."""

from analytics.timing import SILENCE_SECONDS, Pace
from data.i18n import t
from data.places import clock
from data.taxonomy import CLIENT, COUNSELOR


def pace_lines(pace: Pace) -> list[str]:
    by_counselor = sum(x.role == COUNSELOR for x in pace.interruptions)
    return [
        t(
            "The counselor spoke for {counselor} and the client for {client}: the counselor's share of the time is {share:.0%}.",
            counselor=clock(pace.talk[COUNSELOR]),
            client=clock(pace.talk[CLIENT]),
            share=pace.counselor_share,
        ),
        t(
            "Silences of {seconds:g} s or more: {count}. The counselor ended {ended} of them.",
            seconds=SILENCE_SECONDS,
            count=len(pace.silences),
            ended=sum(x.role == COUNSELOR for x in pace.silences),
        ),
        t(
            "Possible interruptions: {counselor} by the counselor, {client} by the client.",
            counselor=by_counselor,
            client=len(pace.interruptions) - by_counselor,
        ),
    ]


def pace_caution() -> str:
    return t(
        "A silence is any time with no words, so it can hold crying or speech that was missed. Unless each speaker has a channel, most interruptions are missed."
    )
