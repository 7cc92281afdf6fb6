"""The default data: names of countries, languages, currencies, months and so on, in 20 languages.

They come from the Unicode Common Locale Data Repository (CLDR), as shipped in Babel.
"""

from __future__ import annotations

from collections import Counter

from babel import Locale

from . import Example
from .features import normalize

# Thirteen are written in Latin letters and two in Cyrillic, so the script alone is not enough.
LANGUAGES = (
    *("ar", "cs", "de", "el", "en", "es", "fi", "fr", "hi", "hu"),
    *("it", "ja", "ko", "nl", "pl", "pt", "ru", "sv", "tr", "uk"),
)


def phrases(locale: Locale) -> set[str]:
    tables = (
        locale.territories,
        locale.languages,
        locale.scripts,
        locale.currencies,
        locale.months["format"]["wide"],
        locale.days["format"]["wide"],
    )
    return {name for table in tables for name in table.values()}


def load() -> list[Example]:
    """Each phrase with its language, less those that several share: "Angola" has no one answer."""
    locales = [Locale(code) for code in LANGUAGES]
    by_language = {str(locale.english_name): phrases(locale) for locale in locales}
    owners = Counter(key for each in by_language.values() for key in set(map(normalize, each)))
    return [
        Example(phrase, language)
        for language, each in by_language.items()
        for phrase in sorted(each)
        if owners[normalize(phrase)] == 1
    ]
