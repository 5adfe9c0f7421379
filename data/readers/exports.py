"""Where each tool's JSON keeps its conversation. A new export is one more entry in `EXPORTS`.

A path is keys and list positions, joined by full stops; `*` goes through a list, and `#` is the
position in the outermost list. A record also has the fields of those that it stands in. Where
several paths are given, with spaces between them, the first that has a value counts.
"""

import html
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Export:
    name: str
    records: str
    # Paths that must all lead somewhere, in one of the first records or above it.
    sign: str = ""
    speaker: str = (
        "role sender_role senderRole speaker_name speakerName speaker speaker_label speaker_id from author.role author.nickname "
        "author.name author sender.name sender senderName creator.name name user channel"
    )
    text: str = "content text utterance transcript value message parts sentence body"
    start: str = "start start_time startTime start_ms begin time timestamp created_at createdAt created_date sent_at date"
    end: str = "end end_time endTime end_ms"
    # What the times count, where their key does not say.
    unit: str = ""
    # Whether it is speech that a machine has heard, cut by the clock.
    is_heard: bool = False
    # By path, the values that mark a record as nobody's words. None stands for any.
    unsaid: Mapping[str, tuple[object, ...] | None] = field(default_factory=dict)
    # What stands between the pieces of a text.
    joint: str = "\n"
    # For a speaker whose name only some of the records give.
    speaker_id: str = ""
    # Says that the next record is the other speaker's.
    turn_mark: str = ""
    clean: Callable[[str], str] | None = None


def _from_slack(text: str) -> str:
    return html.unescape(re.sub(r"<(?:[^<>|]{1,2000}\|)?([^<>|]{1,2000})>", r"\1", text))


def _from_meta(text: str) -> str:
    """Facebook and Instagram write each byte of UTF-8 as a character."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text


def _heard(name: str, records: str, **paths: str) -> Export:
    return Export(name, records, is_heard=True, **paths)  # type: ignore[arg-type]


# Files that hold several conversations, and where.
COLLECTIONS = ("chats.list", "conversations", "sessions", "dialogues", "data")
_LISTS = "messages chat_messages dialog dialogue conversation conversations contents utterances turns transcript data"

# The first that fits is used.
EXPORTS = [
    _heard("AWS Transcribe", "results.audio_segments.*", speaker="speaker_label channel_label"),
    _heard("Deepgram", "results.utterances.*", speaker="channel speaker"),
    _heard("Deepgram", "results.channels.*.alternatives.0.words.*", speaker="# speaker", text="punctuated_word word"),
    _heard("AssemblyAI", "utterances.*", sign="audio_duration", unit="ms"),
    _heard("AssemblyAI", "words.*", sign="audio_duration", unit="ms"),
    _heard("whisper.cpp", "transcription.*", start="offsets.from", end="offsets.to", turn_mark="speaker_turn_next"),
    _heard("Google Speech-to-Text", "results.-1.alternatives.0.words.*", sign="word", speaker="speakerLabel speakerTag speaker_tag", text="word", start="startTime startOffset start_time", end="endTime endOffset end_time"),
    _heard("Google Speech-to-Text", "results.*", speaker="channelTag channel_tag", text="alternatives.0.transcript", start="alternatives.0.words.0.startTime alternatives.0.words.0.startOffset", end="resultEndTime"),
    _heard("Speechmatics", "results.*", speaker="channel alternatives.0.speaker", text="alternatives.0.content"),
    _heard("Azure Speech", "recognizedPhrases.*", speaker="speaker channel", text="nBest.0.display", start="offsetInTicks"),
    _heard("Azure Speech", "phrases.*", start="offsetMilliseconds"),
    _heard("Rev", "monologues.*.elements.*", text="value", start="ts", end="end_ts"),
    _heard("Gladia", "result.transcription.utterances.*"),
    _heard("FunASR", "sentence_info.*", speaker="spk", unit="ms"),
    _heard("Alibaba Cloud", "transcripts.*.sentences.*", speaker="speaker_id channel_id", start="begin_time", unit="ms"),
    _heard("JSON messages", "segments.*"),
    _heard("JSON messages", "sentences.*"),
    _heard("JSON messages", "chunks.*", start="timestamp.0", end="timestamp.1"),
    Export(
        "Slack", "messages.*", sign="ts type", speaker="user_profile.real_name user_name user", speaker_id="user", start="ts", clean=_from_slack,
        unsaid={"subtype": ("channel_join", "channel_leave", "channel_topic", "channel_purpose", "channel_name", "group_join", "bot_message", "pinned_item", "huddle_thread", "tombstone", "reminder_add", "message_changed", "message_deleted")},
    ),
    Export("Messenger", "messages.*", sign="sender_name timestamp_ms", speaker="sender_name", start="timestamp_ms", clean=_from_meta, unsaid={"call_duration": None, "is_unsent": (True,)}),
    Export("Telegram", "messages.*", sign="from_id", speaker="from from_id", text="text", joint="", unsaid={"type": ("service",), "forwarded_from": None}),
    Export("Discord", "messages.*", sign="author.discriminator", unsaid={"type": ("Call", "RecipientAdd", "RecipientRemove", "ChannelPinnedMessage", "GuildMemberJoin", "ThreadCreated")}),
    Export(
        "ChatGPT", "messages.*", sign="mapping", text="content.parts content.text", start="create_time",
        unsaid={"recipient": ("python", "browser", "web", "web.run", "bio", "dalle.text2im"), "metadata.is_visually_hidden_from_conversation": (True,), "content.content_type": ("code", "thoughts", "reasoning_recap", "user_editable_context")},
    ),
    *(Export("JSON messages", f"{key}.*", unsaid={"isUnsent": (True,)}) for key in _LISTS.split()),
    Export("JSON messages", "words.*", text="text word", is_heard=True, unsaid={"type": ("audio_event",)}),
]  # fmt: skip
