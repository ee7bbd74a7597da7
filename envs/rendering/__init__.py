"""Drawing with pygame: the window, and what every picture shares."""
