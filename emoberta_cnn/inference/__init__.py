"""Running a model over conversations."""

ENGINES = ("auto", "torch", "onnx", "int8")
