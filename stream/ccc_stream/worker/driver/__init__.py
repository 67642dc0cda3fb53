"""Builds on private names of Faust and aiokafka, which are therefore pinned exactly."""

from ccc_stream.worker.driver.batch import Batch, Disowned
from ccc_stream.worker.driver.batching import batches
from ccc_stream.worker.driver.consumer import Consumer
from ccc_stream.worker.driver.faust_app import App
from ccc_stream.worker.driver.fence import Fences
from ccc_stream.worker.driver.table import CacheTable

__all__ = ["App", "Batch", "CacheTable", "Consumer", "Disowned", "Fences", "batches"]
