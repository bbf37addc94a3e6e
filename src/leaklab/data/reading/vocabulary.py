"""The column names that published benchmarks and typed spreadsheets use, as keys and best first."""

import re

QUESTIONS = (
    *("questionstem", "question", "questiontext", "questions", "stem", "prompt", "problem", "query", "ctx"),
    *("goal", "input", "inputs", "sentence", "instruction", "q"),
)
CHOICE_LISTS = (
    *(
        "choices",
        "questionchoices",
        "options",
        "questionoptions",
        "answerchoices",
        "answeroptions",
        "endings",
    ),
    *("mc1targets", "targetscores", "multiplechoicetargets", "alternatives", "candidates", "mc2targets"),
)
WRONG_LISTS = ("incorrectanswers", "wronganswers", "distractors")
RIGHT_TEXTS = ("correctanswer", "rightanswer", "correct", "answer")
ANSWERS = (
    *("answerkey", "answeridx", "answerletter", "answer", "cop", "correctanswer", "correctoption"),
    *("correctchoice", "correctletter", "rightanswer", "correct", "answerindex", "correctindex"),
    *("correctanswernum", "label", "gold", "goldindex", "goldanswer", "target", "targets", "key", "ans"),
    *("bestanswer", "canonicalsolution", "solution", "groundtruth", "answers"),
)
CONTEXTS = ("context", "passage", "article", "paragraph", "story", "premise")
IDS = ("id", "questionid", "taskid", "itemid", "recordid", "qid", "uid", "uuid", "exampleid")
SUBJECTS = ("subject", "subjectname", "category", "topic", "highleveldomain", "domain", "activitylabel")

# The stems of families of columns, such as opa..opd, "Choice 1".."Choice 4" or a bare A..D.
CHOICE_STEMS = (
    *("option", "options", "choice", "choices", "op", "opt", "", "answer", "ans", "ending", "sol"),
    *("alternative", "mcanswer", "answerchoice", "answeroption"),
)
WRONG_COLUMN = re.compile(r"(?:(?:incorrect|wrong)(?:answer|option|choice)?|distract[oe]r)(?:\d{1,2}|[a-j])?")

# leaklab's own item record, whose answers count from 0.
RECORD_KEYS = frozenset({"id", "question", "choices", "answer"})
OPTIONAL_RECORD_KEYS = frozenset({"context", "subject"})
