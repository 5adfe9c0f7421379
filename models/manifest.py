"""A model folder: a manifest, and one safetensors file of adapters and heads for each encoder."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import msgspec

from data.errors import ModelError
from data.i18n import t
from data.scheme import SCHEME, Outline
from models.checksums import digest_of
from models.outputs import FIRST_OUTLINE, OUTPUT_NAMES, is_readable

SHIPPED = Path(__file__).parent / "weights"
MANIFEST = "manifest.json"
ANY_LANGUAGE = "any"
_FORMAT = 1


@dataclass(frozen=True)
class Encoder:
    """One base encoder, how much of it is used and adapted, and how its logits are read."""

    base: str
    revision: str | None = None
    layers: int = 10
    adapted_layers: int = 8
    rank: int = 32
    window: int = 256
    context: int = 40
    file: str = ""
    sha256: str = ""
    # Tells this base from another of the same shape, on which the adapters would give nonsense.
    base_digest: str = ""
    temperature: float = 1.0
    label_bias: dict[str, float] = field(default_factory=dict)
    risk_threshold: float = 0.3
    topic_threshold: float = 0.4
    # The heads besides the labels' that had training data.
    heads: list[str] = field(default_factory=list)

    def threshold(self, head: str) -> float:
        """The probability from which that head's codes are given."""
        return {"topics": self.topic_threshold, "risk": self.risk_threshold}.get(head, 0.5)


@dataclass(frozen=True)
class Reviewing:
    """A reviewer's file, the layers that it was trained for, and how its scores are read."""

    file: str
    sha256: str
    layers: list[str]
    # Its share in a cue's log-odds. The encoder's own head has the rest.
    cue_share: float = 0.5
    # By layer, the probability from which a code is given, and by output, what is added to a score.
    thresholds: dict[str, float] = field(default_factory=dict)
    shifts: dict[str, float] = field(default_factory=dict)
    # By side, a slope and an intercept from a moment's log-odds to those of a reader's raising it.
    calibration: dict[str, list[float]] = field(default_factory=dict)
    # Those that were too seldom right.
    hidden_kinds: list[str] = field(default_factory=list)
    # For the other layers, the share of the encoder's own head in their scores.
    encoder_shares: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Manifest:
    """`encoders` is keyed by language. The one under "any" serves the rest."""

    folder: Path
    name: str
    encoders: dict[str, Encoder]
    trained_on: str = ""
    # By base and file, what it was trained on.
    base_checksums: dict[str, dict[str, str]] = field(default_factory=dict)
    # By the key of the encoder that each reads from.
    reviewers: dict[str, Reviewing] = field(default_factory=dict)

    @property
    def version(self) -> str:
        """Changes whenever the labels could."""
        settings = json.dumps({k: asdict(e) for k, e in self.encoders.items()}, sort_keys=True)
        settings += "".join(json.dumps(asdict(x), sort_keys=True) for x in self.reviewers.values())
        return f"{self.name}-{hashlib.sha256(settings.encode()).hexdigest()[:8]}"

    def key_for(self, language: str) -> str:
        if language in self.encoders:
            return language
        return ANY_LANGUAGE if ANY_LANGUAGE in self.encoders else next(iter(self.encoders))

    def save(self) -> None:
        record = _Record(
            _FORMAT,
            self.name,
            self.trained_on,
            self.encoders,
            self.base_checksums,
            SCHEME.outline,
            OUTPUT_NAMES,
            self.reviewers,
        )
        written = msgspec.json.format(msgspec.json.encode(record), indent=1)
        (self.folder / MANIFEST).write_bytes(written + b"\n")


class _Record(msgspec.Struct):
    format: int
    name: str
    trained_on: str
    encoders: dict[str, Encoder]
    base_checksums: dict[str, dict[str, str]] = {}
    scheme: Outline = FIRST_OUTLINE
    outputs: list[str] = []
    reviewers: dict[str, Reviewing] = {}


def load_manifest(folder: Path) -> Manifest:
    """Read a model folder, and refuse it unless every part is there and unchanged."""

    def refusal(cause: str) -> ModelError:
        return ModelError(
            "The model in {folder} cannot be used: {cause}. Copy the whole folder again, or train a new one.",
            folder=folder,
            cause=cause,
        )

    if folder.is_file():
        raise ModelError(
            "{path} is damaged, or is not a model's folder. Choose a model on the Model page.",
            path=folder,
        )
    try:
        plain = json.loads((folder / MANIFEST).read_bytes())
        if plain["format"] != _FORMAT:
            raise refusal(t("it was made by a newer CounselScope"))
        record = msgspec.convert(plain, _Record)
        # From the JSON itself: the version is a digest, in which 1 and 1.0 differ.
        encoders = {key: Encoder(**fields) for key, fields in plain["encoders"].items()}
        if not encoders or not all(_is_sound(encoder) for encoder in encoders.values()):
            raise ValueError
    except OSError as error:
        raise refusal(t("it has no readable {file}", file=MANIFEST)) from error
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise refusal(t("{file} is damaged", file=MANIFEST)) from error
    if not is_readable(record.scheme) or record.outputs != [x for _, x in record.scheme.places]:
        raise refusal(t("it was trained for other labels"))
    parts: list[Encoder | Reviewing] = [*encoders.values(), *record.reviewers.values()]
    for part in parts:
        weights = folder / part.file
        if weights.suffix != ".safetensors":
            raise refusal(t("only safetensors weights are loaded"))
        if weights.parent != folder or not weights.is_file():
            raise refusal(t("{file} is missing", file=part.file))
        if digest_of(weights) != part.sha256:
            raise refusal(t("{file} is damaged, or belongs to another model", file=part.file))
    return Manifest(
        folder, record.name, encoders, record.trained_on, record.base_checksums, record.reviewers
    )


def _is_sound(encoder: Encoder) -> bool:
    return (
        0 < encoder.adapted_layers <= encoder.layers
        and 0 <= encoder.context < encoder.window <= 510
        and encoder.temperature > 0
        and Path(encoder.file).name == encoder.file
    )
