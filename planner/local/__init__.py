"""`--planner local`: a small language model that runs in this process and scores the whole menu in one pass.

`spec.py` says which model is meant, `prompt.py` what it reads, and `client.py` how its scores become a
choice. Only `scorers.py` and `loading.py` import torch. `teacher.py` labels menus for `tallgrass tune`, which
made the shipped `adapter/`.
"""
