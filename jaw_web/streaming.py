"""Sending a download piece by piece."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async


async def one_at_a_time(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Django would read a plain iterator whole into memory."""
    read = sync_to_async(lambda: next(chunks, None))
    while (chunk := await read()) is not None:
        yield chunk
