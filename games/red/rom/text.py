"""The character set of Red and Blue."""

from ...pokemon.text import decoder

decode = decoder({0x70: "‘’“”·…", 0xBA: ["é", "'d", "'l", "'s", "'t", "'v"], 0xE4: ["'r", "'m"]})
