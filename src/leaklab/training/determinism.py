"""What it takes, besides seeds, for a run to repeat exactly."""

import torch


def initialise_vector_maths() -> None:
    """Make the first call to each of torch's CPU vector functions from a single thread.

    When several threads make the first call together, about one process in a hundred gets a `tanh` that
    is off by 5e-5 in that call. Training amplifies it into a different model.
    """
    for function in (torch.tanh, torch.exp, torch.log, torch.sqrt, torch.erf):
        function(torch.ones(1))
