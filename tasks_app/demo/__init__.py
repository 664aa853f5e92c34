"""`jaw demo`: a sample repository and a team of scripted members. The panel treats them like any others."""

from tasks_app.demo.actions import start_demo

__all__ = ["start_demo"]
