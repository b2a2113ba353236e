"""The neural systems. A new one is a folder with its network and its settings, and a line here.

    contract.py      what the trainer and the search ask of every system
    layers.py        shared blocks, with embeddings.py, initializers.py, copying.py and recurrent.py
    decoder.py       the one Transformer decoder; transformer.py joins it to an encoder
    graphsum/        the paper's model: begin with its equations.py
    pretrained/      token encoders that GraphSum and the flat Transformer can use
    ranker.py        the learned paragraph ranker
    start.py, weights.py, passes.py    starting Paddle, building a network, running it on batches

Importing this does not import Paddle.
"""

from graphsum.models.bart.settings import GraphSumBartSettings
from graphsum.models.dmca.settings import DmcaSettings
from graphsum.models.flat.settings import FlatSettings
from graphsum.models.graphsum.settings import GraphSumSettings
from graphsum.models.hierarchical.settings import HierarchicalSettings
from graphsum.models.pointer.settings import HiMapSettings, PointerSettings
from graphsum.models.selector.settings import SelectorSettings
from graphsum.models.tan.settings import TanSettings
from graphsum.settings.systems import register

register(
    {
        "graphsum": GraphSumSettings,
        "graphsum-bart": GraphSumBartSettings,
        "graphsum-selector": SelectorSettings,
        "flat": FlatSettings,
        "hierarchical": HierarchicalSettings,
        "dmca": DmcaSettings,
        "pointer": PointerSettings,
        "himap": HiMapSettings,
        "tan": TanSettings,
    }
)
