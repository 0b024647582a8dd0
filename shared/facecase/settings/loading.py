"""Reads settings from options, the environment and the config file."""

import difflib
import os
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from facecase.errors import ConfigError
from facecase.settings import Settings
from facecase.settings.pipeline import NAME, Camera

_FROM_ENVIRONMENT = ("data", "redis", "models", "method")
_MOST_BYTES = 4 << 20
_MOST_KEY_PARTS = 20
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\."""
_DEEP_KEY = re.compile(rf"(?m)(?:^|[\[{{,])(?:{_KEY_PART}){{{_MOST_KEY_PARTS}}}")
"""The TOML parser's memory grows with the square of a dotted key's length."""

_PATHS = (
    "data models draw backup.folder cells.model cells.calibration links.key links.allowed links.listeners.* "
    "cameras.*.password_file cameras.*.ca web.certificate web.key mqtt.ca webhooks.*.ca"
)
"""The settings that name a file. In a config file they are relative to its folder."""


def load_settings(config: str | Path | None = None, **options: object) -> Settings:
    """`options` that are not None win over the environment, which wins over the file."""
    config = config or os.environ.get("FACECASE_CONFIG")
    values = _read(Path(config)) if config else {}
    _checked(values, f"{config}: ")
    values |= {key: value for key in _FROM_ENVIRONMENT if (value := os.environ.get(f"FACECASE_{key.upper()}"))}
    values |= {key: value for key, value in options.items() if value is not None}
    return _checked(values, "")


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise ConfigError(f"{path} is larger than {_MOST_BYTES >> 20} MB: is it the config file?")
        text = data.decode("utf-8-sig")
        if _DEEP_KEY.search(text):
            raise ConfigError(f"{path} has a key of more than {_MOST_KEY_PARTS} parts, and no setting has")
        values = tomllib.loads(text)
    except OSError as error:
        raise ConfigError(f"cannot read the config file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text, as TOML must be: save it again as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = ". Put text in straight quotes, with plain spaces around them" if "Invalid value" in str(error) else ""
        raise ConfigError(f"{path} is not valid TOML: {error}{hint}") from None
    except ValueError:  # Python's own limit on the digits of a number
        raise ConfigError(f"{path} has a number with thousands of digits") from None
    for setting in _PATHS.split():
        _anchor(values, setting.split("."), path.absolute().parent)
    return values


def _anchor(table: Any, keys: list[str], folder: Path) -> None:
    entries = table.items() if isinstance(table, dict) else enumerate(table) if isinstance(table, list) else ()
    for key, value in entries:
        if keys[0] in (key, "*") and len(keys) > 1:
            _anchor(value, keys[1:], folder)
        elif keys[0] in (key, "*") and isinstance(value, str) and value:
            table[key] = str(folder / Path(value).expanduser())


def _checked(values: dict[str, Any], where: str) -> Settings:
    _check_names(values, inspect.type_info(Settings), where, "")
    try:
        for name, camera in values["cameras"].items() if isinstance(values.get("cameras"), dict) else ():
            table = f"cameras.{name}"  # msgspec would not say which camera
            msgspec.convert(camera, Camera)
        table = ""
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at ")
        problem = problem.replace(" | null", "").replace("`object`", "a table").replace("`str`", "text in quotes")
        place = f"{table}{place.strip('`$')}".lstrip(".")
        raise ConfigError(f"{where}{place}: {problem[0].lower()}{problem[1:]}") from None


def _check_names(value: Any, kind: inspect.Type, where: str, place: str) -> None:
    """Says which key or choice is misspelt, and what was probably meant. It never repeats a free value."""
    match kind:
        case inspect.UnionType(types=(inspect.ListType(), inspect.DictType())):
            pass  # zones, whose names are free text
        case inspect.UnionType():
            for option in kind.types:
                _check_names(value, option, where, place)
        case inspect.StructType() if isinstance(value, dict):
            fields = {field.encode_name: field.type for field in kind.fields}
            for key, inner in value.items():
                if key not in fields:
                    close = difflib.get_close_matches(key.lower(), fields, 1)
                    hint = f"Did you mean {close[0]}?" if close else f"Known there: {', '.join(fields)}"
                    raise ConfigError(f"{where}there is no setting {f'{place}{key}'!r}. {hint}")
                _check_names(inner, fields[key], where, f"{place}{key}.")
        case inspect.DictType() if isinstance(value, dict):
            for key, inner in value.items():
                if not re.fullmatch(NAME, key):
                    raise ConfigError(f"{where}{place}{key!r}: a name has only letters, digits, _ and -")
                _check_names(inner, kind.value_type, where, f"{place}{key}.")
        case inspect.DictType() if isinstance(value, list):
            raise ConfigError(f"{where}write [{place}NAME], not [[{place[:-1]}]]")
        case inspect.ListType() if isinstance(value, list):
            for inner in value:
                _check_names(inner, kind.item_type, where, place)
        case inspect.LiteralType() if value not in kind.values:
            raise ConfigError(f"{where}{place[:-1]} must be one of {', '.join(map(str, kind.values))}")
