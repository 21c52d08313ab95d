"""Parses test and coverage reports. They are streamed, since they can be very large."""
