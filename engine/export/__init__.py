"""A model as a plain torch module or an ONNX file, for use outside this program."""
