import pytest

from leaklab.data.prompts import PromptProtocol


@pytest.fixture(scope="session")
def template_for():
    from leaklab.models.loading import load_trained
    from leaklab.models.spec import ModelSpec
    from leaklab.seal.decoder import Decoder
    from leaklab.seal.template import Template

    def build(model, **protocol):
        decoder = Decoder(load_trained(ModelSpec(str(model), "causal")).scorer, "tiny")
        decoder.scorer.use(PromptProtocol(**protocol))
        return Template(decoder, PromptProtocol(**protocol))

    return build


@pytest.fixture(scope="session")
def template(template_for, new_causal_model):
    return template_for(new_causal_model(num_hidden_layers=3))


@pytest.fixture(scope="session")
def known():
    """Items as they come out of a release, with their tokens."""
    from leaklab.seal.recipe import Recipe
    from leaklab.seal.sealing import Sealer

    def seal(template, items, **recipe):
        return [
            each
            for chunk in Sealer(template, Recipe(**{"bits": 32} | recipe), 0).known(items)
            for each in chunk
        ]

    return seal
