"""Runs `fast` models in ONNX Runtime, without torch.

The graphs ship with the package and hold no weights. A model's folder gives only numbers, so nothing in it is run.
"""
