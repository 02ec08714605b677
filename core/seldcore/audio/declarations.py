"""What a file says of its own convention and channels."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from seldcore.audio.chunks import Chunk, ChunkFile, mp4_sample_entries
from seldcore.audio.parts import CAPSULE_LABELS, SplitFile
from seldcore.audio.reading import AudioFile
from seldcore.errors import InputError
from seldcore.spatial.conventions import FUMA_LAYOUTS, channel_counts, letters_to_acn

_B_FORMAT_GUID = bytes.fromhex("2107d3118644c8c1ca000000")
_AMBIX_UUIDS = (bytes.fromhex("1ad318c300e55576be2d0dca2460bc89"), b"IEM.AT/AMBIX/XML")
_WORDS = {
    "ambix": "ambix|sn3d",
    "n3d": "n3d",
    "fuma": "fuma|furse[-_ ]?malham",
    "a-format": "a[-_ ]?format|ambisonics a",
    "em32": "em32|eigenmike",
    "zm1": "zm[-_ ]?1|zylia",
    "dcase-mic": "dcase[-_ ]mic|fmt-mic",
}
_TRACK_NAMES = {"ambix": "WYZX", "n3d": "WYZX", "fuma": "WXYZ", "a-format": CAPSULE_LABELS}
NAMED_TRACKS = "its tracks are named"
_VORBIS_ORDERS = {
    len(order): order
    for order in (
        *((0, 2, 1), (0, 2, 1, 3, 4), (0, 2, 1, 5, 3, 4)),
        *((0, 2, 1, 6, 5, 3, 4), (0, 2, 1, 7, 5, 6, 3, 4)),
    )
}
"""Where Vorbis, and Opus's mapping family 1, store each of a WAV's channels, by their count."""


@dataclass
class Declarations:
    claims: list[tuple[str, str]] = field(default_factory=list)
    """Each convention that the file names and the words for where it does, the surest first."""
    tracks: np.ndarray | None = None
    """A matrix that picks the microphone's channels from among the recorder's others."""
    to_acn: np.ndarray | None = None
    """A matrix from the stored channels to ACN order, with any head-locked pair last."""
    orders: dict[str, list[int]] = field(default_factory=dict)
    """By convention, where the tracks' names put its first four channels among those picked."""
    loudspeakers: bool = False
    """Whether it has a loudspeaker layout, as every FLAC file does by default."""
    mask: bool = False
    """Whether that layout was written out, in a WAV's channel mask or a CAF's layout."""
    from_vorbis: np.ndarray | None = None
    """A matrix that undoes Vorbis order, if its codec stores channels in that order."""
    by_libsndfile: bool = False
    """Whether libsndfile encoded it, which leaves channels in the order given."""
    text: str = ""
    """Its bext and iXML chunks."""

    def value(self, key: str) -> str:
        """What follows `key=` in a recorder's text."""
        found = re.search(rf"{key} *=([^;\r\n\0<]*)", self.text, re.IGNORECASE)
        return found[1].strip() if found else ""


def declarations(source: SplitFile) -> Declarations:
    found = Declarations()
    file, channels = source.files[0], source.shape[1]
    with file.path.open("rb") as opened:
        chunks = ChunkFile(opened)
        texts = [chunks.body(chunks.find(name)) for name in (b"bext", b"iXML")]
        found.text = b"\n".join(texts).decode("latin-1")
        if len(source.files) == 1:
            _read_header(found, chunks, file)
        found.by_libsndfile = b"=libsndfile" in chunks.body(Chunk(b"", 0, 512))
    found.from_vorbis = _from_vorbis(source)
    if file.media and len(source.files) == 1:
        _read_media(found, file)
    found.claims += [
        (key, "its recorder's notes say so") for key in _named(found.value("Rec Mode"))
    ]
    if len(source.files) == 1:
        _read_track_names(found, channels)
    elif source.marked_by == "capsule":
        found.claims.append(("a-format", "its parts are named after the capsules"))
    elif source.marked_by == "letter" and channels in FUMA_LAYOUTS:
        # The letters give the order of the channels, but not their normalisation.
        if channels in channel_counts("ambix"):
            found.to_acn = letters_to_acn(channels)[:, :channels]
        else:
            found.claims.append(("fuma", "its parts are named after FuMa's channels"))
    if suffix := {".amb": "fuma", ".ambix": "ambix"}.get(file.path.suffix.lower()):
        found.claims.append((suffix, "its extension says so"))
    named = list(_named(source.stem))
    if len({"ambix", "n3d", "fuma"}.intersection(named)) < 2:  # "fuma_to_ambix" settles nothing
        found.claims += [(key, "its name says so") for key in named]
    return found


def _from_vorbis(source: SplitFile) -> np.ndarray | None:
    order: list[int] = []
    for file in source.files:
        with file.path.open("rb") as opened:
            page = opened.read(64)
        family_1 = page.partition(b"OpusHead")[2][10:11] == b"\1"
        # FFmpeg restores the order by itself.
        moved = page.startswith(b"OggS") and (family_1 or b"\1vorbis" in page) and not file.media
        places = (moved and _VORBIS_ORDERS.get(file.shape[1])) or range(file.shape[1])
        order += [len(order) + place for place in places]
    return None if order == sorted(order) else np.eye(len(order))[:, order]


def _named(text: str) -> Iterator[str]:
    """The conventions that `text` names in whole words. "FuMaNorm" has one, "fumarole" none."""
    text = re.sub("(FuMa|AmbiX)", r" \1 ", text)
    for key, words in _WORDS.items():
        if re.search(rf"(?<![a-z])({words})(?![a-z])", text, re.IGNORECASE):
            yield key


