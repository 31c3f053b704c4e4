"""The course and the manual as a static site, which needs no kernel, network or script."""

from dgpcourse.site.pages import build_site

__all__ = ["build_site"]
