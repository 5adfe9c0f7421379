"""Who is who: role words, which prefixes are speakers, and a guess from what each one says."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import OSA

from data.language import count_han
from data.readers.draft import Utterance
from data.readers.times import DATE
from data.taxonomy import CLIENT, COUNSELOR, Role

_ROLE_WORDS: dict[Role, str] = {
    COUNSELOR: (
        r"(?:ai |student |peer |trainee )?(?:counsell?or|(?:psycho)?therapist)|psychologist"
        r"|psychiatrist|clinician|doctor|coach|helper|supporter|listener|interviewer|practitioner"
        r"|social worker|worker|trainee|provider|assistant|sys|bot|chatbot|ai|(?:chat)?gpt(?: said| ?说)?|claude|model|t|th|co|dr"
        r"|(?:心理)?(?:咨询|諮詢|咨商|諮商|治疗|治療|辅导|輔導)[师師员員]|心理[师師]|(?:心理)?[医醫][生师師]"
        r"|社工|支持者|倾听者|助手|[咨諮师師医醫]|カウンセラー"
    ),
    CLIENT: (
        r"client|patient|counsell?ee|coachee|(?:help[ -]?)?seeker|caller|interviewee|service user"
        r"|user|usr|human|you said|你说|c|cl|p|pt"
        r"|[来來][访訪]者?|求助者|求询者|[个個]案|案主|[当當]事人|患者|病人|[用客][户戶]|[访訪来來患]|相談者"
    ),
}
_ROLE = {role: re.compile(rf"(?:the )?(?:{words})\.?", re.I) for role, words in _ROLE_WORDS.items()}
_NUMBERED = re.compile(r"(.*?)[ ._-]?[(（\[]?\d{1,4}[a-z]?[)）\]]?")
_BRACKETED = re.compile(r"(.*?) ?[(（\[【]([^()（）\[\]]*)[)）\]】]")
_OTHER_SPEAKER = re.compile(
    r"(?:unknown(?: speaker)?|speaker|spk|participant|[说說][话話]人|[发發]言[人者]|[讲講][话話]人)[ _]?\w{0,3}"
    r"|s\d\d?|[问問答]|mother|father|mum|mom|dad|wife|husband|partner|son|daughter|parent|supervisor|interpreter"
    r"|observer|nurse|母[亲親]|父[亲親]|[妈媽爸]{2}|妻子|丈夫|督[导導][师師]?|家[长長属屬]",
    re.I,
)
# These head a detail of the session, or open a sentence, and end in a colon as a name does.
_NEVER_A_SPEAKER = re.compile(
    r"date(?: \w+)?|tc|time|day|session(?: \w+)?|title|subject|topic|duration|location|place|setting|name|age"
    r"|notes?|summary|keywords?|speakers|participants|attendees|transcript|source|language|format"
    r"|(?:\w+ )?file(?: ?name)?|(?:transcribed|recorded|saved|exported|typed) (?:by|on|with|at).*|\(.*"
    r"|(?:\w+(?:['’]s)? )?(?:notes?|comments?|reflections?)|(?:part|section) \w+|引用|回[复覆]|[注註]"
    r"|rating|score|(?:client|patient|counsell?or|therapist) (?:name|id)|page \d+|https?|p\.?s"
    r"|honestly|actually|basically|seriously|well|so|okay|ok|look|listen|first|second|third|also"
    r"|finally|again|example|question|homework|goal|plan|(?:step|option|tip) \w+"
    r"|.*(?:[时時][间間长長]|日期|地[点點]|方式|次[数數]|主[题題]|[关關][键鍵][词詞字]|[记記][录錄]|[备備][注註]"
    r"|姓名|年[龄齡]|性[别別]|摘要|[对對]象|分[组組]|[评評]分|[是说說问問想]|比如|例如)|[问問][题題]|第.",
    re.I,
)
_LINKING_WORDS = {"de", "del", "van", "von", "der", "al", "bin", "la", "le", "da", "di"}

_ADDRESSING = re.compile(r"\b(?:you|your|yourself)\b(?! know)|[你您妳]", re.I)
_OWN_STORY = re.compile(r"\b(?:i|my|me|myself)\b|我(?![们們])", re.I)
_COURTESY = re.compile(
    r"thank you|i see|i understand|tell me|let me|[谢謝]{2}[你您]|我[明理][白解]", re.I
)
_ASKING = re.compile(r"[?？]|[吗嗎](?![?？])")


def role_named(speaker: str) -> Role | None:
    """The role in "Counselor", "T12", "来访者" or "Mira (therapist)"."""
    parts = bracketed.groups() if (bracketed := _BRACKETED.fullmatch(speaker)) else (speaker,)
    for part in parts:
        bare = numbered[1] if (numbered := _NUMBERED.fullmatch(part.strip())) else part.strip()
        for role, pattern in _ROLE.items():
            if pattern.fullmatch(bare):
                return role
    return None


def tidy_names(names: Sequence[str]) -> dict[str, str]:
    """One spelling for each speaker: case, markup, a turn number and a stage direction go."""
    counts = Counter(names)
    bare = {
        name: " ".join(re.sub(r"^[\[【](.*)[\]】]$", r"\1", _one_form(name).strip("*_ \t")).split())
        for name in counts
    }
    for name, spelling in bare.items():
        bracketed = _BRACKETED.fullmatch(spelling)
        if bracketed and (role_named(bracketed[1]) or bracketed[1] in counts):
            bare[name] = bracketed[1]
    for name, spelling in bare.items():
        # "Client 2" who speaks again and again is a second person. A turn's number comes once.
        numbered = _NUMBERED.fullmatch(spelling)
        is_label = numbered and (role_named(numbered[1]) or numbered[1] in ("Q", "A", "问", "答"))
        if numbered and is_label and (counts[name] == 1 or len(counts) > 8):
            bare[name] = numbered[1]
    first_spelling: dict[str, str] = {}
    return {name: first_spelling.setdefault(s.casefold(), s) for name, s in bare.items()}


def _one_form(name: str) -> str:
    return unicodedata.normalize("NFKC", name).replace("’", "'")


def is_close(name: str, other: str) -> bool:
    """As a slip of the hand would be. "Speaker 1" and "Speaker 3" are not."""
    if re.findall(r"\d+", name) != re.findall(r"\d+", other) or min(len(name), len(other)) < 3:
        return False
    most = 2 if len(other) >= 8 else 1
    return OSA.distance(name.casefold(), other.casefold(), score_cutoff=most) <= most


def slips_among(names: Sequence[str]) -> dict[str, str]:
    """From a mistyped name to the right one. Short names that are alike may be two people."""
    counts = Counter(names)
    usual = [x for x, n in counts.most_common(6) if n > 1 and (role_named(x) or len(x) >= 8)]
    return {
        name: other
        for name, count in counts.items()
        for other in usual
        if count <= max(1, counts[other] / 3)
        and name != other
        and is_close(name, other)
        and not is_surely_speaker(name)
        # "Mira Vantol" and "Mara Vantol" can be sisters.
        and (role_named(other) or count == 1)
    }


class Cast:
    """A draft's speakers, and the ways in which a typist refers to them inside a turn."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = list(dict.fromkeys(tidy_names(names).values()))
        forms = {form for x in self._names for form in (x, unicodedata.normalize("NFD", x))}
        ways = [
            re.escape(x) + r"\d{0,3}" * (not x[-1].isdigit())
            for x in forms
            if x and not x.isdigit()
        ]
        self.pattern = "|".join(sorted(ways, key=len, reverse=True)) or "(?!)"

    def named(self, label: str) -> str | None:
        """By name, by a role word or by an initial."""
        label = _one_form(label).strip().casefold()
        bare = label.rstrip("0123456789 ")
        tests = (
            lambda x: x.casefold() == label,
            lambda x: x.casefold() == bare,
            lambda x: bare in (x.casefold()[0], x.casefold().split()[0], _initials(x)),
            lambda x: role_named(x) is not None and role_named(x) == role_named(bare),
        )
        found = ([x for x in self._names if x and test(x)] for test in tests)
        return next((names[0] for names in found if len(names) == 1), None)

    def other_than(self, speaker: str | None) -> str | None:
        others = [name for name in self._names if name != speaker]
        return others[0] if len(others) == 1 else None