def _read_header(found: Declarations, chunks: ChunkFile, file: AudioFile) -> None:
    description = chunks.body(chunks.find(b"fmt "))
    if description[:2] == b"\xfe\xff":
        found.loudspeakers = found.mask = any(description[20:24])
        if description[28:40] == _B_FORMAT_GUID:
            found.claims.append(("fuma", "its header has the B-format GUID"))
    if layout := chunks.body(chunks.find(b"chan")):
        # Core Audio's tags for discrete channels, ACN/SN3D, ACN/N3D and an unknown layout.
        found.mask = int.from_bytes(layout[:2]) not in (147, 190, 191, 0xFFFF)
        found.loudspeakers = found.mask
        if key := {190: "ambix", 191: "n3d"}.get(int.from_bytes(layout[:2])):
            found.claims.append((key, "its channel layout says so"))
    if chunks.magic in (b"fLaC", b"OggS"):
        # Their channels are loudspeakers' unless an Opus mapping family says otherwise.
        family = chunks.body(Chunk(b"", 0, 64)).partition(b"OpusHead")[2][10:11]
        _read_opus_family(found, family[0] if family else 1)
    for chunk in chunks.chunks:
        if chunk.name == b"uuid" and (body := chunks.body(chunk))[:16] in _AMBIX_UUIDS:
            found.to_acn = _adaptor(body[16:], file)
            found.claims.insert(0, ("ambix", "it has an extended AmbiX adaptor matrix"))


def _adaptor(body: bytes, file: AudioFile) -> np.ndarray:
    """The matrix of an extended AmbiX file. Its size shows in which byte order it was written."""
    channels = file.shape[1]
    for order in "><":
        rows, columns = struct.unpack(f"{order}II", body[:8].ljust(8))
        sized = 0 < columns <= channels and len(body) >= 8 + 4 * rows * columns
        if sized and rows in channel_counts("ambix"):
            stored = np.frombuffer(body, f"{order}f4", rows * columns, 8).reshape(rows, columns)
            if np.isfinite(stored).all():
                pair = 2 * (channels - columns == 2)
                adaptor = np.zeros((channels, rows + pair))
                adaptor[:columns, :rows] = stored.T
                adaptor[channels - pair :, rows:] = np.eye(pair)
                return adaptor
    raise InputError(
        f"{file.path} has an AmbiX adaptor matrix that is damaged or above seventh order; "
        "export it again as basic AmbiX."
    )


def _read_opus_family(found: Declarations, family: int) -> None:
    found.loudspeakers = family == 1
    if family in (2, 3):
        found.claims.append(("ambix", f"its Opus mapping family is {family}"))


def _read_media(found: Declarations, file: AudioFile) -> None:
    assert file.media
    channels = file.shape[1]
    found.loudspeakers = bool(re.match(r"\d+\.\d|hexagonal", file.media.layout))
    if file.media.opus_family:
        _read_opus_family(found, file.media.opus_family)
    entry = b"".join(mp4_sample_entries(file.path)[file.media.number :][:1])
    box = entry.partition(b"SA3D")[2]
    if len(box) >= 12 + 4 * channels and box[6:8] == b"\0\0":  # ACN and SN3D, the only ones defined
        found.claims.append(("ambix", "it has an SA3D box"))
        channel_map = np.frombuffer(box, ">u4", channels, 12)
        if sorted(channel_map) == list(range(channels)):
            # The specification's example with head-locked stereo reads the map the other way.
            moves = np.eye(channels)[channel_map]
            found.to_acn = moves.T if channels in channel_counts("ambix") else moves


def _read_track_names(found: Declarations, channels: int) -> None:
    names = re.findall(r"TRK\d+=([^\r\n\0|;<]*)", found.text)
    listed = re.findall(r"<TRACK>(.*?)</TRACK>", found.text, re.DOTALL)
    if len(listed) == channels:
        if "<FUNCTION>ACN" in listed[0]:
            found.claims.append(("ambix", "its iXML track list says so"))
        places = [re.findall(r"<INTERLEAVE_INDEX>\s*(\d{1,3})\s*<", track) for track in listed]
        if all(places):
            listed = [listed[i] for i in np.argsort([int(p[0]) for p in places], kind="stable")]
        names = ["".join(re.findall("<NAME>(.*?)</NAME>", track)) for track in listed]
    names = [name.strip().upper() for name in names[:channels]]
    for first in range(len(names) - 3 if len(names) == channels else 0):
        four = names[first : first + 4]
        if not (orders := _orders(four)):
            continue
        usual = [key for key, order in orders.items() if order == sorted(order)]
        key = (usual or list(orders))[0]
        higher_orders = first == 0 and channels >= 9 and channels in channel_counts("ambix")
        # The usual names may be a recorder's defaults, so they do not overrule a surer marker.
        if not (usual and (found.claims or higher_orders)) and found.to_acn is None:
            found.orders = orders
        found.claims.append((key, f"{NAMED_TRACKS} {' '.join(four)}"))
        if channels > 4 and not higher_orders and (first, channels) != (0, 6):
            found.tracks = np.eye(channels)[:, first : first + 4]
        return


def _orders(names: list[str]) -> dict[str, list[int]]:
    """Where each channel is among four names, for each convention that they are the names of."""
    letters = [sorted(name) for name in names]  # makers write both FLU and LFU
    return {
        key: [letters.index(sorted(label)) for label in labels]
        for key, labels in _TRACK_NAMES.items()
        if all(sorted(label) in letters for label in labels)
    }
