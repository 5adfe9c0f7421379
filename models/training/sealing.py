"""Record in an encoder's description what training has made of it."""

from dataclasses import replace
from pathlib import Path

from models.bases import base_digest
from models.manifest import Encoder, digest_of
from models.training import examples
from models.windows import Ints

_ENOUGH_FOR_A_HEAD = 50


def sealed(spec: Encoder, base: Path, out: Path, targets: Ints) -> Encoder:
    """With the checksums, and those of the further heads that have now been trained."""
    seen = {
        "stage": (targets[:, examples.STAGE] >= 0).sum(),
        "topics": (targets[:, examples.FIRST_TOPIC :] > 0).sum(),
        "denied": (targets[:, examples.DENIED] > 0).sum(),
        "risk": (targets[:, examples.RISK] > 0).sum(),
    }
    heads = [h for h, count in seen.items() if count >= _ENOUGH_FOR_A_HEAD or h in spec.heads]
    return replace(
        spec, sha256=digest_of(out / spec.file), base_digest=base_digest(base), heads=heads
    )
