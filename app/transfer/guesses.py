"""First guesses at what another tool's names mean here. The coordinator sees and can change each."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import count

from app.agreement.study import targets_of
from app.exchange.markup import plain_name
from app.exchange.mask_objects import ONLY_STRUCTURE
from app.studies.protocol import ProtocolStructure
from app.studies.seats import Kind
from app.tables import Rater
from app.transfer.schemas import NEW_SEAT, RaterChoice

_MASK_WORD = r"(gt|seg|segmentation|masks?|labels?|pred|prediction)"
_MODEL_WORDS = {"ai", "model", "device", "pred", "prediction", "predictions", "unet", "nnunet"}
_CODE_KINDS: dict[str, Kind] = {"E": "expert", "T": "trainee", "D": "device"}


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))


def structure_names(structures: Sequence[ProtocolStructure]) -> dict[str, str]:
    """The name of each key that an answer may stand under."""
    names = {}
    for target in targets_of(structures):
        names |= {member.key: member.name for member in target.members} | {target.key: target.name}
    return names


def guess_structure(label: str, names: Mapping[str, str]) -> str | None:
    """Only where one structure fits. A label map's numbers are not guessed: a wrong order would look right."""
    plain = {key: {plain_name(key), plain_name(name)} for key, name in names.items()}
    wanted, words = plain_name(label), _words(label)
    tests = (
        lambda key: key == label,
        lambda key: wanted in plain[key] or wanted.removesuffix("s") in plain[key],
        lambda key: words and words <= _words(f"{key} {names[key]}"),
        # A slip of spelling, but never C5 for C6.
        lambda key: wanted.isalpha() and get_close_matches(wanted, plain[key], cutoff=0.9),
        lambda key: label == ONLY_STRUCTURE,
    )
    for fits in tests:
        if found := [key for key in names if fits(key)]:
            return found[0] if len(found) == 1 else None
    return None


def guess_rater(rater: str, by_model: bool, seats: Sequence[Rater], taken: set[str]) -> RaterChoice:
    """`taken` are the case-folded names of the new seats so far, and gains this one's."""
    name = " ".join(rater.partition("@")[0].split())[:190]
    name = "".join(filter(str.isprintable, name))
    kind: Kind = "device" if by_model or _words(name) & _MODEL_WORDS else "expert"
    if re.fullmatch(r"[ETD][0-9]{2,3}", name):
        kind = _CODE_KINDS[name[0]]
    same = [seat for seat in seats if name and plain_name(seat.name) == plain_name(name)]
    same = same or [seat for seat in seats if seat.code == name]
    code = same[0].code if len(same) == 1 and name.casefold() not in taken else NEW_SEAT
    in_use = taken | {seat.name.casefold() for seat in seats if not name or code == NEW_SEAT}
    numbered = (f"{name} {number}" if name else f"Imported rater {number}" for number in count(2 if name else 1))
    if not name or name.casefold() in in_use:
        name = next(other for other in numbered if other.casefold() not in in_use)
    taken.add(name.casefold())
    return RaterChoice(rater=rater, seat=code, kind=kind, name=name)


def other_spellings(picture: str) -> Iterator[str]:
    """The name, then with fewer of its folders; each also as it was before a tool marked it as a mask's."""
    parts = picture.replace("\\", "/").split("/")
    last = parts.pop()
    bare = re.sub(rf"^{_MASK_WORD}[_ -]|[_ .-]{_MASK_WORD}(?=(\.\w+)?$)", "", last, flags=re.IGNORECASE)
    for start in range(len(parts) + 1):
        # Label Studio turns an uploaded name's spaces into underscores.
        for name in dict.fromkeys([last, bare, last.replace("_", " ")]):
            yield "/".join([*parts[start:], name])
