"""Running an ONNX model. A server does this in a process of its own."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from google.protobuf.message import DecodeError, Message
from numpy.typing import NDArray
from PIL import Image
from pydantic import ValidationError

from app.errors import Problem
from app.geometry.region import Region
from app.imaging.phantom import practice_phantom
from app.imaging.stills import Picture
from app.unet.areas import enlarged, without_doubts, without_islands
from app.unet.machine import cores
from app.unet.signature import FREE_SIZE, METADATA_KEY, Origin, Setup, Signature

AT_ONCE = 2
INPUT_TYPES = {"tensor(float)": "float32", "tensor(float16)": "float16", "tensor(uint8)": "uint8"}
PROVIDERS = ["CUDAExecutionProvider", "CPUExecutionProvider"]  # The first comes with onnxruntime-gpu.
IMAGENET_MEAN, IMAGENET_SD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def inspect_model(path: Path) -> Iterator[Signature]:
    try:
        model = onnx.load_model(path, format="protobuf", load_external_data=False)
    except (DecodeError, ValueError):
        raise Problem("This is not an ONNX file, or it is damaged.") from None
    if _points_outside(model):
        raise Problem("The model keeps its weights in other files. Export it as one ONNX file.")
    session = _load(path)
    inputs = session.get_inputs()
    shape = [side if isinstance(side, int) and side > 0 else None for side in inputs[0].shape] if inputs else []
    if len(inputs) != 1 or len(shape) != 4 or not {shape[1], shape[3]} & {1, 3} or inputs[0].type not in INPUT_TYPES:
        found = "; ".join(f"{given.type} {given.shape}" for given in inputs) or "nothing"
        raise Problem(f"The model must take one grey or RGB picture, as NCHW or NHWC, but it takes {found}.")
    colours_last = shape[1] not in (1, 3)
    colours, height, width = (shape[3], *shape[1:3]) if colours_last else shape[1:]
    signature = Signature.model_validate(
        {
            "width": width or FREE_SIZE,
            "height": height or FREE_SIZE,
            "size_is_free": not (width or height),
            "colours": colours,
            "colours_last": colours_last,
            "input_type": INPUT_TYPES[inputs[0].type],
            "outputs": None,
            "outputs_last": False,
            "probabilities": False,
        }
    )
    trial = _run(session, as_input(practice_phantom().picture(0), signature, Setup(outputs={"trial": 0})))
    if trial.ndim not in (2, 3) or sorted(trial.shape)[-2] < 8:
        raise Problem(f"The model must give a map of the picture, but its output has the shape {list(trial.shape)}.")
    if trial.ndim == 3:
        signature.outputs_last = trial.shape[2] < trial.shape[0]
    channels = _channels_first(trial, signature)
    is_label_map = len(channels) == 1 and not np.issubdtype(trial.dtype, np.floating)
    signature.outputs = None if is_label_map else len(channels)
    signature.probabilities = bool(trial.min() >= 0 and trial.max() <= 1)
    if signature.outputs and (origin := _origin(model, signature.outputs)):
        signature.origin, signature.outputs_last, signature.probabilities = origin, False, False
    yield signature


class Segmenter:
    """A model, loaded once. With no signature it is inspected; with no setup it must have been trained here."""

    def __init__(
        self, path: Path, signature: Signature | None = None, setup: Setup | None = None, threads: int | None = None
    ) -> None:
        self.signature = signature or next(inspect_model(path))
        if setup is None:
            if self.signature.origin is None:
                raise Problem("The model does not say which of its outputs is which structure.")
            setup = Setup.of(self.signature.origin)
        self.setup, self._session = setup.fitted_to(self.signature), _load(path, threads)

    def output(self, picture: Picture) -> NDArray[Any]:
        """As the model gives it, with its channels first."""
        output = _channels_first(_run(self._session, as_input(picture, self.signature, self.setup)), self.signature)
        if not np.isfinite(output).all():
            raise Problem("The model gave values that are not numbers. Check how its input should be scaled.")
        return output

    def __call__(self, picture: Picture) -> dict[str, Region]:
        """Each mapped structure's pixels, at the picture's own size."""
        output, size = self.output(picture), (picture.shape[1], picture.shape[0])
        found = {number: self._region(output, number, size) for number in set(self.setup.outputs.values())}
        return {key: found[number] for key, number in self.setup.outputs.items()}

    def each(self, pictures: Iterable[Picture]) -> Iterator[dict[str, Region]]:
        """In order, and a few at a time, so that decoding and resizing overlap with the network."""
        with ThreadPoolExecutor(AT_ONCE) as pool:
            waiting: deque[Future[dict[str, Region]]] = deque()
            for picture in pictures:
                waiting.append(pool.submit(self, picture))
                if len(waiting) > AT_ONCE:
                    yield waiting.popleft().result()
            yield from (found.result() for found in waiting)

    def _region(self, output: NDArray[Any], number: int, size: tuple[int, int]) -> Region:
        lead, origin = _lead(output, number, self.signature, self.setup), self.signature.origin
        if origin is None:
            return enlarged(lead, size)
        name = origin.structures[number]
        region = enlarged(without_doubts(lead, origin.least_peak[name]) if name in origin.least_peak else lead, size)
        return without_islands(region) if name in origin.tidied else region


def _origin(model: onnx.ModelProto, outputs: int) -> Origin | None:
    text = next((entry.value for entry in model.metadata_props if entry.key == METADATA_KEY), None)
    if text is None:
        return None
    try:
        origin = Origin.model_validate_json(text)
    except ValidationError:
        raise Problem("The model's note of its structures and training images is damaged.") from None
    if len(set(origin.structures)) != outputs or len(origin.structures) != outputs:
        raise Problem(f"The model names {len(set(origin.structures))} structures, but it has {outputs} outputs.")
    return origin


def _lead(output: NDArray[Any], number: int, signature: Signature, setup: Setup) -> NDArray[Any]:
    """Positive where the pixel belongs to output `number`."""
    if signature.outputs is None:
        return (output[0] == number) - 0.5
    output = output.astype(np.float32)
    if setup.exclusive and len(output) > 1:
        return output[number] - np.delete(output, number, axis=0).max(axis=0)
    if signature.probabilities and not (output.min() >= 0 and output.max() <= 1.001):
        raise Problem("The model gave probabilities in its trial run, but values outside 0 to 1 on a case.")
    return output[number] - (0.5 if signature.probabilities else 0)


def as_input(picture: Picture, signature: Signature, setup: Setup) -> NDArray[Any]:
    size = (setup.size,) * 2 if setup.size and signature.size_is_free else (signature.width, signature.height)
    image = Image.fromarray(picture).convert("L" if signature.colours == 1 else "RGB")
    values: NDArray[Any] = np.atleast_3d(np.asarray(image.resize(size, Image.Resampling.BILINEAR), np.float32))
    if signature.input_type != "uint8" and setup.scaling != "0-255":
        values = values / 255
        if setup.scaling == "-1-1":
            values = 2 * values - 1
        elif setup.scaling == "imagenet":
            mean, sd = (part if signature.colours == 3 else part.mean() for part in (IMAGENET_MEAN, IMAGENET_SD))
            values = (values - mean) / sd
    batch = (values if signature.colours_last else values.transpose(2, 0, 1))[None]
    return np.ascontiguousarray(batch, signature.input_type)


def _channels_first(output: NDArray[Any], signature: Signature) -> NDArray[Any]:
    if output.ndim == 2:
        return output[None]
    return output.transpose(2, 0, 1) if signature.outputs_last else output


def _load(path: Path, threads: int | None = None) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads or cores()
    # Idle threads would otherwise spin, and take the cores from decoding and from the server.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    providers = [name for name in PROVIDERS if name in onnxruntime.get_available_providers()]
    try:
        return onnxruntime.InferenceSession(path.read_bytes(), options, providers=providers)
    except Exception as error:  # onnxruntime's errors share no other base.
        raise Problem(f"The model cannot be loaded: {error}") from None


def _run(session: Any, batch: NDArray[Any]) -> NDArray[Any]:
    try:
        return np.asarray(session.run(None, {session.get_inputs()[0].name: batch})[0][0])
    except Exception as error:
        raise Problem(f"The model failed on an input of shape {list(batch.shape)}: {error}") from None


def _points_outside(message: Any) -> bool:
    """Tensors can hide in subgraphs, functions and attributes, so every field is searched."""
    if isinstance(message, onnx.TensorProto):
        return message.data_location == onnx.TensorProto.EXTERNAL or bool(message.external_data)
    return any(
        _points_outside(part)
        for field, value in message.ListFields()
        if field.message_type
        for part in ([value] if isinstance(value, Message) else value)
    )
