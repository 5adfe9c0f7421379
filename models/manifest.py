"""A model folder: a manifest, and one safetensors file of adapters and heads for each encoder."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from data.errors import ModelError
from models.outputs import OUTPUT_NAMES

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


@dataclass(frozen=True)
class Manifest:
    """`encoders` is keyed by language. The one under "any" serves the rest."""

    folder: Path
    name: str
    encoders: dict[str, Encoder]
    trained_on: str = ""

    @property
    def version(self) -> str:
        """Changes whenever the labels could."""
        settings = json.dumps({k: asdict(e) for k, e in self.encoders.items()}, sort_keys=True)
        return f"{self.name}-{hashlib.sha256(settings.encode()).hexdigest()[:8]}"

    def key_for(self, language: str) -> str:
        if language in self.encoders:
            return language
        return ANY_LANGUAGE if ANY_LANGUAGE in self.encoders else next(iter(self.encoders))

    def save(self) -> None:
        record = {
            "format": _FORMAT,
            "name": self.name,
            "trained_on": self.trained_on,
            "encoders": {key: asdict(encoder) for key, encoder in self.encoders.items()},
            "outputs": OUTPUT_NAMES,
        }
        (self.folder / MANIFEST).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def load_manifest(folder: Path) -> Manifest:
    """Read a model folder, and refuse it unless every part is there and unchanged."""

    def refusal(cause: str) -> ModelError:
        return ModelError(
            f"The model in {folder} cannot be used: {cause}. "
            "Copy the whole folder again, or make one with `counselscope train`."
        )

    try:
        record = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if record["format"] != _FORMAT:
            raise refusal("it was made by a newer CounselScope")
        if record["outputs"] != OUTPUT_NAMES:
            raise refusal("it was trained for other labels")
        encoders = {key: Encoder(**fields) for key, fields in record["encoders"].items()}
        manifest = Manifest(folder, str(record["name"]), encoders, str(record["trained_on"]))
        if not encoders or not all(_is_sound(encoder) for encoder in encoders.values()):
            raise ValueError
    except OSError as error:
        raise refusal(f"it has no readable {MANIFEST}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise refusal(f"its {MANIFEST} is damaged") from error
    for encoder in encoders.values():
        weights = folder / encoder.file
        if weights.suffix != ".safetensors":
            raise refusal("only safetensors weights are loaded")
        if not weights.is_file():
            raise refusal(f"{encoder.file} is missing")
        if digest_of(weights) != encoder.sha256:
            raise refusal(f"{encoder.file} is damaged, or belongs to another model")
    return manifest


def _is_sound(encoder: Encoder) -> bool:
    return (
        0 < encoder.adapted_layers <= encoder.layers
        and 0 <= encoder.context < encoder.window <= 510
        and encoder.temperature > 0
        and all(isinstance(bias, int | float) for bias in encoder.label_bias.values())
        and isinstance(encoder.base, str)
        and Path(encoder.file).name == encoder.file
    )


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
