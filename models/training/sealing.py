"""Record in an encoder's description what training has made of it."""

from dataclasses import replace
from pathlib import Path

from data.scheme import FURTHER_LAYERS
from models.bases import base_digest
from models.checksums import digest_of
from models.manifest import Encoder
from models.training import examples
from models.windows import Ints

_ENOUGH_FOR_A_HEAD = 50


def sealed(spec: Encoder, base: Path, out: Path, targets: Ints) -> Encoder:
    """With the checksums, and those of the further heads that have now been trained."""
    # Where a layer can say that there is nothing, that is its class 0 and teaches it no code.
    seen = {
        x.key: (targets[:, examples.COLUMNS[name]] >= (x.choice != "one" or bool(x.empty))).sum()
        for name, x in FURTHER_LAYERS.items()
    }
    heads = [h for h, count in seen.items() if count >= _ENOUGH_FOR_A_HEAD or h in spec.heads]
    return replace(
        spec, sha256=digest_of(out / spec.file), base_digest=base_digest(base), heads=heads
    )
