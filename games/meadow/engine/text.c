/* The text box, the panel and the cursor. */
#include "engine.h"

#define LINE 18
#define LINES 3

const char *heading; /* who speaks */
u16 number;          /* what # stands for in a message */

void put(u8 x, u8 y, u8 tile) {
    poke(TEXT_MAP + ((u16)y << 5) + x, tile);
}

static void fill_row(u8 y, u8 left, u8 middle, u8 right) {
    u8 *cell = TEXT_MAP + ((u16)y << 5);
    poke(cell, left);
    for (u8 x = LINE; x; x--) poke(++cell, middle);
    poke(cell + 1, right);
}

void print(u8 x, u8 y, const char *text) {
    while (*text) put(x++, y, *text++);
}

void print_number(u8 last_x, u8 y, u16 value, u8 width) {
    put(last_x, y, '0' + value % 10);
    while (--width) {
        value /= 10;
        put(--last_x, y, value ? '0' + value % 10 : ' ');
    }
}

void open_box(void) {
    fill_row(0, CORNERS, RULE, CORNERS + 1);
    if (heading) print(1, 0, heading);
    for (u8 y = 1; y < 5; y++) fill_row(y, SIDE, ' ', SIDE);
    fill_row(5, CORNERS + 2, RULE, CORNERS + 3);
    window_top = 96;
}

/* The box's first row stays on screen, with the name of the area. */
void close_box(void) {
    heading = 0;
    panel_shown = 0;
    sprites_changed = 1;
    window_top = 136;
    fill_row(0, ' ', ' ', ' ');
    print(1, 0, area.name);
}

void open_panel(const char *title) {
    for (u8 y = PANEL; y < PANEL + 12; y++) fill_row(y, ' ', ' ', ' ');
    if (title) {
        fill_row(PANEL, RULE, RULE, RULE);
        print(1, PANEL, title);
    }
    panel_shown = 1;
}

static char *append(char *end, const char *text) {
    while (*text) *end++ = *text++;
    return end;
}

static char *append_number(char *end, u16 value) {
    if (value > 9) end = append_number(end, value / 10);
    *end = '0' + value % 10;
    return end + 1;
}

static void compose(const char *text, const char *first, const char *second) {
    char *end = state.message;
    for (; *text; text++) {
        if (*text == '@') end = append(end, first);
        else if (*text == '&') end = append(end, second);
        else if (*text == '#') end = append_number(end, number);
        else *end++ = *text;
    }
    *end = 0;
    state.message_count++;
}

static void turn_page(void) {
    put(LINE, 4, MORE);
    await(TEXT, PAD_A | PAD_B);
    put(LINE, 4, ' ');
}

/* Types a message, with `first` for @ and `second` for &, and leaves its last page up. */
void show(const char *text, const char *first, const char *second) {
    u8 x = 0, y = 0;
    compose(text, first, second);
    open_box();
    for (text = state.message; *text;) {
        u8 length = 0;
        while (text[length] > ' ') length++;
        if (x + length > LINE) x = 0, y++;
        if (y == LINES) turn_page(), open_box(), y = 0;
        while (length--) put(++x, y + 1, *text++), next_frame();
        if (*text) text++, x++;
    }
}

void tell(const char *text, const char *first, const char *second) {
    show(text, first, second);
    turn_page();
}

void say(const char *text) {
    tell(text, 0, 0);
}

void start_menu(void) {
    state.entry_count = state.cursor = 0;
}

/* Returns the entry's place. */
u8 add_entry(u8 entry) {
    state.entries[state.entry_count] = entry;
    return state.entry_count++;
}

/* Moves a cursor over entries that are already drawn. Returns the chosen one, or NONE for B. */
u8 choose(u8 prompt, u8 x, u8 y, u8 columns) {
    state.columns = columns;
    for (;;) {
        u8 at = state.cursor, buttons;
        u8 cursor_x = columns == 2 && at & 1 ? x + 9 : x, cursor_y = y + (columns == 2 ? at & ~1 : at);
        put(cursor_x, cursor_y, ARROW);
        buttons = await(prompt, (u8)~PAD_START);
        put(cursor_x, cursor_y, ' ');
        if (buttons & PAD_B) return NONE;
        if (buttons & PAD_A) return state.entry_count ? state.entries[at] : NONE;
        if (buttons & PAD_UP) at -= columns;
        else if (buttons & PAD_DOWN) at += columns;
        else if (columns == 2 && buttons & PAD_LEFT) at &= ~1;
        else if (columns == 2 && buttons & PAD_RIGHT) at |= 1;
        if (at < state.entry_count) state.cursor = at;
    }
}

/* A menu of up to four words in the box, each ended by a slash. */
u8 choose_word(u8 prompt, const char *words) {
    open_box();
    start_menu();
    for (; *words; words++) {
        u8 at = add_entry(state.entry_count), x = at & 1 ? 11 : 2;
        while (*words != '/') put(x++, 2 + (at & 2), *words++);
    }
    return choose(prompt, 1, 2, 2);
}

u8 ask(const char *text) {
    show(text, 0, 0);
    start_menu();
    add_entry(0);
    add_entry(1);
    print(3, 4, "YES      NO");
    return choose(QUESTION, 2, 4, 2) == 0;
}
