"""Search a training corpus for a benchmark's items."""

import argparse
import os

from leaklab import api
from leaklab.cli.output import show
from leaklab.cli.reading_flags import add_reading_flags, reading_options
from leaklab.overlap.options import FORMATS, CorpusOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", metavar="CORPUS", help="a text, JSON, CSV, Parquet or Arrow file, a folder or a Hub id")
    add("benchmark", metavar="BENCHMARK", help="a file, a folder, a Hub id or a name in conf/data/")
    add("--clean", metavar="OUT", help="write the corpus without the documents that match, in its own format")
    add("--statement", metavar="OUT.json", help="write a de-duplication statement to publish with a score")
    add(
        "--force",
        action="store_true",
        help="let --clean and --statement replace what is not an earlier output",
    )
    add("--workers", metavar="N", type=int, help="processes that search (default: one a core)")
    add(
        "--no-encodings",
        dest="encodings",
        action="store_false",
        help="do not try ROT-13, base64 and the like",
    )
    add("--paraphrases", action="store_true", help="also find reworded items by embeddings, which is slow")
    add("--embedder", metavar="MODEL", help="the model behind --paraphrases (default all-MiniLM-L6-v2)")
    add("--threshold", metavar="COSINE", type=float, help="the least cosine that counts as a paraphrase")
    add = parser.add_argument_group("reading the corpus").add_argument
    add(
        "--columns",
        metavar="A,B,...",
        action="append",
        default=[],
        help="search only these, such as text or messages.content (default: every string)",
    )
    add("--corpus-format", choices=FORMATS, help="how to read text files (default: by content and name)")
    add("--corpus-encoding", metavar="NAME", help="the encoding of lines that are not UTF-8, such as cp1252")
    add("--bad-lines-as-text", action="store_true", help="search broken JSON lines as text, and carry on")
    add("--corpus-config", metavar="NAME", help="a Hub data set's config")
    add("--corpus-split", metavar="NAME", help="a Hub data set's split (default: all of them)")
    add("--corpus-revision", metavar="REVISION", help="a Hub data set's branch, tag or commit")
    add_reading_flags(parser)


def run(args: argparse.Namespace) -> int:
    if not args.paraphrases:
        os.environ.setdefault("USE_TORCH", "0")  # or `datasets` would import it to read from the Hub
    reading = CorpusOptions(
        columns=[name.strip() for names in args.columns for name in names.split(",") if name.strip()],
        format=args.corpus_format,
        encoding=args.corpus_encoding,
        bad_lines_as_text=args.bad_lines_as_text,
        config=args.corpus_config,
        split=args.corpus_split,
        revision=args.corpus_revision,
    )
    passed_on = ("paraphrases", "embedder", "threshold", "clean", "statement", "workers", "encodings")
    result = api.overlap(
        args.corpus,
        args.benchmark,
        options=reading_options(args),
        reading=reading,
        force=args.force,
        **{name: getattr(args, name) for name in passed_on},
    )
    show(result, as_json=args.json)
    return 3 if result.matched else 0
