"""Training, study and ONNX export of models, and the `ccc-model` command."""
