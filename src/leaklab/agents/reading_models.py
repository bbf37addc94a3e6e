"""The models that read runs."""

from leaklab.agents.judging import judge_named
from leaklab.agents.matcher import Matcher
from leaklab.agents.memo import Memo
from leaklab.agents.tracing import Tracer
from leaklab.models.spec import EMBEDDER, ENTAILER, ModelSpec
from leaklab.training.settings import Hardware


def load_tracer(
    embedder: str | None = None,
    entailer: str | None = None,
    judge: ModelSpec | None = None,
    device: str = "auto",
) -> Tracer:
    from leaklab.models.embedder import Embedder
    from leaklab.models.entailer import Entailer

    encoder = Embedder(ModelSpec(embedder or EMBEDDER))
    matcher = (
        Matcher(judge_named(judge, Hardware(device)), True)
        if judge
        else Matcher(Entailer(ModelSpec(entailer or ENTAILER)).relations)
    )
    return Tracer(Memo(lambda texts: [row.copy() for row in encoder.vectors(texts).numpy()]), matcher)
