"""Crystal's character set."""

from ...pokemon.text import decoder

decode = decoder(
    {
        0x4A: ["PKMN"],
        0x70: ["PO", "Ké", *"“”·…"],
        0xD0: ["'d", "'l", "'m", "'r", "'s", "'t", "'v"],
        0xE9: "&é",
    }
)
