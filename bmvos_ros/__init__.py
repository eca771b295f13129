"""Track any object from one mask, at camera rate."""

import pkgutil

# A checkout would otherwise hide the generated `msg` and `srv` packages of the install prefix.
__path__ = pkgutil.extend_path(__path__, __name__)
