"""A diffusion model of the screen: its data, its network, its training and the measures of it."""
