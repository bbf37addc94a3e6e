"""An audit, printed for people. The verdicts come last, where the terminal leaves them in view."""

import textwrap

from leaklab.cli.output import print_line, print_table
from leaklab.report.audit_cells import Record, checks_text, references_text, skipped_text, verdicts_text
from leaklab.report.text import TableText

_SHOWN_ITEMS, _QUESTION_WIDTH = 5, 70


def _likely_leaked(audit: Record) -> TableText:
    rows = [
        [each["id"], textwrap.shorten(each["question"], _QUESTION_WIDTH, placeholder="...")]
        for each in audit["likely_leaked"][:_SHOWN_ITEMS]
    ]
    return TableText("Most likely leaked (a ranking, not a proof for any one)", ["Id", "Question"], rows, [])


def print_audit(result: Record) -> None:
    for audit in result["benchmarks"]:
        if not audit["checks"]:
            print_line(checks_text(audit).title)
        for text in (checks_text(audit), skipped_text(audit), references_text(audit), _likely_leaked(audit)):
            if text.rows:
                print_table(text.title, text.columns, text.rows)
                print()
    verdicts = verdicts_text(result)
    print_table(verdicts.title, verdicts.columns, verdicts.rows)
    for note in verdicts.notes:
        print_line(note)
