"""From a trained run to a bundle: ONNX, int8, and the gate between them."""
