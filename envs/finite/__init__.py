"""Finite MDPs, stored as sparse tables of outcomes."""
