"""A program: two Ray nodes. It prints their address, and kills the second on a line of input."""

import os
import sys

from ray.cluster_utils import Cluster

cluster = Cluster()
os.environ["NODE"] = "head"
cluster.add_node(include_dashboard=False, no_monitor=True)
os.environ["NODE"] = "second"
second = cluster.add_node()
print(cluster.address, flush=True)
for _ in sys.stdin:
    cluster.remove_node(second, allow_graceful=False)
    print("killed", flush=True)
cluster.shutdown()
