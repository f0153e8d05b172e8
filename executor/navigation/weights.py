"""The file format of a navigation policy."""

from ...envs.navigation.observation import OBSERVATION_VERSION
from ..training.policy_file import PolicyForm
from .architecture import SHAPES

FORM = PolicyForm("tallgrass.navigate", "navigation", OBSERVATION_VERSION, SHAPES)
load_weights = FORM.load
