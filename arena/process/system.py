"""The system's programs and libraries: what every sandboxed program may read."""

import os
from glob import glob

# /usr is not taken whole, because containers keep their users' work in /usr/src and /usr/local/src.
_ALWAYS = """
    /bin /sbin /lib /lib32 /lib64
    /usr/bin /usr/sbin /usr/games /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/share /usr/include
    /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/libexec /usr/local/share /usr/local/include
    /etc/alternatives /etc/ld.so.cache /etc/localtime /etc/ssl/openssl.cnf /etc/crypto-policies
    /etc/java /etc/java-* /etc/maven /etc/perl /etc/python3* /etc/debian_version /etc/mime.types
"""
_FOR_NETWORK = """
    /etc/resolv.conf /etc/hosts /etc/nsswitch.conf /etc/ssl/certs /etc/pki/ca-trust /etc/pki/tls/certs
"""
DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")


def system_paths(*, network: bool = False) -> list[str]:
    patterns = (_ALWAYS + (_FOR_NETWORK if network else "")).split()
    return [path for pattern in patterns for path in sorted(glob(pattern)) if os.path.exists(path)]


def is_within(path: str, folders: list[str]) -> bool:
    return any(path == folder or path.startswith(folder.rstrip("/") + "/") for folder in folders)
