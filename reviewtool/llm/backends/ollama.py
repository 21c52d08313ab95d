"""Calls Ollama's native API, since its OpenAI-compatible one cannot set the context size."""

from typing import Any

import httpx

from reviewtool.llm.backends.backend import Prompt, Trace, count, dig
from reviewtool.llm.backends.endpoint import ChatEndpoint, base_url

OLLAMA_PORT = 11434

_BYTES_A_TOKEN = 3  # a low estimate of bytes per token, since code is denser in tokens than prose
_REPLY_TOKENS = 4_096
_LEAST_CONTEXT = 16_384
_REQUEST_FIELDS = ("format", "think", "keep_alive", "truncate", "shift")


class Ollama(ChatEndpoint, frozen=True):
    def _chat_url(self) -> httpx.URL:
        url = base_url(self.url)
        return url.copy_with(path=f"{url.path.removesuffix('/v1')}/api/chat")

    def _options(self, prompt: Prompt) -> dict[str, Any]:
        """Translate the user's OpenAI-style `parameters` into Ollama's request fields."""
        options = dict(self.parameters)
        fields = {name: options.pop(name) for name in _REQUEST_FIELDS if name in options}
        if "max_tokens" in options:
            options["num_predict"] = options.pop("max_tokens")
        nested = options.pop("options", None)
        options |= nested if isinstance(nested, dict) else {}
        return {
            "format": "json" if options.pop("response_format", None) else prompt.schema,
            "options": {"num_ctx": _context_for(prompt), **options},
            # Make an oversized prompt an error, instead of letting Ollama cut it silently.
            "truncate": False,
            "shift": False,
            **fields,
        }

    def _reply(self, result: Any, trace: Trace) -> str:
        trace.input_tokens = count(dig(result, "prompt_eval_count"))
        trace.output_tokens = count(dig(result, "eval_count"))
        return self._words(dig(result, "message"), dig(result, "done_reason"))


def _context_for(prompt: Prompt) -> int:
    """Return a context size for the prompt: a power of two, as each new size reloads the model."""
    size = len((prompt.instructions + prompt.material).encode(errors="replace"))
    return max(_LEAST_CONTEXT, 1 << (size // _BYTES_A_TOKEN + _REPLY_TOKENS).bit_length())
