"""Datasets, samplers, and the loader that makes batches of them."""

from .dataloader import *
from .dataloader.loader import DataLoader
