"""The `signal` module without its enums, whose imports cost a third of a keeper's start."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal

__all__ = ["signal"]
