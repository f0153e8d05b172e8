"""A program: two Ray nodes. It prints their address, and kills the `second` or the `actor` on that input."""

import os
import signal
import sys

from ray.cluster_utils import Cluster

cluster = Cluster()
os.environ["NODE"] = "head"
cluster.add_node(include_dashboard=False, no_monitor=True)
os.environ["NODE"] = "second"
second = cluster.add_node()
print(cluster.address, flush=True)
for line in sys.stdin:
    if line == "actor\n":
        (actor,) = cluster.global_state.actor_table(None).values()
        assert actor["State"] == "ALIVE"  # else its process id is 0
        os.kill(actor["Pid"], signal.SIGKILL)
    else:
        cluster.remove_node(second, allow_graceful=False)
    print("killed", flush=True)
cluster.shutdown()
