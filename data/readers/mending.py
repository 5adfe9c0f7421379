"""What is done to every draft, whichever reader made it."""

from data.readers import inline, repeats
from data.readers.doubts import doubts_about
from data.readers.draft import Draft


def mend(draft: Draft) -> None:
    if draft.session:
        return
    inline.take_out_quotes(draft)
    if draft.is_captions:
        repeats.take_out_growth(draft)
    if draft.is_typed:
        inline.give_words_to_their_speakers(draft)
        inline.take_out_stamps(draft)
    draft.utterances = [utterance for utterance in draft.utterances if utterance.text]
    draft.set_aside.sort(key=lambda aside: aside.line or 0)
    draft.warnings += doubts_about(draft)
