/* The screen, the buttons and the banks. Nothing here may call the C library, which may be banked out. */
#include "engine.h"

__sfr __at(0x00) JOYPAD;
__sfr __at(0x40) LCDC;
__sfr __at(0x41) STAT;
__sfr __at(0x42) SCY;
__sfr __at(0x43) SCX;
__sfr __at(0x45) LYC;
__sfr __at(0x47) BGP;
__sfr __at(0x48) OBP0;
__sfr __at(0x4A) WY;
__sfr __at(0x4B) WX;
__sfr __at(0xFF) IE;
#define BANK (*(volatile u8 *)0x2000)
#define VIDEO_BUSY (STAT & 2)
#define SHOW_FIELD 0xE7
#define SHOW_PANEL 0xED

__at(0xC000) u8 sprites[160];
__at(0xC100) State state;
__at(0xC400) Rules rules;
__at(0xCC00) Area area;

volatile u8 held, pressed;
u8 scroll_x, scroll_y, window_top, panel_shown, sprites_changed;
static volatile u8 frame_done;
static u16 luck;

void on_vblank(void) {
    u8 down;
    if (sprites_changed) {
        ((void (*)(void))0xFF80)();
        sprites_changed = 0;
        if (!panel_shown) SCX = scroll_x, SCY = scroll_y;
    }
    if (panel_shown) LCDC = SHOW_PANEL, SCX = 0, SCY = PANEL * 8;
    else LCDC = SHOW_FIELD;
    WY = window_top;
    LYC = window_top;
    /* The lines take a moment to settle, so each is read twice. */
    JOYPAD = 0x20;
    down = JOYPAD;
    down = JOYPAD & 15;
    JOYPAD = 0x10;
    (void)JOYPAD;
    down = ~(down | JOYPAD << 4);
    pressed |= down & ~held;
    held = down;
    frame_done = 1;
}

void next_frame(void) {
    frame_done = 0;
    while (!frame_done) __asm__("halt\n nop");
}

void pause(u8 frames) {
    while (frames--) next_frame();
}

/* Waits for a new press of one of the buttons. How long that takes stirs the luck. */
u8 await(u8 prompt, u8 buttons) {
    pressed = 0;
    state.prompt = prompt;
    while (!(pressed & buttons)) next_frame(), random();
    state.prompt = BUSY;
    return pressed & buttons;
}

/* An interrupt between the test and the write could make the write come too late, and be lost. */
void poke(u8 *video, u8 value) {
    for (;;) {
        __asm__("di");
        if (!VIDEO_BUSY) break;
        __asm__("ei");
    }
    *video = value;
    __asm__("ei");
}

void load(void *to, const Span *span) {
    u8 *next = to;
    const u8 *from = (const u8 *)span->address, *end = from + span->size;
    BANK = span->bank;
    if ((u16)to >= 0xC000) while (from != end) *next++ = *from++;
    else while (from != end) poke(next++, *from++);
    BANK = 1;
}

static void set_brightness(u8 step) {
    static const u8 background[] = {0x00, 0x40, 0x90, 0xE4}, people[] = {0x00, 0x40, 0x90, 0xE0};
    BGP = background[step];
    OBP0 = people[step];
    pause(2);
}

void fade_out(void) {
    for (u8 step = 3; step--;) set_brightness(step);
}

void fade_in(void) {
    for (u8 step = 1; step < 4; step++) set_brightness(step);
}

u8 random(void) {
    luck ^= luck << 7;
    luck ^= luck >> 9;
    luck ^= luck << 8;
    return luck;
}

void power_on(void) {
    static const Span rules_span = {2, 0x4000, sizeof(Rules)};
    BGP = 0;
    OBP0 = 0;
    WX = 7;
    STAT = 0x40;
    IE = 0;
    luck = 1;
    load(&rules, &rules_span);
    load((u8 *)0x8000, &rules.sprites);
    load((u8 *)0x9000, &rules.font);
    IE = 3;
}
