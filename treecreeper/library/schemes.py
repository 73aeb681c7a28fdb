"""The scheme that a caller names."""

from pathlib import Path

from treecreeper.ud.conventions.scheme import DEFAULT, Scheme, parse_scheme, scheme_source, shipped_schemes

SchemeName = str | Path | Scheme | None


def chosen_scheme(name: SchemeName) -> Scheme:
    if isinstance(name, Scheme):
        return name
    scheme = parse_scheme(scheme_source(str(name or DEFAULT)))
    if str(name or DEFAULT) not in shipped_schemes():
        # Patterns take long to import, and the shipped ones need no check.
        from treecreeper.ud.conventions.flags import check_scheme

        check_scheme(scheme)
    return scheme
