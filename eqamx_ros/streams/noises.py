"""What a speech recogniser writes although nobody said it."""

import re

_MUSIC = "\u2669-\u266c\U0001f3b5\U0001f3b6"
# Notes on sounds: [BLANK_AUDIO], (phone ringing), *sneezes*, <unk>, lyrics, and marks for a new speaker.
_NOTE = re.compile(
    r"\[[^\]]*(\]|$)|\([^)]*(\)|$)|\{[^}]*\}|<[^>]*>|\*+[^*]*\*+|[\uff08\u3010][^\uff09\u3011]*[\uff09\u3011]"
    rf"|[{_MUSIC}]+([^{_MUSIC}]*[{_MUSIC}]+)?|>>+|^\s*-\s"
)
# Whisper learnt from subtitles, and fills silence with their last lines.
_SIGN_OFF = re.compile(
    r"\b(thanks?( you)?( all| guys)?( (so|very) much)? for (watching|listening|viewing|your attention)"
    r"|((please|and|don'?t forget to|like,?) )+subscribe|subscribe to"
    r"|(subtitles?|subtitled|subs|captions?|captioned|captioning|transcri\w+|translat\w+) (\w+ )?by"
    r"|(and )?((i|we)('ll| will) )?see you (guys |all )?(in the next|next time|later|soon)"
    r"|(i )?hope you enjoyed|for more information,? visit|www\.|copyright \W*\d)(\.(?=\w)|[^.?!])*[.?!]*",
    re.IGNORECASE,
)
_FILLER_PHRASE = re.compile(
    r"\b(thanks?( you)?( (so|very) much)?|(good ?)?bye|you|the( end)?|so|oh|ah|uh|um|er|huh|h?m+|and"
    r"|i am sorry|music( playing)?|applause|laughter|silence|noise|inaudible|foreign|blank audio|subscribe)\b"
)


def without_notes(text: str) -> str:
    """`text` without its notes on sounds and its sign-offs. Text that has none is only stripped."""
    cleaned = _SIGN_OFF.sub(" ", _NOTE.sub(" ", text))
    return text.strip() if cleaned == text else re.sub(r" (?=[,.?!])", "", " ".join(cleaned.split()))


def is_filler(words: list[str]) -> bool:
    """Whether a sentence's lower-case words are only such as recognisers invent in silence."""
    return not _FILLER_PHRASE.sub("", " ".join(words)).strip()
