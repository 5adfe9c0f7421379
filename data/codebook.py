"""An invented example of each label, and the rules for cases that could go either way."""

from data.i18n import later

EXAMPLES = {
    "restatement": later("So the job came first, and then the move."),
    "reflection_of_feelings": later("That left you hurt."),
    "self_disclosure": later("I get nervous before interviews too."),
    "inquiring_subjective": later("What was that like for you?"),
    "inquiring_objective": later("How long has this been going on?"),
    "affirmation_reassurance": later("It took courage to tell her."),
    "minimal_encouragement": later("Mm-hmm."),
    "answer": later("Yes, that can be a side effect."),
    "interpretation": later("Perhaps staying busy keeps the grief away."),
    "confrontation": later("You say that it is fine, yet you have stopped going out."),
    "invite_new_perspectives": later("What would you tell a friend in your place?"),
    "invite_new_actions": later("Could you try one walk this week?"),
    "counselor_other": later("We have about ten minutes left."),
    "giving_information": later("It started after the exams."),
    "confirming": later("Yes, exactly."),
    "reasonable_request": later("Do you think that I should tell him?"),
    "extending": later("I suppose I say yes because I am afraid of being left."),
    "reformulating": later("Maybe I have had it backwards, so I will tell her myself."),
    "expressing_confusion": later("I don't get what you mean."),
    "defending": later("Yes, but I have no choice."),
    "self_criticism_hopelessness": later("I am useless, and that will never change."),
    "shifting_topics": later("Anyway, my car broke down today."),
    "focus_disconnection": later("And then, as I was saying, she hung up."),
    "sarcastic_answer": later("Is that what they pay you for?"),
    "client_other": later("Thanks, see you next week."),
}

TIE_BREAKS = [
    later(
        'Function beats punctuation. "You felt cornered?" reflects a feeling, and "Tell me about that week" asks.'
    ),
    later(
        "A reflection of feelings needs the feeling to be the point of the sentence. Otherwise it is a restatement."
    ),
    later(
        "An inference that stays close to the client's words is a restatement. One that offers a new explanation is an interpretation."
    ),
    later(
        "Setting the client's two sides next to each other is a restatement. Pressing on the clash is a confrontation."
    ),
    later(
        "An interpretation tells, and inviting a new view asks. Advice is inviting action, even in reply to a question."
    ),
    later("A lead-in or an example takes the label of the sentence that it serves."),
    later(
        'Negative means a reaction against the counselor or the work, not a sad story. "I cried all week" gives information.'
    ),
    later(
        "Extending needs reflection, not just more detail. Reformulating needs something that is new to the client."
    ),
    later('"I don\'t know" before a real answer takes the label of that answer.'),
]
