import re

from django.core.exceptions import ValidationError

MAX_BYTES = 256 * 1024
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/svg+xml": rb".{0,4000}?<svg[\s>]",
}


def logo_type(content: bytes) -> str:
    """By its content, since a file's name and declared type are whatever the sender likes."""
    if len(content) > MAX_BYTES:
        raise ValidationError(f"A logo can have at most {MAX_BYTES // 1024} KB.")
    for content_type, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            return content_type
    raise ValidationError("A logo must be a PNG, JPEG, GIF, WebP or SVG image.")
