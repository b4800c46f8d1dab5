"""A folder of masks, laid out RATER/CASE.png or RATER/STRUCTURE/CASE.png, as a study."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import ValidationError

from app.agreement.study import Annotation, Case, Rater, Structure, Study
from app.errors import Problem, describe_invalid
from app.exchange.mask_image import LARGEST_LABEL_NUMBER, MaskImage, read_mask_image
from app.geometry.region import Region
from app.words import listed, natural_order

Foreground = Literal["white", "black"]
MASK_SUFFIXES = {".png", ".tif", ".tiff", ".bmp", ".gif"}
LAYOUT = "Lay masks out as RATER/CASE.png or RATER/STRUCTURE/CASE.png."
ONLY_STRUCTURE = "object"


@dataclass(frozen=True)
class _MaskFile:
    path: Path
    rater: str
    structure: str | None
    case: str


def read_mask_folder(folder: Path, devices: Sequence[str] = (), foreground: Foreground | None = None) -> Study:
    """With no `foreground`, the object is taken to be white only where the masks look that way."""
    files = _find_masks(folder)
    raters = _raters(folder, files, devices)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        images = dict(zip(files, pool.map(read_mask_image, (file.path for file in files)), strict=True))
    labels = _label_numbers(images)
    if labels:
        _check_label_maps(images, foreground)
        regions = {
            (file, f"label_{label}"): image.labels.get(label, _empty(image))
            for file, image in images.items()
            for label in labels
        }
    else:
        objects = {file: _object(image, foreground) for file, image in images.items()}
        _check_foreground(objects, foreground, {rater.key for rater in raters if rater.kind == "device"})
        regions = {(file, file.structure or ONLY_STRUCTURE): region for file, region in objects.items()}
    structures = dict.fromkeys(key for _, key in regions)
    return Study(
        format="sonaccord-study/1",
        name=folder.resolve().name,
        structures=[Structure(key=key, class_=key, geometry="area") for key in structures],
        cases=_cases(images),
        raters=raters,
        annotations=[_annotation(file, key, region) for (file, key), region in regions.items()],
    )


def _find_masks(folder: Path) -> list[_MaskFile]:
    found: dict[tuple[str, ...], _MaskFile] = {}
    for path in _pictures(folder):
        *folders, _ = path.relative_to(folder).parts
        if len(folders) not in (1, 2):
            raise Problem(f"{path}: is at the wrong depth. {LAYOUT}")
        structure = _same_name(folders[1]) if len(folders) == 2 else None
        file = _MaskFile(path, folders[0], structure, _same_name(path.stem))
        first = found.setdefault((file.rater, structure or "", file.case), file)
        if first is not file:
            raise Problem(f"{path}: is a second mask of the same case as {first.path}.")
    files = list(found.values())
    if not files:
        raise Problem(f"{folder}: holds no masks. {LAYOUT}")
    for file in files:
        if (file.structure is None) != (files[0].structure is None):
            raise Problem(f"{file.path}: is not at the same depth as {files[0].path}. {LAYOUT}")
    return files


def _pictures(folder: Path, depth: int = 0) -> Iterator[Path]:
    for path in sorted(folder.iterdir(), key=lambda path: natural_order(path.name)):
        if path.name.startswith((".", "__MACOSX")):
            continue
        if path.is_dir() and depth < 3:
            yield from _pictures(path, depth + 1)
        elif path.suffix.lower() in MASK_SUFFIXES:
            yield path
        elif path.suffix.lower() in (".jpg", ".jpeg") and depth:
            raise Problem(f"{path}: JPEG blurs a mask's edge. Export the masks as PNG.")


def _same_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _raters(folder: Path, files: Sequence[_MaskFile], devices: Sequence[str]) -> list[Rater]:
    names = list(dict.fromkeys(file.rater for file in files))
    for device in devices:
        if _same_name(device) not in map(_same_name, names):
            raise Problem(f"{folder}: has no rater '{device}'. Its raters are {listed(names)}.")
    if len(names) > 1 and len({file.case for file in files}) == len({(f.rater, f.case) for f in files}):
        raise Problem(f"{folder}: no two raters have a mask of the same name, so there is nothing to compare.")
    wanted = set(map(_same_name, devices))
    return [Rater(key=name, kind="device" if _same_name(name) in wanted else "expert") for name in names]


def _cases(images: dict[_MaskFile, MaskImage]) -> list[Case]:
    firsts: dict[str, _MaskFile] = {}
    for file, image in images.items():
        first = firsts.setdefault(file.case, file)
        if (image.width, image.height) != (images[first].width, images[first].height):
            raise Problem(
                f"{file.path}: is {image.width} × {image.height}, "
                f"but {first.path} is {images[first].width} × {images[first].height}."
            )
    cases = [Case(key=key, width=images[file].width, height=images[file].height) for key, file in firsts.items()]
    return sorted(cases, key=lambda case: natural_order(case.key))


def _label_numbers(images: dict[_MaskFile, MaskImage]) -> list[int]:
    """The labels, if these are label maps rather than masks of one object each."""
    values = sorted({value for image in images.values() for value in image.labels})
    several_numbers = sum(value <= LARGEST_LABEL_NUMBER for value in values) > 1
    in_one_picture = any(len(image.labels) > 1 for image in images.values())
    by_folder = next(iter(images)).structure is not None
    return values if in_one_picture or (several_numbers and not by_folder) else []


def _check_label_maps(images: dict[_MaskFile, MaskImage], foreground: Foreground | None) -> None:
    file, image = max(images.items(), key=lambda item: len(item[1].labels))
    if file.structure is not None or foreground == "black":
        raise Problem(f"{file.path}: holds the labels {listed(map(str, image.labels))}, not one object.")
    # One rater's 255 may be another's 1 or 2, and nothing says which.
    used: dict[str, set[int]] = {}
    for other, picture in images.items():
        used.setdefault(other.rater, set()).update(picture.labels)
    for rater, values in used.items():
        if values and not values & used[file.rater]:
            raise Problem(
                f"{file.path}: is a label map, but rater '{rater}' uses none of its values "
                f"({listed(map(str, image.labels))}). Save one folder for each structure. {LAYOUT}"
            )


def _empty(image: MaskImage) -> Region:
    return Region(np.empty(0, np.int64), image.width, image.height)


def _object(image: MaskImage, foreground: Foreground | None) -> Region:
    white = next(iter(image.labels.values()), _empty(image))
    if foreground != "black":
        return white
    return Region(np.setxor1d(white.edges, [0, image.width * image.height]), image.width, image.height)


def _looks_like_background(region: Region) -> bool:
    if 2 * region.area <= region.width * region.height:
        return False
    mask = region.to_array()
    return bool(np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean() > 0.5)


def _check_foreground(objects: dict[_MaskFile, Region], foreground: Foreground | None, devices: set[str]) -> None:
    odd = [file for file, region in objects.items() if _looks_like_background(region)]
    if odd and foreground is None:
        raise Problem(
            f"{odd[0].path}: white fills most of this mask and its border ({len(odd)} of {len(objects)} masks "
            "are so), so the object seems to be black. Scoring the background would give a believable but "
            "false Dice near 1. Say which is the object: --foreground black or --foreground white."
        )
    usual = {(file.structure, file.case): file for file in objects.keys() - odd if objects[file].area}
    for file in odd:
        if file.rater not in devices and (other := usual.get((file.structure, file.case))):
            raise Problem(
                f"{file.path}: {foreground} fills most of this mask and its border, unlike {other.path}. "
                "The two seem to show the object in opposite colours; save them the same way."
            )


def _annotation(file: _MaskFile, structure: str, region: Region) -> Annotation:
    try:
        return Annotation(
            case=file.case,
            rater=file.rater,
            structure=structure,
            state="drawn" if region.area else "not_visible",
            shapes=[region.to_shape()] if region.area else [],
        )
    except ValidationError as error:
        raise Problem(f"{file.path}: is too speckled to be a mask ({describe_invalid(error.errors())}).") from None
