"""Turning a publisher's weights into an ONNX graph, which needs no torch."""
