"""Noticing that a server dropped part of a prompt, which Ollama does without a word."""

# Ollama's smallest default, of which it may keep only half.
_SMALLEST_CONTEXT = 2048
# Text takes more tokens than this share of its estimate, unless it is mostly repetition.
_LEAST_SHARE = 0.7
# Servers keep a few tokens of a context for themselves.
_SLACK = 5

# A prompt that was read whole is reported as longer with this after it.
PADDING = "Ignore this line: " + " ".join(map(str, range(100, 150)))


def may_be_truncated(sent_tokens: int, read_tokens: int) -> bool:
    """Far less was read than was sent, or just as much as a context of a usual size holds."""
    usual = max(_SMALLEST_CONTEXT, 1 << (read_tokens + _SLACK).bit_length() >> 1)
    is_short = _SMALLEST_CONTEXT / 2 - _SLACK <= read_tokens < _LEAST_SHARE * sent_tokens
    return is_short or abs(read_tokens - usual) <= _SLACK


def is_truncated(read_tokens: int, read_with_padding: int) -> bool:
    return abs(read_with_padding - read_tokens) <= _SLACK
