"""Datasets, samplers, and the loader that makes batches of them."""

from .dataloader.collate import default_collate_fn, default_convert_fn
from .dataloader.dataset import (
    ChainDataset,
    ComposeDataset,
    ConcatDataset,
    Dataset,
    IterableDataset,
    Subset,
    TensorDataset,
    random_split,
)
from .dataloader.loader import DataLoader
from .dataloader.sampler import (
    BatchSampler,
    DistributedBatchSampler,
    RandomSampler,
    Sampler,
    SequenceSampler,
    SubsetRandomSampler,
    WeightedRandomSampler,
)
from .dataloader.worker import get_worker_info
