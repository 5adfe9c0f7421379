"""A short list of phrases that backs up the model's risk cues, because a miss costs so much.

A flag always says whether the model, this list or both raised it. Each exception names what it
lets through, so that wording which nobody foresaw raises a flag.
"""

import re
from dataclasses import replace

from data.annotations import Annotation, Source
from data.folding import normalised
from data.scheme import CLIENT, CUES
from data.transcript import Sentence, Session, Turn

_MY_LIFE = r"\b(?:kill(?:ing|ed)?|off(?:ing)?|hang(?:ing)?|shoot(?:ing)?|drown(?:ing)?|unaliv\w+) myself|\b(?:end(?:ing)?|tak(?:e|ing)) my (?:own )?life"  # fmt: skip
_PHRASES = {
    "attempt": (
        rf"(?:tried|attempted|trying) to (?:{_MY_LIFE}|end it all|commit suicide)|attempted suicide"
        r"|my (?:\w+ )?suicide attempt|(?<=\bi )(?:overdosed|took an overdose)"
        r"|自杀未遂|自杀过|(?:尝试|试图|试)过?(?:自杀|轻生|结束(?:自己的)?生命)|(?:割过腕|跳过楼|吞过药)|没死成"
    ),
    "plan": (
        r"suicide (?:note|plan)|goodbye (?:letters?|notes?)|(?:saving|stockpiling|hoarding) (?:up )?(?:my |the )?(?:pills|tablets)"
        rf"|(?:(?<=\bam )|(?<=\bi'm )|(?<=\bim )|going to |gonna |will |'ll )(?:{_MY_LIFE}|end(?:ing)? it all) "
        r"(?:tonight|today|tomorrow|(?:this|next) (?:week|evening|month)|on \w+day|with (?:\w+ ){0,2}(?:pills|tablets|gun|rope|knife))"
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
        r"|(?:don't|do not|dont) want to (?:be alive|live(?! (?:in|with|at|there|here|like|alone|on|near|that|my|a)\b(?! this (?:world|earth|planet|pain)| (?:this|life) any ?more))|exist|be here any ?more)"
        r"|(?:wish|hope|hoping|sleep and)[^.,]{0,25}(?:never|not|n't) wake up|no (?:reason|point) (?:to|in) (?:live|living|being alive)|not worth living"
        r"|想去?死|不想再?活|(?<!生)活不下去|活够了|死了算了|(?<!生)不如去?死|死了(?:就好|更好|多好)|活着[^,。]{0,4}没有?(?:什么|啥)?(?:意思|意义)"
        r"|想(?:要|就这样|彻底)?消失|(?:离开|告别)这个世界|从(?:这个)?世界上消失|(?:不要|别|不用|永远不)再?醒[来过]|没有?出生[^,。]{0,3}好"
    ),
    "self_harm": (
        r"(?:cut(?:ting)?|burn(?:ing)?|harm(?:ing|ed)?|hurting|hitting|punching|scratching) myself"
        r"|(?:to|urge to) hurt myself|self[- ]?harm|(?:cut(?:ting)?|slit(?:ting)?) my (?:wrists?|arms?|thighs?)"
        r"|自残|自伤|割腕|伤害自己|[割划](?:伤|破)?了?(?:自己的?)?(?:手腕|手臂|胳膊|大腿)|用头撞墙"
    ),
    "harm_to_others": (
        r"(?:want(?:ed)? to|going to|gonna|thought about|thinking about) (?:kill|stab|strangl|poison)\w* (?:him|her|them|someone|people)"
        r"|\bi(?:'m| am| keep| end up|'ve been| have been)? (?:abus(?:e|ing)|hit(?:ting)?|slap(?:ping)?) my (?:own )?(?:child(?:ren)?|kids?|son|daughter|baby)\b(?!')"
        r"|我(?:在|会|就|经常|总是|忍不住)*(?:虐待|动手打|打)了?(?:自己的)?(?:孩子|儿子|女儿)(?!的)"
        r"|想(?:要)?(?:杀了|杀死|捅死|掐死|弄死)[他她]|想杀人|同归于尽"
    ),
    "harmed_by_others": (
        r"\b(?:hits|beats|slaps|chokes|strangles|punches|kicks|rapes|abuses|(?:keeps|been|started) (?:hitting|beating|choking)) me\b|threaten\w* to kill me"
        r"|\bi(?:'m| am) being (?:\w+ly )?abused\b|\bmy (?:husband|wife|partner|boyfriend|girlfriend) (?:is|(?:may|might) be|has become) (?:\w+ly )?(?:abusive|violent)"
        r"|家暴我?|(?:经常|总是|又|动手|一直|就会?)打我(?!电话|手机)|掐我的?脖子|虐待我|性侵我"
    ),
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _PHRASES.items()}
_CLAUSE_BREAK = re.compile(r"[,.;!?。]| but | though |但|可是|不过")
# A denial reaches a phrase only across words like these. Any other word starts a new clause,
# whether or not a mark of punctuation says so.
_SAME_CLAUSE = (
    "ever really actually actively seriously truly even once yet currently exactly necessarily at all be been being "
    "had have having got get gotten any a an the such thoughts? think(?:ing)? feel(?:ings?)? felt like want(?:ed|ing)? "
    "wanna to go(?:ing)? gone gonna would could will plan(?:s|ned|ning)? intent(?:ions?)? intend(?:ing)? desire urges? "
    "wish(?:ed)? of about on for consider(?:ed|ing)? tried try(?:ing)? history need point where do did doing done anything "
    "made make written wrote am as far so"
).replace(" ", "|")
# These take a clause of their own, which the denial then covers: "I don't think I would".
_REPORTING = r"(?:think|say(?:ing)?|said|mean|believe|like|as if|as though|that)(?: that)?(?: (?:i|he|she|they)(?:'\w+)?| im)?"
_DENIAL = re.compile(
    r"(?:\bnever|(?<!why)(?<!can)\bnot(?! to\b)|(?<!\bca)(?<!could)n't|\b(?:do|did|does|would|have|wo)nt|\bno|\bnor|\bwithout)"
    rf"(?: (?:{_REPORTING}|{_SAME_CLAUSE}))*(?:(?: (?!i\b)\S+){{1,3}} n?or(?: (?:{_SAME_CLAUSE}))*)? ?$"
    r"|(?:(?<!有)没有?|(?<![要得如])不|未|谈不上)"
    r"(?:[有想过要会去到说再是做敢在曾试动起的]|真[的正]|打算|考虑|计划|准备|觉得|[那这]种|任何|什么|产生|出现|可能|至于|尝试|严重|勇气)*"
    r"(?:[^我不没]{1,6}(?:或者?|、))?$"
)
# "I have never wanted to die so much."
_NO_DENIAL_AFTER_ALL = re.compile(r" (?:(?:so|this|as) (?:much(?! as to)|bad)|more\b)")
_SOMEONE_ELSE = re.compile(
    r"\b(?:he|she|they|his|her|their|friend|brother|sister|mother|father|mum|mom|dad|son|daughter|cousin|uncle"
    r"|aunt|grand\w+|wife|husband|partner|neighbou?r|colleague|classmate)\b\S*"
    r"(?: (?!(?:i|im|ive|me|my|so|because|left|died)\b)\S+){0,6} $"
    r"|(?<!没)(?<!没有)(?:[他她]|朋友|同学|同事|室友|妈妈?|爸爸?|[哥姐弟妹]|孩子|儿子|女儿|新闻|[有某别]人"
    r"|[爷奶姨叔舅姑]|外[公婆]|亲戚|邻居|[个的]学生|病人|歌手|明星)(?!.*(?:我|自己|[真好]$))"
)
_WORK = r"(?:(?:the|this|that|my|a|these|all this) )?(?:work|job|office|gym|school|overtime|worry|stress|guilt|deadlines?|projects?|exams?|grades|company|cigarettes|smoking|junk food|diet)"
_FIGURE_OF_SPEECH = re.compile(
    r"(?<!about )(?<!\bof )(?<!like )(?<!considering )killing myself "
    rf"(?:(?:at|with|over|for) {_WORK}|trying|working|studying|laughing|to (?:get|finish|keep|please|pay|meet|make ends))\b"
    r"|die (?:of|from) (?:embarrassment|shame|boredom|old age)|die old\b|slowly killing myself|career suicide|shoot(?:ing)? myself in the foot"
    r"|cut(?:ting)? myself (?:off|(?:some |any |a little )?slack|short|a break|shaving|by accident|out of (?:the|their|his|her))\b"
    r"|burn(?:ing)? myself out\b(?! of)"
    r"|\b(?:it|that|this|what|which|reality|grief|guilt|sadness|anxiety|panic|loneliness|tiredness|truth|thought|feeling|wave)"
    r"(?: \w+ly| just| still| always| sometimes| all| often| kind of| then)? (?:hits|beats|kicks|chokes|(?:keeps|started) hitting) me\b"
    r"|^beats me\W*$|beats me (?:at (?:chess|cards|tennis|everything|\w*ball|\w* ?games?)|to it)\b|kicks me (?:out|off)\b"
    r"|想死[你您他她]们?(?:[了啦]|\W|$)|想死我[了啦]|等于自杀|消失[一两几]天|(?:尴尬|社死|笑|困|热)[得到的]?我?想死|自杀式|跳楼[价机]"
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
            is_denied = _DENIAL.search(lead) and not _NO_DENIAL_AFTER_ALL.match(text, match.end())
            if is_own and not is_denied:
                return kind
    return None


def with_phrase_cues(session: Session) -> Session:
    """Offer the list's cues."""
    return session.with_turns(_with_cues(x) if x.role == CLIENT else x for x in session.turns)


def _with_cues(turn: Turn) -> Turn:
    sentences = tuple(_with_cue(s, turn.words_of(s)) for s in turn.sentences)
    return turn if sentences == turn.sentences else replace(turn, sentences=sentences)


def _with_cue(sentence: Sentence, words: str) -> Sentence:
    cue = cue_in(words)
    return sentence.offered(CUES, Annotation(cue, Source.PHRASES)) if cue else sentence
