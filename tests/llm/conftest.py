from tests.support.driven import model, programs, scene

__all__ = ["model", "programs", "scene"]
