"""The column names that published benchmarks and typed spreadsheets use, as keys and best first."""

import re

QUESTIONS = (
    *("questionstem", "question", "questiontext", "questions", "stem", "prompt", "problem", "query", "ctx"),
    *("goal", "input", "inputs", "sentence", "instruction", "q"),
)
# An item may be spread over one of each.
INSTRUCTIONS = ("instruction", "instructions", "prompt")
INPUTS = ("input", "inputs", "sentence")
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
    *(
        f"{name}{number}"
        for name in (
            "correctanswer",
            "correctoption",
            "correctchoice",
            "rightanswer",
            "correct",
            "answer",
            "ans",
        )
        for number in ("number", "num", "no")
    ),
    *("label", "gold", "goldindex", "goldanswer", "target", "targets", "key", "ans"),
    *("bestanswer", "canonicalsolution", "solution", "groundtruth", "answers"),
)
# On a graded sheet, the first names hold what somebody answered and the second what is right.
RESPONSES = ("answer", "ans", "answerletter", "answeridx", "answerindex", "answers")
ANSWER_KEYS = (
    *(name for name in ANSWERS if name.startswith(("correct", "right", "gold"))),
    *("key", "groundtruth"),
)
# MMLU-Redux has this column. Its `correct_answer` is a proposed correction, and `answer` stays the key.
ERRATA = "errortype"
CONTEXTS = ("context", "passage", "passagetext", "readingpassage", "article", "paragraph", "story", "premise")
IDS = (
    *("id", "questionid", "taskid", "itemid", "recordid", "qid", "uid", "uuid", "exampleid"),
    *("questionnumber", "questionno", "qnumber", "qno"),
)
SUBJECTS = ("subject", "subjectname", "category", "topic", "highleveldomain", "domain", "activitylabel")

# The stems of families of columns, such as opa..opd, "Choice 1".."Choice 4" or a bare A..D.
CHOICE_STEMS = (
    *("option", "options", "choice", "choices", "op", "opt", "", "answer", "ans", "ending", "sol"),
    *("alternative", "mcanswer", "answerchoice", "answeroption"),
)
WRONG_COLUMN = re.compile(r"(?:(?:incorrect|wrong)(?:answer|option|choice)?|distract[oe]r)(?:\d{1,2}|[a-j])?")
