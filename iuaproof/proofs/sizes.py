"""How large a network is, as results report it."""

from ..kernel.network import Network


def neurons_of(network: Network) -> int:
    """The number of values that pass through the activation."""
    return sum(len(layer) for layer in network.layers if layer.activation)


def depth_of(network: Network) -> int:
    """The number of layers of neurons."""
    return sum(1 for layer in network.layers if layer.activation)
