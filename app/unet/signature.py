"""What a model takes and gives, and how a coordinator has said that it is to be read."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

FREE_SIZE = 256


class Signature(BaseModel):
    """Found by running the model once."""

    width: int
    height: int
    size_is_free: bool
    colours: Literal[1, 3]
    colours_last: bool
    input_type: str
    outputs: int | None = Field(description="Channels; null where the model gives a label for each pixel")
    outputs_last: bool
    probabilities: bool = Field(description="False for logits")


class Setup(BaseModel):
    outputs: dict[str, Annotated[int, Field(ge=0)]] = Field(
        min_length=1, description="For each structure or group, its channel or label, counted from 0"
    )
    scaling: Literal["0-1", "0-255", "-1-1", "imagenet"] = "0-1"
    exclusive: bool = Field(default=True, description="Each pixel goes to its highest channel")
    size: Annotated[int, Field(ge=16, le=2048)] | None = Field(
        default=None, description="The side of the input, for a model that takes any"
    )
