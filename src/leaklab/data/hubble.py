"""Hubble's test sets (Wei et al., 2025), whose rows keep each item as JSON in a `meta` column."""

import json

from leaklab.data.items import Item
from leaklab.data.reading.hub import hub_tables
from leaklab.data.reading.options import ReadOptions
from leaklab.files.errors import UserError, first_line

HUBBLE_ITEMS = "allegrolab/testset_mmlu"


def read_hubble(split: str) -> list[Item]:
    """The perturbed models saw `train`, from 1 to 256 times. No model saw `test`."""
    hub_id, items = HUBBLE_ITEMS, list[Item]()
    for table in hub_tables(hub_id, ReadOptions(split=split)):
        for row in table.rows:
            try:
                meta = json.loads(str(row.cells["meta"]))
                texts = meta["question"], tuple(meta["choices"])
                items.append(
                    Item(f"{split}/{len(items)}", *texts, int(meta["answer"]), subject=meta["subject"])
                )
            except (KeyError, TypeError, ValueError) as error:
                raise UserError(
                    f"{hub_id}, {row.place}: not laid out as expected ({first_line(error)})."
                ) from error
    return items
