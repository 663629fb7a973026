"""Turns one brand colour into shades that can be read, on the light theme and on the dark one."""

Rgb = tuple[int, int, int]

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
# The contrast that WCAG's level AA asks of ordinary text. On a dark page that still looks dim.
READABLE, READABLE_IN_DARK = 4.5, 6.0
# Each theme's `--surface` and `--hover` in the dashboard's theme.css. Of the backgrounds there, text has the
# least contrast on `--hover`.
LIGHT, DARK = (WHITE, (0xEE, 0xF0, 0xF5)), ((0x15, 0x18, 0x1F), (0x20, 0x24, 0x2E))


def stylesheet(color: str) -> str:
    """Buttons keep the colour itself. Links and outlines get it as dark or as light as they need."""
    fill = _parse(color)
    label, opposite = sorted((BLACK, WHITE), key=lambda each: -_contrast(each, fill))
    light_text, light_wash = _shades(fill, *LIGHT, towards=BLACK, contrast=READABLE)
    dark_text, dark_wash = _shades(fill, *DARK, towards=WHITE, contrast=READABLE_IN_DARK)
    properties = {
        "accent": f"light-dark({_hex(light_text)}, {_hex(dark_text)})",
        "accent-wash": f"light-dark({_hex(light_wash)}, {_hex(dark_wash)})",
        "accent-fill": _hex(fill),
        "accent-fill-hover": _hex(_mix(fill, opposite, 0.12)),
        "on-accent-fill": _hex(label),
    }
    return ":root {\n" + "".join(f"  --{name}: {value};\n" for name, value in properties.items()) + "}\n"


def _shades(color: Rgb, surface: Rgb, hover: Rgb, *, towards: Rgb, contrast: float) -> tuple[Rgb, Rgb]:
    """The nearest shade that serves as text, and a faint one that serves as its background."""
    wash = _mix(surface, color, 0.12)
    shades = (_mix(color, towards, step / 50) for step in range(51))
    text = next(each for each in shades if min(_contrast(each, hover), _contrast(each, wash)) >= contrast)
    return text, wash


def _contrast(one: Rgb, other: Rgb) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(color: Rgb) -> float:
    parts = (part / 255 for part in color)
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _mix(start: Rgb, end: Rgb, share: float) -> Rgb:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue


def _parse(color: str) -> Rgb:
    digits = color.removeprefix("#")
    red, green, blue = bytes.fromhex(digits if len(digits) == 6 else "".join(each * 2 for each in digits))
    return red, green, blue


def _hex(color: Rgb) -> str:
    return f"#{bytes(color).hex()}"
