"""The neural systems. A new one is a folder with its network and its settings, and a line here.

Importing this does not import Paddle.
"""

from graphsum.models.bart.settings import GraphSumBartSettings
from graphsum.models.dmca.settings import DmcaSettings
from graphsum.models.flat.settings import FlatSettings
from graphsum.models.graphsum.settings import GraphSumSettings
from graphsum.models.hierarchical.settings import HierarchicalSettings
from graphsum.models.pointer.settings import HiMapSettings, PointerSettings
from graphsum.models.tan.settings import TanSettings
from graphsum.settings.systems import register

register(
    {
        "graphsum": GraphSumSettings,
        "graphsum-bart": GraphSumBartSettings,
        "flat": FlatSettings,
        "hierarchical": HierarchicalSettings,
        "dmca": DmcaSettings,
        "pointer": PointerSettings,
        "himap": HiMapSettings,
        "tan": TanSettings,
    }
)
