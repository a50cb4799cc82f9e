"""A decision's JSON, compressed to about a third. A short text gains little alone, so the usual words come ready."""

from threading import local

from zstandard import (
    DICT_TYPE_RAWCONTENT,
    ZstdCompressionDict,
    ZstdCompressionParameters,
    ZstdCompressor,
    ZstdDecompressor,
)

# Part of decision format 3: stored rows need these very bytes.
_WORDS = ZstdCompressionDict(
    b'{"inputs":{"material":"thickness":,"limits":{"min":,"max":},"reference":"joint":"request_id":"version":'
    b'"action":"collect_data","plan":{"method":"POST","path":"/api/v1/processes//plans","body":{"count":1,"fixed":{'
    b'},"ranges":{"domain":{"status":"outside","reasons":["the setting is remote from training (distance , usually at '
    b'most ); it differs most from the nearest run in  against ; training for  saw  to "status":"edge",'
    b'"failure":{"probability":0.0,"threshold":0.2},"probabilities":{"membership":0."verdict":"undefined","p_ok":null,'
    b'"verdict":"not_decidable","p_ok":0.,"action":"simulate_point"},"verdict":"not_ok","p_ok":0.0'
    b'{"decision_id":"01","version":1,"verdict":"ok","p_ok":0.9,"action":"reuse","domain":{"status":"inside",'
    b'"distance":,"threshold":,"reasons":[]},"failure":null,"outputs":{"interlock":{"value":0.,"lower":0.,"upper":0.,'
    b'"unit":"mm","uncertainty":0.0,"uncertainty_threshold":0.0,"scatter":0.00,"limits":{"min":null,"max":null},'
    b'"verdict":"ok","p_ok":0.99,"action":"reuse"}},"plan":null,"confidence":0.9,"synthetic":false,"warnings":[]}',
    dict_type=DICT_TYPE_RAWCONTENT,
)
_LONG_BYTES = 32 * 1024
# A batch is mostly digits, in which a search for short repeats takes long and finds little.
_FOR_COLUMNS = ZstdCompressionParameters.from_level(1, min_match=7, hash_log=10, write_checksum=True)


class _Codec(local):
    def __init__(self) -> None:
        self.pack = ZstdCompressor(1, _WORDS, write_checksum=True).compress
        self.pack_long = ZstdCompressor(compression_params=_FOR_COLUMNS).compress
        self.unpack = ZstdDecompressor(_WORDS).decompress


_codec = _Codec()


def pack(json: bytes) -> bytes:
    return _codec.pack(json) if len(json) < _LONG_BYTES else _codec.pack_long(json)


def unpack(packed: bytes) -> bytes:
    return _codec.unpack(packed)
