"""The file format of a navigation policy."""

from ...envs.navigation.observation import OBSERVATION_VERSION
from ..training.policy_file import PolicyFormat
from .architecture import SHAPES

FORM = PolicyFormat("tallgrass.navigate", "navigation", OBSERVATION_VERSION, SHAPES)
load_weights = FORM.load
