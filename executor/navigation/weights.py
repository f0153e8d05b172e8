"""A navigation policy's file."""

from ...envs.navigation.observation import OBSERVATION_VERSION
from ..training.policy_file import PolicyForm
from .architecture import SHAPES

FORM = PolicyForm("tallgrass.navigate", "navigation", OBSERVATION_VERSION, SHAPES)
encode_weights, load_weights = FORM.encode, FORM.load
