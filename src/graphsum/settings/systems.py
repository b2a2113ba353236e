"""What the settings of every neural system share, and the systems that `models` has registered."""

from copy import copy
from typing import Annotated, ClassVar, cast

from pydantic import PositiveFloat, PositiveInt
from pydantic.fields import FieldInfo

from graphsum.runtime.paddle_state import paddle_lock
from graphsum.runtime.user_code import is_custom, user_object
from graphsum.settings.base import Binding, Fraction
from graphsum.settings.data import InputSettings
from graphsum.settings.pretrained import PretrainedConfig


class ModelSettings(InputSettings):
    """Every network."""

    network: ClassVar[str]  # MODULE:CLASS
    reads_graph: ClassVar[bool] = False
    attends_by_sentence: ClassVar[bool] = False  # which the hierarchical search needs

    model_name: Annotated[str, Binding.WEIGHTS] = "graphsum"
    """The system."""
    hidden_size: Annotated[PositiveInt, Binding.WEIGHTS] = 256
    """Width of every layer; feed-forward layers are four times as wide inside."""
    weight_sharing: Annotated[bool, Binding.WEIGHTS] = True
    """Score the output with the word embedding."""
    hidden_dropout_prob: Fraction = 0.1
    """Dropout on embeddings, inside feed-forward layers and after each sub-layer."""
    initializer_range: PositiveFloat = 0.02
    """Deviation of the normal that some weights start from. It is cut at two deviations."""
    label_smooth_eps: Fraction = 0.1
    """Label smoothing."""

    def inactive(self) -> set[str]:
        return super().inactive() | (set() if self.reads_graph else {"graph_type"})

    def pretrained(self) -> PretrainedConfig | None:
        """The config.json of the model that it starts from, once that has been read."""
        return None

    def longest_output(self) -> tuple[int, str] | None:
        """The most ids that it can write, and what sets that limit."""
        return None

    def summed_widths(self) -> int:
        """Of all its layers. The memory that a token takes in training grows with this."""
        raise NotImplementedError


SYSTEMS: dict[str, type[ModelSettings]] = {}
SYSTEM_FLAGS: dict[str, FieldInfo] = {}  # with help that says which systems read each


def register(systems: dict[str, type[ModelSettings]]) -> None:
    SYSTEMS.update(systems)
    fields = {name: field for kind in SYSTEMS.values() for name, field in kind.model_fields.items()}
    for name in (name for name in fields if name not in InputSettings.model_fields):
        SYSTEM_FLAGS[name] = field = copy(fields[name])
        readers = [system for system in SYSTEMS if name in SYSTEMS[system].model_fields]
        if field.description and len(readers) < len(SYSTEMS):
            field.description += f" For {', '.join(readers)}."
    choices = f"{', '.join(SYSTEMS)}, FILE.py:CLASS of your own, or for train, salience"
    SYSTEM_FLAGS["model_name"].description = f"The system: {choices}."


def system_of(name: object) -> type[ModelSettings]:
    """A user's class has its `Settings`, or those of the system that it extends, or GraphSum's."""
    if isinstance(name, str) and name in SYSTEMS:
        return SYSTEMS[name]
    if not is_custom(name):
        known = ", ".join(SYSTEMS)
        raise ValueError(f"model_name cannot be {name!r}: choose from {known}, or FILE.py:CLASS")
    with paddle_lock():
        network = user_object(str(name))
    bases = [f"{base.__module__}:{base.__name__}" for base in getattr(network, "__mro__", ())]
    if "graphsum.models.contract:SummaryModel" not in bases:
        file, _, missing = str(name).rpartition(":")
        raise ValueError(f"{file} has no model {missing}; name a subclass of graphsum.GraphSum")
    by_network = {system.network: system for system in SYSTEMS.values()}
    extended = next((by_network[base] for base in bases if base in by_network), None)
    system = getattr(network, "Settings", extended or SYSTEMS["graphsum"])
    if not (isinstance(system, type) and issubclass(system, extended or ModelSettings)):
        raise ValueError(
            f"the Settings of {name} must extend those of its base class; "
            "write `class Settings(graphsum.GraphSum.Settings):`"
        )
    return system


def own_fields(system: type[ModelSettings]) -> dict[str, FieldInfo]:
    """Those that a user's `Settings` adds."""
    base = next((base for base in system.__mro__ if base in SYSTEMS.values()), ModelSettings)
    inherited = cast(type[ModelSettings], base).model_fields
    return {name: field for name, field in system.model_fields.items() if name not in inherited}
