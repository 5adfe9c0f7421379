"""What runs an 8-bit graph: OpenVINO on x86, where it is far faster, and ONNX Runtime elsewhere."""

import os
import sys
import threading
from typing import Any, Protocol

from models.int8_graph import probe_graph
from models.outputs import Floats


class Runtime(Protocol):
    """Runs on the caller's thread alone. Several threads may call it at once."""

    def __init__(self, graph: bytes, threads: int) -> None: ...

    def __call__(self, inputs: dict[str, Any]) -> Floats: ...


class OnnxRuntime:
    def __init__(self, graph: bytes, threads: int) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # Fused, adding and normalising takes four times as long.
        self._session = onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )

    def __call__(self, inputs: dict[str, Any]) -> Floats:
        return self._session.run(None, inputs)[0]


class OpenVino:
    def __init__(self, graph: bytes, threads: int) -> None:
        # Importing OpenVINO reports to Google Analytics, unless this module cannot be imported.
        sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
        import openvino

        core = openvino.Core()
        settings = {
            "NUM_STREAMS": threads,
            "INFERENCE_NUM_THREADS": threads,
            "INFERENCE_PRECISION_HINT": "f32",
            "ENABLE_CPU_PINNING": False,
            "ENABLE_HYPER_THREADING": True,
        }
        self._model = core.compile_model(core.read_model(graph), "CPU", settings)
        self._own = threading.local()

    def __call__(self, inputs: dict[str, Any]) -> Floats:
        if not hasattr(self._own, "request"):
            self._own.request = self._model.create_infer_request()
        self._own.request.start_async(inputs, share_inputs=True)
        self._own.request.wait()
        return self._own.request.get_output_tensor().data.copy()


def best_runtime() -> type[Runtime]:
    """OpenVINO is installed only where it is the faster, but it refuses some instruction sets."""
    try:
        OpenVino(probe_graph(standard=True), 1)
    except (ImportError, RuntimeError):
        return OnnxRuntime
    return OpenVino
