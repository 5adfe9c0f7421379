"""An invented example of each label, and the rules for cases that could go either way."""

from data.i18n import translatable

EXAMPLES = {
    "restatement": translatable("So the job came first, and then the move."),
    "reflection_of_feelings": translatable("That left you hurt."),
    "self_disclosure": translatable("I get nervous before interviews too."),
    "inquiring_subjective": translatable("What was that like for you?"),
    "inquiring_objective": translatable("How long has this been going on?"),
    "affirmation_reassurance": translatable("It took courage to tell her."),
    "minimal_encouragement": translatable("Mm-hmm."),
    "answer": translatable("Yes, that can be a side effect."),
    "interpretation": translatable("Perhaps staying busy keeps the grief away."),
    "confrontation": translatable("You say that it is fine, yet you have stopped going out."),
    "invite_new_perspectives": translatable("What would you tell a friend in your place?"),
    "invite_new_actions": translatable("Could you try one walk this week?"),
    "counselor_other": translatable("We have about ten minutes left."),
    "giving_information": translatable("It started after the exams."),
    "confirming": translatable("Yes, exactly."),
    "reasonable_request": translatable("Do you think that I should tell him?"),
    "extending": translatable("I suppose I say yes because I am afraid of being left."),
    "reformulating": translatable("Maybe I have had it backwards, so I will tell her myself."),
    "expressing_confusion": translatable("I don't get what you mean."),
    "defending": translatable("Yes, but I have no choice."),
    "self_criticism_hopelessness": translatable("I am useless, and that will never change."),
    "shifting_topics": translatable("Anyway, my car broke down today."),
    "focus_disconnection": translatable("And then, as I was saying, she hung up."),
    "sarcastic_answer": translatable("Is that what they pay you for?"),
    "client_other": translatable("Thanks, see you next week."),
}

TIE_BREAKS = [
    translatable(
        'Function beats punctuation. "You felt cornered?" reflects a feeling, and "Tell me about that week" asks.'
    ),
    translatable(
        "A reflection of feelings needs the feeling to be the point of the sentence. Otherwise it is a restatement."
    ),
    translatable(
        "An inference that stays close to the client's words is a restatement. One that offers a new explanation is an interpretation."
    ),
    translatable(
        "Setting the client's two sides next to each other is a restatement. Pressing on the clash is a confrontation."
    ),
    translatable(
        "An interpretation tells, and inviting a new view asks. Advice is inviting action, even in reply to a question."
    ),
    translatable("A lead-in or an example takes the label of the sentence that it serves."),
    translatable(
        'Negative means a reaction against the counselor or the work, not a sad story. "I cried all week" gives information.'
    ),
    translatable(
        "Extending needs reflection, not just more detail. Reformulating needs something that is new to the client."
    ),
    translatable('"I don\'t know" before a real answer takes the label of that answer.'),
]
