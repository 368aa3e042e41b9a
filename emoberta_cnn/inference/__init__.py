"""Running a model over conversations."""

ENGINES = ("auto", "torch", "onnx", "int8")
CACHE_MB = 512  # for the keys and values of all the chats of a recognizer or a server
