"""Calls a language model to answer the queue, for users who have configured one."""
