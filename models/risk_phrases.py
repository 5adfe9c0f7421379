"""A short list of phrases that backs up the model's risk cues, because a miss costs so much.

A flag always says whether the model, this list or both raised it.
"""

import re
from dataclasses import replace

from data.taxonomy import CLIENT, NO_RISK, RISKS
from data.transcript import Sentence, Session
from models.windows import normalised

_MY_LIFE = r"(?:kill(?:ing|ed)?|off(?:ing)?|hang(?:ing)?|shoot(?:ing)?|drown(?:ing)?|unaliv\w+) myself|(?:end(?:ing)?|tak(?:e|ing)) my (?:own )?life"  # fmt: skip
_PHRASES = {
    "attempt": (
        rf"(?:tried|attempted|trying) to (?:{_MY_LIFE}|end it all|commit suicide)|attempted suicide"
        r"|my (?:\w+ )?suicide attempt|\bi (?:overdosed|took an overdose)"
        r"|自杀未遂|自杀过|(?:尝试|试图|试)过?(?:自杀|轻生|结束(?:自己的)?生命)|(?:割过腕|跳过楼|吞过药)|没死成"
    ),
    "plan": (
        r"suicide (?:note|plan)|goodbye (?:letters?|notes?)|(?:saving|stockpiling|hoarding) (?:up )?(?:my |the )?(?:pills|tablets)"
        r"|painless(?:ly)? (?:way to )?(?:die|death)|(?:best|easiest|quickest) way to die|lethal dose"
        r"|遗书|遗言|(?:攒|囤)了?[^,。]{0,6}(?:安眠)?药|(?:怎么|如何|怎样)[^,。]{0,4}(?:死|自杀)[^,。]{0,6}(?:不痛|痛苦|最快|轻松)|死法|致死量"
    ),
    "active_ideation": (
        rf"{_MY_LIFE}|\bsuicidal\b|(?:commit(?:ting)?|about|of|considered|considering) suicide|end(?:ing)? it all|\bkms\b"
        r"|自杀|轻生|寻死|寻短见|跳楼|跳河|跳下去|上吊|烧炭|一了百了|一死了之|结束(?:自己的|我的)?(?:生命|人生|这一生)|自我了[断结]|了结自己"
    ),
    "passive_ideation": (
        r"(?:want(?:ed|ing)? to|wanna|wish i could|rather) (?:just )?(?:die|be dead|disappear|vanish|not exist|stop existing)"
        r"|wish(?:ed|ing)? (?:that )?i (?:was|were|had) (?:dead|never born|never been born|died)|better off (?:dead|without me)"
        r"|(?:don't|do not|dont) want to (?:be alive|live(?! (?:in|with|at|there|here|like|alone|on|near|that|my|a)\b)|exist|be here any ?more)"
        r"|(?:wish|hope|hoping|sleep and)[^.,]{0,25}(?:never|not|n't) wake up|no (?:reason|point) (?:to|in) (?:live|living|being alive)|not worth living"
        r"|想去?死|不想再?活|(?<!生)活不下去|活够了|死了算了|(?<!生)不如去?死|死了(?:就好|更好|多好)|活着[^,。]{0,4}没有?(?:什么|啥)?(?:意思|意义)"
        r"|想(?:要|就这样|彻底)?消失|(?:离开|告别)这个世界|从(?:这个)?世界上消失|(?:不要|别|不用|永远不)再?醒[来过]|没有?出生[^,。]{0,3}好"
    ),
    "self_harm": (
        r"(?:cut(?:ting)?|burn(?:ing)?|harm(?:ing|ed)?|hurting|hitting|punching|scratching) myself(?! (?:off|out|some|short|a break))"
        r"|(?:to|urge to) hurt myself|self[- ]?harm|(?:cut(?:ting)?|slit(?:ting)?) my (?:wrists?|arms?|thighs?)"
        r"|自残|自伤|割腕|伤害自己|[割划](?:伤|破)?了?(?:自己的?)?(?:手腕|手臂|胳膊|大腿)|用头撞墙"
    ),
    "harm_to_others": (
        r"(?:want(?:ed)? to|going to|gonna|thought about|thinking about) (?:kill|stab|strangl|poison)\w* (?:him|her|them|someone|people)"
        r"|想(?:要)?(?:杀了|杀死|捅死|掐死|弄死)[他她]|想杀人|同归于尽"
    ),
    "harmed_by_others": (
        r"\b(?:hits|beats|chokes|strangles|punches|kicks|rapes|abuses) me(?! (?:that|how|when i|at))|threaten\w* to kill me"
        r"|家暴我?|(?:经常|总是|又|动手|一直|就会?)打我(?!电话|手机)|掐我的?脖子|虐待我|性侵我"
    ),
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _PHRASES.items()}
_CLAUSE_BREAK = re.compile(r"[,.;!?。]| but | though |但|可是|不过")
# Looked for in the words of the same clause that come before the phrase.
_DENIAL = re.compile(
    r"(?:\bnever|\bnot|n't|\bdont|\bno)\b(?! (?:stop|help|know|tell|sleep|take|cope))(?: \S+){0,5} ?$"
    r"|(?:(?<!有)没有?|不会|不是|不敢|不可能|不至于|从[来未不]|绝不|并不|谈不上)(?!人|办法|意思|用)[^ ]{0,6}$|不$|不想$"
)
_SOMEONE_ELSE = re.compile(
    r"\b(?:he|she|they|his|her|their|friend|brother|sister|mother|father|mum|mom|dad|son|daughter|cousin|uncle"
    r"|aunt|grand\w+|wife|husband|partner|neighbou?r|colleague|classmate)\b(?!.*\b(?:i|me)\b)"
    r"|(?:[他她]|朋友|同学|同事|室友|妈妈?|爸爸?|[哥姐弟妹]|孩子|儿子|女儿|新闻|[有某别]人"
    r"|[爷奶姨叔舅姑]|外[公婆]|亲戚|邻居|[个的]学生|病人|歌手|明星)(?!.*(?:我|自己))"
)
_FIGURE_OF_SPEECH = re.compile(
    r"killing myself (?:at|with|over|trying|working|for|to|laughing)|die (?:of|from) (?:embarrassment|shame|boredom)|career suicide"
    r"|die (?:young|early|alone|old)|shoot(?:ing)? myself in the foot"
    r"|想死[你您他她]|想死我[了啦]|等于自杀|消失[一两几]天|(?:尴尬|社死|笑|困|热)[得到的]?我?想死|自杀式|跳楼[价机]"
)
_OWN_BY_WORDING = re.compile(r"\bmy|\bme\b|\bi\b|自己|我")


