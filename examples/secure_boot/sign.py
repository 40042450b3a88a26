"""Signs a boot image on the host, for boot.c. It needs `pip install "cryptography>=51"`.

python sign.py key           makes signing_key.pem and public_key.h in this folder
python sign.py image FILE    makes FILE.signed
"""

import os
import sys
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PrivateKey

SECRET_KEY = Path(__file__).with_name("signing_key.pem")
PUBLIC_KEY = Path(__file__).with_name("public_key.h")
CONTEXT = b"boot image"


def create(path: Path, content: bytes, mode: int = 0o666) -> None:
    """It fails if the file exists, so that no key is lost."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
    print(f"wrote {path}")


def make_key() -> None:
    if PUBLIC_KEY.exists():
        sys.exit(f"{PUBLIC_KEY} exists. Move it and {SECRET_KEY.name} away to make a new pair.")
    key = MLDSA65PrivateKey.generate()
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    create(SECRET_KEY, key.private_bytes(*form, serialization.NoEncryption()), mode=0o600)
    numbers = ", ".join(map(str, key.public_key().public_bytes_raw()))
    create(PUBLIC_KEY, f"static const _Alignas(4) uint8_t PUBLIC_KEY[] = {{{numbers}}};\n".encode())


def sign(image: Path) -> None:
    if not SECRET_KEY.exists():
        sys.exit("There is no key yet. Make one with `python sign.py key`.")
    key = serialization.load_pem_private_key(SECRET_KEY.read_bytes(), password=None)
    assert isinstance(key, MLDSA65PrivateKey)
    content = image.read_bytes()
    message = len(content).to_bytes(4, "little") + content
    create(image.with_name(f"{image.name}.signed"), message + key.sign(message, CONTEXT))


if __name__ == "__main__":
    try:
        match sys.argv[1:]:
            case ["key"]:
                make_key()
            case ["image", name]:
                sign(Path(name))
            case _:
                sys.exit(__doc__)
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}.")
