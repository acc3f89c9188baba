"""Which key pegs a set has, and which of them a typed name denotes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from calibration.editions.edition import KeyAppearance, KeyColor, Keys
from calibration.editions.standard_colors import split_shade
from calibration.errors import CalibrationError
from calibration.naming.key_pegs import KEY_APPEARANCES, PAIR_PRIORS
from calibration.naming.measurement import find_clear_pegs
from vision.board import BoardDetection

_PALE_LOOKS = ("white", "yellow")
_LOOK_WORDS: dict[KeyAppearance, str] = {
    "black": "black schwarz noir noire negro negra nero nera preto preta zwart svart sort musta czarny černá "
    "чёрный черный 黑 黑色 黒",
    "white": "white weiß weiss blanc blanche blanco blanca bianco bianca branco branca wit vit hvid hvit valkoinen "
    "biały bílá белый 白 白色",
    "red": "red rot rouge rojo roja rosso rossa vermelho vermelha rood röd rød punainen czerwony červená "
    "красный 红 红色 赤",
    "yellow": "yellow gelb jaune amarillo amarilla giallo gialla amarelo amarela geel gul keltainen żółty žlutá "
    "жёлтый желтый 黄 黄色",
}
_LOOKS_BY_WORD = {word: look for look, words in _LOOK_WORDS.items() for word in words.split()}


def find_key_samples(detection: BoardDetection) -> dict[KeyAppearance, int]:
    """The slot index of the clearest key peg of each of the set's key colors that is in view."""
    slots = find_clear_pegs(detection, is_key=True)
    looks = detection.evidence.key_color_probabilities[slots]
    scores = {
        pair: np.log(prior) + np.log(looks[:, pair].sum(axis=1) + 1e-3).sum() for pair, prior in PAIR_PRIORS.items()
    }
    return {
        KEY_APPEARANCES[index]: int(slots[looks[:, index].argmax()])
        for index in max(scores, key=lambda pair: scores[pair])
        if looks[:, index].max(initial=0) > 0.5
    }


def _is_pale(look: KeyAppearance) -> bool:
    return look in _PALE_LOOKS


def propose_keys(seen_looks: Sequence[KeyAppearance]) -> Keys:
    """The usual meanings: the darker key peg is exact. A color that is not seen is the commonest one."""
    looks = list(seen_looks) or ["black"]
    if len(looks) == 1:
        looks.append("black" if _is_pale(looks[0]) else "white")
    return Keys(*(KeyColor(look, look) for look in sorted(looks, key=("black", "red", "yellow", "white").index)))


def find_look(name: str, code_peg_looks: Mapping[str, KeyAppearance]) -> KeyAppearance | None:
    """`code_peg_looks` translates the names that the players gave to their code pegs."""
    return _LOOKS_BY_WORD.get(name) or _LOOKS_BY_WORD.get(split_shade(name)[0] or "") or code_peg_looks.get(name)


def count_agreement(look: KeyAppearance | None, key: KeyColor) -> int:
    """2 if `look` is the key's own, 1 if both are dark or both are pale, else 0."""
    return 0 if look is None else (look == key.looks) + (_is_pale(look) == _is_pale(key.looks))


def name_keys(
    keys: Keys, seen_looks: Sequence[KeyAppearance], names: Sequence[str], looks: Sequence[KeyAppearance | None]
) -> Keys:
    """Gives the meanings by the (exact, misplaced) `names`, which denote `looks`. A seen key color keeps its look."""
    straight, swapped = (
        sum(map(count_agreement, looks, (k.exact, k.misplaced), strict=True)) for k in (keys, keys.swapped)
    )
    if straight == swapped and any(looks) and len(seen_looks) == 2:
        raise CalibrationError(
            f"The key pegs look {keys.exact.looks} and {keys.misplaced.looks}, so I cannot tell which is "
            f"'{names[0]}' and which is '{names[1]}'. Give the key colors by those two names."
        )
    keys = keys.swapped if swapped > straight else keys
    exact, misplaced = (
        replace(key, name=name, looks=key.looks if key.looks in seen_looks else look or key.looks)
        for key, name, look in zip((keys.exact, keys.misplaced), names, looks, strict=True)
    )
    if exact.looks == misplaced.looks:
        raise CalibrationError(f"The key colors '{exact.name}' and '{misplaced.name}' both look {exact.looks}.")
    return Keys(exact, misplaced)
