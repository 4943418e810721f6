"""Cleartext conversations with databases, on a connection of a Capture."""
import struct

from support.capture import Connection
from support.messages import mysql, postgres, postgres_startup, redis_command

POSTGRES_READY = postgres("Z", b"I")
MYSQL_OK = b"\0\0\0\2\0\0\0"
MYSQL_CAPABILITIES = 0x0008_8209  # protocol 4.1, a database name, plugin authentication


def _postgres_login(connection: Connection) -> Connection:
    return connection.send(postgres_startup("app", "shop")).reply(
        postgres("R", bytes(4)) + POSTGRES_READY)


def _postgres_outcome(statement: str, succeeds: bool) -> bytes:
    if succeeds:
        return postgres("C", statement.split()[0].upper().encode() + b"\0") + POSTGRES_READY
    return postgres("E", b"SERROR\0C42501\0Mpermission denied\0\0") + POSTGRES_READY


def postgres_simple(connection: Connection, statement: str, succeeds: bool | None = True) -> None:
    """With `succeeds` None, here and below, no reply is captured."""
    _postgres_login(connection).send(postgres("Q", statement.encode() + b"\0"))
    if succeeds is not None:
        connection.reply(_postgres_outcome(statement, succeeds))


def postgres_extended(connection: Connection, statement: str, succeeds: bool | None = True) -> None:
    _postgres_login(connection).send(
        postgres("P", b"\0" + statement.encode() + bytes(3)) + postgres("B", bytes(8))
        + postgres("E", bytes(5)) + postgres("S", b""))
    if succeeds is not None:
        connection.reply(postgres("1", b"") + postgres("2", b"")
                         + _postgres_outcome(statement, succeeds))


def mysql_query(connection: Connection, statement: str, succeeds: bool | None = True) -> None:
    plugin = b"mysql_native_password\0"
    greeting = (b"\x0a8.0.36\0" + struct.pack("<I", 7) + b"s" * 8 + b"\0"
                + struct.pack("<HBHHB", MYSQL_CAPABILITIES & 0xFFFF, 45, 2,
                              MYSQL_CAPABILITIES >> 16, 21)
                + bytes(10) + b"s" * 12 + b"\0" + plugin)
    login = (struct.pack("<IIB", MYSQL_CAPABILITIES, 1 << 24, 45) + bytes(23) + b"app\0"
             + b"\x14" + b"h" * 20 + b"shop\0" + plugin)
    connection.reply(mysql(0, greeting)).send(mysql(1, login)).reply(mysql(2, MYSQL_OK))
    connection.send(mysql(0, b"\x03" + statement.encode()))
    if succeeds is not None:
        connection.reply(mysql(1, MYSQL_OK if succeeds else b"\xff\x76\x04#42000command denied"))


def redis(connection: Connection, command: str, succeeds: bool | None = True) -> None:
    connection.send(redis_command(*command.split()))
    if succeeds is not None:
        connection.reply(b"+OK\r\n" if succeeds else b"-NOPERM not allowed\r\n")
