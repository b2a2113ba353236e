"""The settings of the pointer-generator and of Hi-MAP."""

from pydantic import model_validator

from graphsum.models.settings import RecurrentSettings, SequenceSettings


class PointerSettings(SequenceSettings, RecurrentSettings):
    network = "graphsum.models.pointer.network:PointerGenerator"

    @model_validator(mode="after")
    def _check_width(self) -> "PointerSettings":
        if self.hidden_size % 2:
            raise ValueError(
                f"hidden_size {self.hidden_size} must be even: half reads in each direction"
            )
        return self


class HiMapSettings(PointerSettings):
    network = "graphsum.models.pointer.himap:HiMap"