def _initials(name: str) -> str:
    return "".join(word[0] for word in name.casefold().split())


def could_be_name(prefix: str) -> bool:
    if (
        not prefix
        or (_NEVER_A_SPEAKER.fullmatch(prefix) and not is_surely_speaker(prefix))
        or re.search(r"[?!？！。，;；“”\"]", prefix)
    ):
        return False
    if re.search(DATE, prefix):
        return False
    has_letters = re.search(r"[^\W\d_]", prefix) or sum(c.isdigit() for c in prefix) > 6
    return bool(has_letters or max(prefix) > "\u2600") and (
        len(prefix.split()) <= 6 and count_han(prefix) <= 10
    )


def is_surely_speaker(name: str) -> bool:
    return bool(role_named(name) or _OTHER_SPEAKER.fullmatch(name))


def real_speakers(prefixes: Sequence[str], text: str, *, all_lines_prefixed: bool) -> set[str]:
    """Which of the words that stand before a colon are people, and not the start of a sentence."""
    counts = {prefix: n for prefix, n in Counter(prefixes).items() if could_be_name(prefix)}
    everyday = set(re.findall(r"\b[a-z]+\b", text[:500_000]))

    def looks_like_name(prefix: str) -> bool:
        words = [w for w in _BRACKETED.sub(r"\1", prefix).split() if w not in _LINKING_WORDS]
        if count_han(prefix):
            return count_han(prefix) <= 4 and not re.search("[我你他她的了]", prefix)
        return all(not word[0].islower() for word in words) and prefix.lower() not in everyday

    sure = {name for name in counts if is_surely_speaker(name)}
    frequent = {name for name, n in counts.items() if n >= max(2, 0.15 * len(prefixes))}
    named = [name for name in counts if looks_like_name(name)]
    speakers = sure | frequent | {name for name in named if counts[name] >= 2}
    once = [name for name in named if name not in speakers]
    if sum(bool(role_named(name)) for name in sure) >= 2:
        # Beside role words, a Chinese word before a colon is far more often a list's item.
        once = [name for name in once if not count_han(name)]
    if all_lines_prefixed:
        return speakers | set(once)
    if speakers:
        speakers |= {name for name in once if len(name.split()) > 1}
    return speakers | (set(once) if len(speakers) < 2 <= len(speakers | set(once)) <= 2 else set())