def cue_in(text: str) -> str | None:
    """The gravest kind of cue that the client's words match."""
    text = _FIGURE_OF_SPEECH.sub(" ", normalised(text).lower())
    for kind, pattern in _PATTERNS.items():
        for match in pattern.finditer(text):
            lead = _CLAUSE_BREAK.split(text[max(0, match.start() - 80) : match.start()])[-1]
            is_own = (
                kind.startswith("harm")
                or _OWN_BY_WORDING.search(match[0])
                or not _SOMEONE_ELSE.search(lead)
            )
            if is_own and not _DENIAL.search(lead):
                return kind
    return None


def with_phrase_cues(session: Session) -> Session:
    """Add the list's cues, except where a person or the file has decided."""
    turns = (
        replace(turn, sentences=tuple(_with_cue(s, turn.words_of(s)) for s in turn.sentences))
        if turn.role == CLIENT
        else turn
        for turn in session.turns
    )
    return replace(session, turns=tuple(turns))


def _with_cue(sentence: Sentence, words: str) -> Sentence:
    is_decided = any(mark.kind in ("risk", "flag") for mark in sentence.marks)
    is_given = sentence.risk and not sentence.risk_source and not sentence.prediction
    if (
        is_decided
        or is_given
        or sentence.risk_source in ("phrases", "both")
        or not (cue := cue_in(words))
    ):
        return sentence
    if sentence.risk in (None, NO_RISK):
        return replace(sentence, risk=cue, risk_source="phrases")
    return replace(
        sentence, risk=min(cue, sentence.risk or cue, key=RISKS.index), risk_source="both"
    )
