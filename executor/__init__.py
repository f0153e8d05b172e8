"""Route search, the policies that walk and fight, and their training."""
