"""The encodings that spreadsheets save text in. The user names one: nothing is detected."""

import codecs

UTF8 = "utf-8"
# By Python's names, each with its words in the menu.
ENCODINGS = {
    UTF8: "UTF-8",
    "utf-16": "UTF-16 (Excel's Unicode Text)",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gbk": "Simplified Chinese (GBK)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
    "mac-roman": "Western European (Macintosh)",
    "cp850": "Western European (MS-DOS)",
}
ADVICE = (
    "Or choose its encoding, in the import page's menu or with --encoding: Excel writes utf-16 for Unicode Text, "
    "and for CSV a code page such as cp1252 (Western), cp1250 (Central European) or cp1251 (Cyrillic)."
)


def known(name: str) -> str:
    """Python's own name for a text encoding."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"there is no encoding “{name}”; the usual ones are {', '.join(ENCODINGS)}") from None
    found = codecs.lookup(name).name
    return UTF8 if found == "utf-8-sig" else found
