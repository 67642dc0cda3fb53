"""Every setting is a flag and a `CCC_*` variable. Secrets are variables or files, never flags."""

from ccc_stream.settings.base import Settings
from ccc_stream.settings.cluster import ClusterSettings, TopicSettings
from ccc_stream.settings.inputs import InputSettings
from ccc_stream.settings.models import ModelSettings
from ccc_stream.settings.routing import RoutingSettings
from ccc_stream.settings.worker import WorkerSettings

__all__ = [
    "ClusterSettings",
    "InputSettings",
    "ModelSettings",
    "RoutingSettings",
    "Settings",
    "TopicSettings",
    "WorkerSettings",
]
