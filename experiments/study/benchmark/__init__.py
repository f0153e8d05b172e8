"""`tallgrass study benchmark`: a fixed test of one planner, beside the shipped results of others.

`definition` makes its study, and says what that will cost. `scores` stores a planner's runs, and makes the
table. results/ has the benchmark.json of each planner that is shipped.
"""
