import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.language import detect_language
from data.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["I saw Dr. Vantol at 3 p.m. on Monday.", "It cost $3.50!", "Why?"],
        ["Well... maybe not.", 'She said "Go home."', "So I went."],
        ["我睡不着。", "真的吗？！", "她说“别想了。”", "好吧"],
    ],
)
def test_splits_where_a_reader_would(sentences):
    text = (" " if sentences[0].isascii() else "").join(sentences)
    assert [text[a:b] for a, b in split_sentences(text)] == sentences


@pytest.mark.parametrize(
    "text",
    [
        "so i went home and then i slept but it was no use " * 30,
        "我就回家了然后睡觉但是没有用" * 30,
    ],
)
def test_unpunctuated_speech_is_cut_into_usable_pieces(text):
    assert max(b - a for a, b in split_sentences(text)) <= 160


@given(st.text('ab Z.?!。，我“”"\n😀', max_size=500))
def test_no_character_is_lost_or_repeated(text):
    assert "".join("".join(text[a:b] for a, b in split_sentences(text)).split()) == "".join(
        text.split()
    )


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("I just do not know what you want me to say about that, and it is late.", "en"),
        ("I do not know what to say about that, and it is very late ¯\\_(ツ)_/¯", "en"),
        ("我最近的 deadline 太多了，睡不着。", "zh"),
        ("Ich weiß nicht, was ich dazu sagen soll, und es ist schon sehr spät geworden.", "other"),
        ("最近よく眠れなくて、とてもつらいです。", "other"),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language
