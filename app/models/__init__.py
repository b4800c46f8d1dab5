"""ONNX models that take part in a study as devices."""
