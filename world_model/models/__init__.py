"""The world model's networks. Start with `model`, which joins the two.

`head` predicts a press's outcome, and `denoiser` draws the next still, with `unet`. `presets` has the sizes
and hyperparameters, and `weights` the model's file.
"""
