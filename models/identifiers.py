"""Find what could identify someone: names by established taggers, numbers and addresses by form.

English names come from dslim/bert-base-NER, Chinese names from jieba's tagger and phone numbers
from libphonenumber. All run on this machine. docs/privacy.md gives the measured recall.
"""

import re
import threading
import warnings
from collections.abc import Container, Iterator, Sequence
from functools import cache
from typing import Any

from data.folding import simplified
from data.home import home_folder
from data.i18n import t
from data.language import HAN, count_han
from data.progress import Progress, quietly
from data.sentences import split_sentences
from models.bases import WEIGHTS, fetch_base
from models.devices import limit_threads

TAGGER = ("dslim/bert-base-NER", "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc")
TAGGER_FILES = ("config.json", "vocab.txt", "tokenizer_config.json", WEIGHTS)

_STREET = "street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|court|ct|way|place|pl|terrace|close|crescent|square|gardens|highway|parkway|circle|row|mews|grove|trail"
_FLAT = r"(?i:flat|apt\.?|apartment|unit|suite|#) ?\d\w{0,4}"
_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]{2} \d{5}(?:-\d{4})?"
_NUMERAL = "[0-9０-９一二三四五六七八九十百A-Za-z-]"
# The little words that may stand before a Chinese place name, and are never part of it.
_PLACE = rf"(?:(?![在到是住去了的我他她于於从從和就址家])[{HAN}]){{1,8}}"
_FORMS = [
    (
        "email",
        r"[A-Za-z0-9._%+-]{1,64} ?(?:@|＠|[(\[]at[)\]]) ?[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){1,4}",
    ),
    (
        "email",
        r"\b[\w.]{1,40}(?: (?:dot|underscore) \w{1,30}){0,3} at \w{1,40}(?: dot \w{1,20}){1,3}\b",
    ),
    (
        "id",
        r"(?<![A-Za-z\d])(?:\d{17}[\dXx]|\d{3}-\d{2}-\d{4}|[A-Z]{1,2}\d{6} ?[(（][\dA][)）]|[A-Z]{2}(?: ?\d\d){3} ?[A-D])(?![A-Za-z\d])",
    ),
    (
        "address",
        rf"(?:{_FLAT},? )?\b\d{{1,5}}[A-Za-z]? (?:(?:[A-Z\d][\w'’.-]{{0,20}} ){{1,4}}(?i:{_STREET})|(?:[a-z]{{3,20}} ){{1,2}}(?:street|road|avenue|ave|lane|rd|st))\b"
        rf"(?:\.?,? {_FLAT})?(?:(?:, [A-Z][a-z]+(?: [A-Z][a-z]+)?){{0,2}},? (?:{_POSTCODE})|, (?!I\b)[A-Z][a-z]+(?: [A-Z][a-z]+)?)?"
        rf"|\b(?:{_POSTCODE})\b|(?i:p\.? ?o\.? box) \d+",
    ),
    (
        "address",
        rf"(?:{_PLACE}(?:省|市|[区區]|[县縣]|[镇鎮]|[乡鄉])){{0,4}}{_PLACE}(?:路|街|道|巷|弄|胡同|村|邨|苑|小区|[社小]區|花[园園]|公寓|大[厦廈])"
        rf"(?: ?{_NUMERAL}{{1,6}} ?(?:段|巷|弄|[号號][楼樓院]?|[栋棟幢座室楼樓层層组]|[单單]元)){{1,6}}(?:之?\d{{1,4}}室?)?",
    ),
]
# Any other long code: a student, record, passport or card number.
_CODE = re.compile(
    r"(?<![A-Za-z\d])(?:[A-Za-z]{1,6}[-_]?)?\(?\d(?:[ ()-]{0,2}[A-Z]{0,3}\d){5,24}[A-Z]{0,2}(?![A-Za-z\d])"
)
_NOT_A_CODE = re.compile(
    r"(?:19|20)\d\d(?:-\d\d?-\d\d?|[ -]+(?:19|20)\d\d)|\d\d?-\d\d?-(?:19|20)\d\d|\d{1,3}0{4,}|\d{1,4}00 ?- ?\d{1,4}00"
)
_SURNAMES = (
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭曾肖萧蕭田董袁潘蒋蔣蔡余杜叶葉程苏蘇魏吕呂丁沈姚卢盧"
    "姜崔钟鍾谭譚陆陸汪范金石廖贾賈夏韦傅方邹鄒孟熊秦邱江尹薛闫段雷侯龙龍史陶黎贺顾顧毛郝龚邵钱錢严嚴覃武戴莫孔汤湯温溫赖賴洪庄莊高"
)
_TITLED = re.compile(
    rf"[{_SURNAMES}](?:老[师師板闆]|[医醫][生师師]|大夫|先生|女士|小姐|太太|阿姨|叔叔|奶奶|[经經]理|主任|主管|教授|同[学學]|律[师師]|[师師]傅|教[练練]|[护護]士|[总總](?![是会會觉覺说說])|[哥姐])"
    rf"|[小老阿][{_SURNAMES}](?![末期一二三四五六日天度向面法候式便话話心])"
)
_RELATIVE = "同事|同学|朋友|室友|闺蜜|女儿|儿子|老公|老婆|男友|女友|前任|妹妹|弟弟|姐姐|哥哥|表[哥姐弟妹]|邻居|领导|老板|导师|班主任"
# A pet name, or a name that has been announced as one.
_INTRODUCED = re.compile(
    rf"(?:{_RELATIVE}|叫[我他她]?|名字是)([小阿老](?![时候孩师公婆板是家])[{HAN}]|(?![爸妈哥姐弟妹爷奶天常偏明慢好])([{HAN}])\2)"
    rf"|(?:(?:{_RELATIVE}|[我他她])叫|名叫|名字[是叫])([{_SURNAMES}](?:(?![的了是在和就也都说])[{HAN}]){{1,2}})"
)
_AFTER_A_TITLE = re.compile(
    r"(?i:\b(?:dr|mrs?|ms|mx|miss|prof|professor|aunt|auntie|uncle|coach|pastor)\.?|name is|named) ([A-Z][\w'’-]+)"
)
_PHONE_REGIONS = ("US", "GB", "CN", "TW", "HK")
_tagging = threading.Lock()


