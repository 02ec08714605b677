"""What the single and the vector environment share: options, resets, observations and `info`."""

import difflib
from collections.abc import Mapping, Sized
from typing import Any

import numpy as np
from gymnasium import spaces

from seldcore.errors import InputError
from seldcore.navigation.episodes import Episodes
from seldcore.navigation.games.registry import with_game
from seldcore.navigation.hearing import LOUDEST, Hearing
from seldcore.navigation.layouts import PLACES, LayoutSampler
from seldcore.navigation.loops import load_loop, load_loops
from seldcore.navigation.settings import Rules, Senses, chosen_settings
from seldcore.navigation.world import World, WorldState
from seldcore.simulation.room_files import ROOM_OPTIONS, make_room

OPTIONS = ("room", "sounds", "game", *PLACES, *ROOM_OPTIONS, *Rules.declared(), *Senses().values())
MAX_OBSERVED_SAMPLES = 2**29


class RandomEpisodes(Episodes):
    """Episodes whose layouts and sounds are drawn at random, under the environment's options."""

    hearing: Hearing

    def __init__(self, copies: int, render_mode: str | None, options: Mapping[str, Any]) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode cannot be {render_mode!r}; give 'rgb_array' or None.")
        _require_known(options, OPTIONS)
        self.options = {name: value for name, value in options.items() if value is not None}
        """As they were given."""
        given = with_game(options)
        if isinstance(given.get("dense_reward"), bool):
            given["dense_reward"] = float(given["dense_reward"])
        if isinstance(given.get("source_positions"), Sized):
            given.setdefault("n_sources", len(given["source_positions"]))
        room = make_room(given.get("room"), **{k: given[k] for k in given if k in ROOM_OPTIONS})
        rules, self.senses = chosen_settings(Rules, given), chosen_settings(Senses, given)
        self._places = {name: given[name] for name in PLACES if name in given}
        super().__init__(world := World(room, rules, copies), game := given["game"])
        self._sampler = LayoutSampler(room, rules, **self._places, fair=game.is_fair)
        rate = self.senses.sample_rate
        loops = load_loops(given.get("sounds"), rate)
        drawn = [name for name in loops if name not in game.own_sounds] or list(loops)
        if game.cue_s and len(drawn) < min(rules.n_sources, 2):
            raise InputError("A cue cannot tell sources of one sound apart; give more sounds.")
        self.sound_names = (*drawn, *game.own_sounds)
        own = [load_loop(name, rate) for name in game.own_sounds]
        self.hearing = Hearing(world, self.senses, [*(loops[name] for name in drawn), *own])
        self.all_copies = np.arange(copies)
        self._layouts: list[WorldState | None] = [None] * copies
        signals = copies * (rules.n_sources if self.senses.separate_sources else 1)
        if signals * self.hearing.channels * self.senses.frames > MAX_OBSERVED_SAMPLES:
            raise InputError("One step would hold over 2 GB of sound; use fewer or shorter ones.")

    @property
    def observation_space(self) -> spaces.Space:
        sound = spaces.Box(-LOUDEST, LOUDEST, (self.hearing.channels, self.senses.frames))
        parts: dict[str, spaces.Space] = {"sound": sound}
        if self.game.cue_s:
            parts["cue"] = spaces.Box(-LOUDEST, LOUDEST, self.hearing.cues.shape[1:])
        if self.senses.observe_pose:
            plan = self.world.room.plan
            low, high = np.array([[*plan.min(axis=0), 0], [*plan.max(axis=0), 360]], np.float32)
            parts["pose"] = spaces.Box(low, high)
        return spaces.Dict(list(parts.items())) if len(parts) > 1 else sound

    def reset(
        self,
        copy: int,
        rng: np.random.Generator,
        reseeded: bool = False,
        places: Mapping[str, Any] | None = None,
    ) -> None:
        """Start an episode. `places` holds any of `PLACES`, for this episode alone."""
        world, sampler, layout = self.world, self._sampler, self._layouts[copy]
        if layout is None or reseeded or not world.rules.fixed_layout:
            layout = self._layouts[copy] = sampler.draw(rng)
        if places:
            _require_known(places, PLACES)
            given = {**self._places, **places}
            sampler = LayoutSampler(world.room, world.rules, **given, fair=self.game.is_fair)
            layout = sampler.draw(rng)
        world.place(copy, layout)

        own = len(self.game.own_sounds)
        sources, sounds = world.rules.n_sources - own, len(self.sound_names) - own
        in_order = sources == sounds and (sampler.sources_given or world.rules.fixed_layout)
        order = np.arange(sounds) if in_order else rng.permutation(sounds)
        playing, shares = order[np.arange(sources) % sounds], rng.random(world.rules.n_sources)
        if own:
            playing = np.append(sounds + np.arange(own), playing)
        # The seed takes no draw of its own, so the layouts are the same whatever else is random.
        self.begin(copy, int(shares[0] * 2**53))
        if self.game.cue_s and sounds < sources:  # the cued sound must be one source's alone
            playing[own:] = order[1:][np.arange(sources) % (sounds - 1)]
            playing[self.game.cued_sources(world)[copy]] = order[0]
        self.hearing.start(world, copy, playing, shares)

    def observe(self, copies: np.ndarray) -> tuple[Any, dict[str, np.ndarray]]:
        """The next observations of these copies, and their `info` as arrays with a row each."""
        world = self.world
        observations, signals = self.hearing.observe(world, copies)
        info = {
            "position": world.position.take(copies, axis=0),
            "heading_deg": world.heading_deg[copies],
            "source_positions": world.sources.take(copies, axis=0),
            "sounding": world.sounding.take(copies, axis=0),
            "sound_indices": self.hearing.playing.take(copies, axis=0),
            "sources": np.empty(len(copies), object),
            "calling": world.calling.take(copies, axis=0),
            "won": self.won[copies],
            "lost": world.lost[copies],
        }
        for name in self.game.state_fields:
            info.setdefault(name, world.game_state[name][copies])
        # Lists, because Gymnasium's own vector wrappers cannot stack arrays that differ in length.
        rows = zip(info["source_positions"].tolist(), info["sounding"].tolist(), strict=True)
        for row, (places, sounding) in enumerate(rows):
            info["sources"][row] = [place for place, on in zip(places, sounding, strict=True) if on]
        if self.senses.separate_sources:
            info["source_signals"] = signals
        return observations, info


def info_of(info: dict[str, np.ndarray], row: int) -> dict[str, Any]:
    """One copy's `info`, in which the outcome is a plain bool."""
    own = {key: rows[row] for key, rows in info.items()}
    own["won"], own["lost"] = bool(own["won"]), bool(own["lost"])
    return own


def _require_known(options: Mapping[str, Any], known: tuple[str, ...]) -> None:
    for name in options:
        if name not in known:
            similar = ", ".join(difflib.get_close_matches(name, known, cutoff=0))
            raise InputError(f"{name!r} is not an option of OtoWorld; the nearest are {similar}.")