def stated_roles(speakers: Sequence[str]) -> dict[str, Role]:
    """The roles that the names themselves give. Of two speakers, one role word settles both."""
    roles = {speaker: role for speaker in speakers if (role := role_named(speaker))}
    lowered = {speaker.lower().rstrip("."): speaker for speaker in speakers}
    # C is the client beside T, but the counselor beside P or CL.
    if "c" in lowered and list(roles.values()).count(CLIENT) == len(roles) == 2:
        roles[lowered["c"]] = COUNSELOR
    if len(speakers) == 2 and len(roles) == 1:
        [(known, role)] = roles.items()
        if len(known) == 1 and known.isascii():
            return {}  # Beside a name or another letter, it is more likely an initial.
        roles |= {s: CLIENT if role == COUNSELOR else COUNSELOR for s in speakers if s != known}
    return roles


def likeliest_counselor(utterances: Sequence[Utterance], speakers: Sequence[str]) -> str:
    """Counselors ask and speak of the other person; clients speak of themselves."""

    def leaning(speaker: str) -> float:
        said = " ".join(u.text for u in utterances if u.speaker == speaker)[:200_000]
        said = _COURTESY.sub("", said)
        outward = len(_ADDRESSING.findall(said)) + len(_ASKING.findall(said))
        return (outward + 0.5) / (outward + len(_OWN_STORY.findall(said)) + 1)

    return max(speakers, key=leaning)