def find_identifiers(texts: Sequence[str], progress: Progress = quietly) -> list[tuple[str, str]]:
    """The words and their kind. Longer forms come first, so that names inside them are not missed."""
    found = [item for text in texts for item in _by_form(text)]
    pieces = list(
        dict.fromkeys(text[start:end] for text in texts for start, end in split_sentences(text))
    )
    with _tagging:
        names = [name for piece in pieces if count_han(piece) for name in _chinese_names(piece)]
        names += _english_names(
            [piece for piece in pieces if re.search("[A-Za-z]{2}", piece)], progress
        )
    return list(
        dict.fromkeys(found + [(name, "person") for name in sorted(names, key=len, reverse=True)])
    )


def _by_form(text: str) -> Iterator[tuple[str, str]]:
    import phonenumbers

    for kind, pattern in _FORMS:
        yield from ((match[0], kind) for match in re.finditer(pattern, text))
        text = re.sub(pattern, "\n", text)
    # libphonenumber wants a space where Chinese has none.
    text = re.sub(f"[{HAN}，。]+", " ; ", text)
    for region in _PHONE_REGIONS:
        for match in list(
            phonenumbers.PhoneNumberMatcher(text, region, phonenumbers.Leniency.POSSIBLE)
        ):
            if (
                not _NOT_A_CODE.fullmatch(match.raw_string)
                and sum(map(str.isdigit, match.raw_string)) >= 7
            ):
                yield match.raw_string, "phone"
    yield from (
        (match[0], "id") for match in _CODE.finditer(text) if not _NOT_A_CODE.fullmatch(match[0])
    )


def _chinese_names(text: str) -> Iterator[str]:
    tagger, place = _chinese_tagger(), 0
    plain = simplified(text)
    for word, tag in tagger.cut(plain if len(plain) == len(text) else text):
        # The dictionary tags many everyday words as names, but those are frequent in it.
        frequency = tagger.tokenizer.FREQ.get(word, 0)
        is_tagged = (
            tag.startswith("nr")
            and 2 <= len(word) <= 4
            and frequency < (300 if word[0] in _SURNAMES else 60)
        )
        # It also takes names that it has never seen for other kinds of noun.
        if is_tagged or (
            not frequency and len(word) == 3 and word[0] in _SURNAMES and tag.startswith("n")
        ):
            yield text[place : place + len(word)]
        place += len(word)
    yield from _TITLED.findall(text)
    yield from (match[1] or match[3] for match in _INTRODUCED.finditer(text))


@cache
def _chinese_tagger() -> Any:
    with warnings.catch_warnings(action="ignore"):
        import jieba.posseg

    jieba.setLogLevel("ERROR")
    # It holds only jieba's own dictionary, but in a shared folder anyone could swap it.
    jieba.dt.tmp_dir = str(home_folder("cache"))
    return jieba.posseg.dt


def _english_names(pieces: list[str], progress: Progress) -> Iterator[str]:
    if not pieces:
        return
    tagger = _english_tagger(str(fetch_base(*TAGGER, progress, TAGGER_FILES)))
    yield from (name for piece in pieces for name in _AFTER_A_TITLE.findall(piece))
    pieces, vocabulary = sorted(pieces, key=len), tagger.tokenizer.get_vocab()
    for start in range(0, len(pieces), 16):
        progress(t("Looking for names"), start / len(pieces))
        batch = pieces[start : start + 16]
        for piece, entities in zip(
            batch, tagger([_cased(x, vocabulary) for x in batch], batch_size=16), strict=True
        ):
            names = (piece[e["start"] : e["end"]] for e in entities if e["entity_group"] == "PER")
            yield from (name for name in names if len(name) > 1 and not count_han(name))


def _cased(piece: str, vocabulary: Container[str]) -> str:
    """The tagger relies on capitals. In text with none, a word unknown in lower case is given one."""
    if not piece.islower():
        return piece
    return re.sub(
        "[a-z]{3,}", lambda word: word[0] if word[0] in vocabulary else word[0].capitalize(), piece
    )


@cache
def _english_tagger(folder: str) -> Any:
    import torch  # noqa: F401  # So that its threads are limited too.
    import transformers

    limit_threads()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers.pipeline(
        "token-classification",
        folder,
        aggregation_strategy="first",
        device="cpu",
        model_kwargs={"use_safetensors": True},
    )
