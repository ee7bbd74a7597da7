"""The properties of a problem that decide which agents can run on it."""

from enum import Flag, auto


class Trait(Flag):
    """Something that a problem offers and an agent may need."""

    FINITE_STATES = auto()
    BOX_STATES = auto()
    BOUNDED_STATES = auto()
    DISCRETE_ACTIONS = auto()
    BOX_ACTIONS = auto()
    BOUNDED_ACTIONS = auto()
    ONE_STEP = auto()
    FEATURES = auto()
    NEXT_FEATURES = auto()
    QUADRATIC_COST = auto()
    ORACLE = auto()

    def in_words(self) -> str:
        """These traits as a phrase for an error message."""
        return " and ".join(_WORDS[trait] for trait in self)


_WORDS = {
    Trait.FINITE_STATES: "finitely many states",
    Trait.BOX_STATES: "a Box of states",
    Trait.BOUNDED_STATES: "a bounded state space",
    Trait.DISCRETE_ACTIONS: "Discrete actions",
    Trait.BOX_ACTIONS: "a Box of actions",
    Trait.BOUNDED_ACTIONS: "a bounded action space",
    Trait.ONE_STEP: "a horizon of one step",
    Trait.FEATURES: "features of states and actions",
    Trait.NEXT_FEATURES: "features of the next state",
    Trait.QUADRATIC_COST: "linear dynamics with known quadratic costs",
    Trait.ORACLE: "a known model with optimal values",
}
