"""Lets a plainly calm post leave a bundle's encoder after its first layers, or before them."""
