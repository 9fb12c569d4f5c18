"""Convert a Word document, with its headings, lists and tables."""

import io
import zipfile

from truelore.refresh.converters import html, html_main_content

MAX_XML_BYTES = 30 * 1024 * 1024
MAX_PARTS = 5_000

_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"
_STYLES = "p[style-name='Title'] => h1:fresh"


def convert(data: bytes, content_type: str) -> str:
    import mammoth

    if data.startswith(_OLD_CONTAINER):
        raise ValueError("it is encrypted, or an old .doc file; save it as .docx with no password")
    try:
        excess = _exceeded_limit(data)
        if not excess:
            source = mammoth.convert_to_html(
                io.BytesIO(data),
                style_map=_STYLES,
                include_embedded_style_map=False,
                convert_image=mammoth.images.img_element(lambda _: {}),  # Images are not read.
            ).value
    except Exception:  # A damaged file fails in the archive, in the XML or anywhere after.
        raise ValueError("it is damaged, or no DOCX file; save it again") from None
    if excess:
        raise ValueError(f"{excess}; split or exclude it")
    page = html_main_content.parse(f"<body>{source}".encode(), "")
    if text := html.to_markdown(page.find("body")):
        return text
    raise ValueError("it holds no text")


def _exceeded_limit(data: bytes) -> str | None:
    """Return which limit is exceeded. zipfile reads no more than a part's declared size."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts, total = archive.infolist(), 0
        if len(parts) > MAX_PARTS:
            return f"it has more than {MAX_PARTS:,} parts"
        for part in parts:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                return "it is packed in a way that Word does not use"
            with archive.open(part) as stream:
                start = stream.read(4096).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
            if start[:1] in (b"<", b""):
                total += part.file_size
                if b"<!DOCTYPE" in start and not part.filename.endswith(".svg"):
                    return "its XML declares a DOCTYPE, which Word never writes"
    return f"it unpacks to over {MAX_XML_BYTES >> 20} MB of XML" if total > MAX_XML_BYTES else None
