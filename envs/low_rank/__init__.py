"""Linear MDPs, whose transitions and rewards factor through features, and a tree that does not."""
