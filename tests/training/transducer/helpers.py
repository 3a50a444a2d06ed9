"""Small transducers with random weights."""

import numpy as np

from featc.training.transducer.mixture import TransducerMixture
from featc.training.transducer.network import init_parameters, list_parameter_shapes
from featc.training.transducer.tokens import create_token_table
from featc.training.transducer.transducer import Transducer

VECTORS = np.array([[0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])


def create_random_transducer(seed, segment_count=2, other_input_count=0, insertion_bias=-2):
    """All weights are random, the biases too, so that every input of the decoder matters."""
    rng = np.random.default_rng(seed)
    table = create_token_table(VECTORS[:segment_count], np.ones(segment_count), np.ones(segment_count, bool))
    parameters = init_parameters(list_parameter_shapes(table, other_input_count, 4), rng)
    parameters = {name: np.float32(values + rng.normal(0, 0.15, values.shape)) for name, values in parameters.items()}
    parameters["action/bias"][0, -1] = insertion_bias
    return Transducer(parameters, table, max_growth=8)


def create_random_mixture(seed, **options):
    networks = (create_random_transducer(seed, **options), create_random_transducer(seed + 100, **options))
    return TransducerMixture(networks, (0.7, 0.3))
