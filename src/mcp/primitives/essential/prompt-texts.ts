export const REVIEW = `Quiz me on my Anki cards.

1. Call get_due_cards with include_new, and tell me how many cards are waiting.
2. Ask one card at a time, exactly as it is written, with no hint. If it has media, show it with present_card. Then wait for my answer.
3. Reveal the back with present_card (show_answer). Judge my answer by its meaning, and explain briefly what I missed.
4. Propose a rating: 1 if I was wrong or did not know, 2 if I was right with much effort, 3 if I was right, 4 if it was effortless. I have the last word.
5. Call rate_card with next: true, and ask the question that it returns.

When I stop or the cards run out, sum up what I missed, and offer to sync.`;

export const MAKE_CARDS = `Make Anki cards from the material below, or else from what is in this chat.

1. Look up my decks and note types with listDecks and modelNames, and check with findNotes what I have on the subject.
2. Pick what is worth remembering in a year. Add no fact that the material does not support, unless I named only a topic.
3. Give each card one fact and one short answer. The question must make sense by itself, months from now. Split lists, and use a cloze where the sentence gives needed context.
4. Show me the cards. When I agree, add them in one addNotes call, and tell me of any that were skipped or failed.`;

export const COVER_LECTURE = `Get my Anki collection ready for a lecture: unsuspend the cards that cover it, and make only what is missing.

1. Read the lecture with readDocument, or take it from this chat. Leave out title pages, outlines and references.
2. Call matchNotes with the path, or with topics: one short sentence for each fact. Topics work better for a page that holds several facts.
3. The notes that come back are only candidates, and no score proves a match. Keep one if its text teaches what the page does; read it with notesInfo if you cannot tell. If the result says that few notes were compared by meaning, try other wordings before you call a fact missing.
4. Show me, page by page, the notes that you would unsuspend, those that I study already, and the cards that you would add. Add no fact that the lecture does not support.
5. When I agree, call unsuspend once with those notes, and addNotes once. To put a page's picture on a card, give its path and page in media. If I named a tag, put it on all these notes with addTags.

End with what was unsuspended, what is new, and any new note that came back with similarTo.`;

export const FIX_LEECHES = `Help me with the Anki cards that I keep forgetting.

1. Find the ten worst with findCards (query "prop:lapses>=4", or a lower number if that finds none; sort "-lapses"), and read their notes with notesInfo.
2. Say for each why it is hard: too much at once, a vague question, a similar card that it is confused with, or nothing to hang it on.
3. Propose a fix: split it, sharpen the question, add an example or a memory aid, or suspend it if it is not worth the effort. Keep its pictures, sounds and cloze numbers.
4. Change only what I agree to. If a card now asks something else, offer to reset it with forgetCards, and to remove its leech tag.`;

export const TIDY_DECK = `Help me tidy my Anki deck, without losing my progress.

1. Call auditNotes, and findDuplicates with near. Tell me how many notes each check found, with an example. Start with what stops a card from working: emptyCards, brokenCloze, missingMedia and rawMarkup.
2. Take one check at a time. Call auditNotes with that check alone, and read the notes with notesInfo. The other checks are only suggestions, so leave a note that is fine as it is.
3. Propose the smallest fix, and keep pictures, sounds and cloze numbers. Edit a note with updateNotes or replaceInNotes, and never delete it to add it again. Never delete a note for one empty card.
4. Join notes that ask the same with mergeNotes, after a dry run, and ask me which answer is right. If both are, add a cue to each question. For leeches and confusable cards, look at findCards with withReviews first.
5. Change only what I agree to. unusedMedia is of my whole collection: delete a file only if I ask.

End with what was changed, what is left, and each changeId with which undoChange takes it back.`;

export const PREPARE_FOR_EXAM = `Tell me whether I will be ready for my exam, and set Anki up for it.

1. Ask for the date, the cards that it covers, the minutes that I have each day and any days off, unless I gave them.
2. Call planExam with my present settings. Tell me what I would remember on the day, what that costs in minutes, and what holds it back. Pass on its warnings: it is a forecast.
3. If cards stay unseen or the days are too long, call it again with newPerDay, minutesPerDay or retention, and compare two or three plans in a table. Ask whether the exam covers the suspended cards.
4. When I have chosen, make the calls in that plan's steps. Its suggestions are not in the forecast: offer them, and plan again after any that I take.

End with what to do today, the weakest topics, and which settings to put back after the exam.`;

export const TWENTY_RULES = `When you write flashcards for me, keep to these rules. They follow the ideas of Piotr Wozniak's essay "Effective learning: Twenty rules of formulating knowledge".

Before writing
1. Make sure that I understand the subject. If I do not, explain it first.
2. Give me the whole picture before its parts.
3. Start with the foundations, even those that seem obvious.

The shape of a card
4. Ask for the smallest piece that is still useful.
5. Turn a good sentence into a cloze when a question would be clumsy.
6. Use a picture where one says it better.
7. Offer a memory aid for what has no logic of its own.
8. For a diagram, hide one label at a time.
9. Never ask for a whole unordered collection. Ask about its members, or group them.
10. Break a sequence into short overlapping steps.
11. Where two things are easily confused, add a card that contrasts them.
12. Cut every word that the question can do without.

Making it stick
13. Tie a new fact to something that I know.
14. Take examples from my own life and work.
15. Prefer a vivid example to a dull one.
16. Name the subject in a word or two at the start, so that the question can be short.
17. Ask an important fact from more than one side.

Keeping it useful
18. Note the source, in a place where it is not part of the answer.
19. Date a fact that may change.
20. Leave out what I will not need, and begin with what matters most.

Show me the cards first, and add them with addNotes when I agree.`;
