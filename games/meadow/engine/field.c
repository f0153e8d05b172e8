/* The overworld, and the main loop. */
#include "engine.h"

#define REACH 5 /* cells on each side of the player that are kept drawn */
#define FLIPPED 0x20
#define STUMP 0 /* the terrain that a cut bramble leaves */
#define STARTING_MONEY 300

static const i8 step_x[] = {0, 0, -1, 1}, step_y[] = {-1, 1, 0, 0};

Place refuge;             /* where a blackout ends */
static u8 lag, hop;       /* pixels by which the player is drawn behind, and above, its cell */
static u8 stroller, stroller_lag;
static u8 *next_sprite;

static u8 clamp(u8 value, u8 size) {
    return value < size ? value : value & 0x80 ? 0 : size - 1;
}

/* Without a border tile the edges are drawn on and on, so that a road out is seen to lead somewhere. */
static u8 *cell(u8 x, u8 y) {
    if (x >= area.width || y >= area.height) {
        if (area.border != NONE) return &area.border;
        x = clamp(x, area.width);
        y = clamp(y, area.height);
    }
    return area.data + (u16)y * area.width + x;
}

static u8 role(u8 x, u8 y) {
    return rules.roles[*cell(x, y)];
}

static u8 thing_at(u8 x, u8 y) {
    const Actor *actor = state.actors;
    for (u8 index = 0; index < area.thing_count; index++, actor++)
        if (actor->x == x && actor->y == y && !state.flags[area.things[index].gone_flag]) return index;
    return NONE;
}

static u8 is_open(u8 x, u8 y) {
    u8 ground = role(x, y);
    return (ground == FLOOR || ground == GRASS) && thing_at(x, y) == NONE;
}

static void draw_cell(u8 x, u8 y) {
    u8 *corner = FIELD_MAP + ((u16)(y & 15) << 6) + (u8)((x & 15) << 1), tile = FIRST_SCENERY + (*cell(x, y) << 2);
    poke(corner, tile);
    poke(corner + 1, tile + 1);
    poke(corner + 32, tile + 2);
    poke(corner + 33, tile + 3);
}

/* The row or column at this distance in front of the player. */
static void draw_line(u8 facing, i8 distance) {
    u8 x = state.here.x + step_x[facing] * distance, y = state.here.y + step_y[facing] * distance;
    for (i8 along = -REACH; along <= REACH; along++)
        if (facing < LEFT) draw_cell(x + along, y);
        else draw_cell(x, y + along);
}

static u8 behind(i8 step, u8 pixels) {
    return step > 0 ? -pixels : step ? pixels : 0;
}

static void draw_figure(u8 look, u8 facing, u8 x, u8 y, u8 stride) {
    u8 *sprite = next_sprite, tile = look * 12 + ((facing == RIGHT ? LEFT : facing) << 2);
    u8 flip = facing == RIGHT || (facing < LEFT && stride & 8) ? FLIPPED : 0;
    if (stride & 4) y--;
    *sprite++ = y, *sprite++ = x, *sprite++ = flip ? tile + 2 : tile, *sprite++ = flip;
    *sprite++ = y, *sprite++ = x + 8, *sprite++ = flip ? tile : tile + 2, *sprite++ = flip;
    next_sprite = sprite;
}

void draw_sprites(void) {
    u8 shift_x = behind(step_x[state.facing], lag), shift_y = behind(step_y[state.facing], lag);
    const Actor *actor = state.actors;
    const Thing *thing = area.things;
    const u8 *drawn_before = next_sprite;
    next_sprite = sprites;
    draw_figure(0, state.facing, 80, 70 - hop, lag);
    for (u8 index = 0; index < area.thing_count; index++, actor++, thing++) {
        u8 x = actor->x - state.here.x + 6, y = actor->y - state.here.y + 6, stride = 0;
        if (x > 12 || y > 12 || thing->look == NONE || state.flags[thing->gone_flag]) continue;
        x = (x << 4) - 16 - shift_x;
        y = (y << 4) - 26 - shift_y;
        if (index == stroller) {
            stride = stroller_lag;
            x += behind(step_x[actor->facing], stride);
            y += behind(step_y[actor->facing], stride);
        }
        draw_figure(thing->look, actor->facing, x, y, stride);
    }
    for (u8 *unused = next_sprite; unused < drawn_before; unused += 4) *unused = 0;
    scroll_x = (state.here.x << 4) + shift_x - 72;
    scroll_y = (state.here.y << 4) + shift_y - 56;
    sprites_changed = 1;
}

void return_to_field(void) {
    close_box();
    draw_sprites();
    fade_in();
}

static void enter(const Place *place) {
    state.arrival = *place;
    state.loading = 1;
    state.here = state.arrival;
    load(&area, &rules.areas[state.here.area]);
    for (u8 index = 0; index < area.thing_count; index++)
        state.actors[index] = *(const Actor *)&area.things[index].x;
    state.loading = stroller_lag = 0;
    for (i8 distance = -REACH; distance <= REACH; distance++) draw_line(DOWN, distance);
    return_to_field();
}

void black_out(void) {
    state.speaker = NONE;
    state.money /= 2;
    heal_party();
    enter(&refuge);
    say("You come round in a safe place, with half of your coins gone.");
}

/* One person at a time takes a step, and stays within one of home. Returns whether anyone moved. */
static u8 stroll(void) {
    const Thing *thing;
    Actor *actor;
    u8 facing, x, y;
    if (stroller_lag) {
        stroller_lag -= 2;
        return 1;
    }
    if (random() > 40 || !area.thing_count) return 0;
    if (++stroller >= area.thing_count) stroller = 0;
    thing = &area.things[stroller];
    if (!thing->wanders) return 0;
    actor = &state.actors[stroller];
    actor->facing = facing = random() & 3;
    x = actor->x + step_x[facing];
    y = actor->y + step_y[facing];
    if ((u8)(x - thing->x + 1) < 3 && (u8)(y - thing->y + 1) < 3 && is_open(x, y)
        && (x != state.here.x || y != state.here.y))
        actor->x = x, actor->y = y, stroller_lag = 16;
    return 1;
}

/* Twelve frames a cell. The last of them is left to the caller, so that steps join up. */
static void walk(u8 cells) {
    u8 facing = state.facing;
    state.here.x += step_x[facing] * cells;
    state.here.y += step_y[facing] * cells;
    if (cells == 2) draw_line(facing, REACH - 1);
    draw_line(facing, REACH);
    for (lag = cells << 4;; next_frame()) {
        lag -= (lag & 3) == 2 ? 2 : 1;
        if (cells == 2) hop = (lag < 16 ? lag : 32 - lag) / 2;
        stroll();
        draw_sprites();
        if (!lag) return;
    }
}

static void stand_still(void) {
    state.prompt = BUSY;
    state.speaker = NONE;
    stroller_lag = 0;
    draw_sprites();
}

static u8 take_exit(u8 push) {
    const Exit *exit = area.exits;
    for (u8 left = area.exit_count; left; left--, exit++)
        if (exit->x == state.here.x && exit->y == state.here.y && exit->push == push) {
            stand_still();
            fade_out();
            enter(&exit->to);
            return 1;
        }
    return 0;
}

static u8 sees_player(const Thing *thing) {
    u8 x = thing->x, y = thing->y;
    for (u8 left = thing->sight; left; left--) {
        x += step_x[thing->facing];
        y += step_y[thing->facing];
        if (x == state.here.x && y == state.here.y) return 1;
    }
    return 0;
}

/* A trainer fights; anyone else turns the player back. */
static u8 get_stopped(void) {
    const Thing *thing = area.things;
    for (u8 index = 0; index < area.thing_count; index++, thing++) {
        u8 is_guard;
        if (!thing->sight || state.flags[thing->calm_flag] || !sees_player(thing)) continue;
        is_guard = thing->kind != TRAINER;
        state.actors[index].facing = thing->facing;
        stand_still();
        run_script(index);
        close_box();
        if (is_guard) state.facing ^= 1, walk(1);
        return 1;
    }
    return 0;
}

static void meet_wild_creature(void) {
    u8 slot = random() & 3, foes[3];
    foes[0] = area.wild_species[slot];
    foes[1] = area.wild_levels[slot];
    foes[2] = NONE;
    stand_still();
    fight(WILD_BATTLE, foes);
    close_box();
}

static void try_step(void) {
    u8 facing = state.facing, x = state.here.x + step_x[facing], y = state.here.y + step_y[facing];
    state.prompt = WALKING;
    if (take_exit(facing)) return;
    if (is_open(x, y)) walk(1);
    else if (role(x, y) == LEDGE + facing && is_open(x + step_x[facing], y + step_y[facing])) walk(2);
    else {
        stroll();
        draw_sprites();
        return;
    }
    if (take_exit(NONE) || get_stopped()) return;
    if (role(state.here.x, state.here.y) == GRASS && first_conscious() != NONE && random() < area.encounter_rate)
        meet_wild_creature();
}

static void cut_bramble(u8 x, u8 y) {
    for (u8 member = 0; member < state.party_count; member++)
        for (u8 slot = 0; slot < 4; slot++) {
            const Move *move = &rules.moves[state.party[member].moves[slot]];
            if (move->effect != CUT) continue;
            *cell(x, y) = STUMP;
            draw_cell(x, y);
            tell("@ cleared the way with &!", name_of(&state.party[member]), move->name);
            return;
        }
    say("A thick bramble. With the right move, a creature could cut it.");
}

static void examine(void) {
    u8 facing = state.facing, x = state.here.x + step_x[facing], y = state.here.y + step_y[facing], index;
    stand_still();
    if (role(x, y) == BRAMBLE) cut_bramble(x, y);
    if (role(x, y) == COUNTER) x += step_x[facing], y += step_y[facing];
    index = thing_at(x, y);
    if (index != NONE) {
        state.actors[index].facing = facing ^ 1;
        draw_sprites();
        run_script(index);
    }
    close_box();
}

static void show_title(void) {
    open_panel(0);
    for (u8 slot = 0; slot < 3; slot++) load_picture(slot, slot == 2 ? SPECIES : slot);
    draw_picture(2, 4, PANEL + 1, 12);
    draw_picture(0, 3, PANEL + 5, 6);
    draw_picture(1, 11, PANEL + 5, 6);
    open_box();
    print(4, 2, "PRESS  START");
    print(1, 4, "A:talk  START:menu");
    fade_in();
    await(TITLE, PAD_START | PAD_A);
    fade_out();
}

void main(void) {
    power_on();
    refuge = rules.start;
    state.speaker = NONE;
    state.money = STARTING_MONEY;
    show_title();
    load(SCENERY_TILES, &rules.terrain);
    enter(&rules.start);
    say(rules.prologue);
    close_box();
    for (;;) {
        u8 direction;
        pressed = 0;
        state.prompt = FREE;
        next_frame();
        direction = held & PAD_UP ? UP : held & PAD_DOWN ? DOWN : held & PAD_LEFT ? LEFT : held & PAD_RIGHT ? RIGHT : NONE;
        if (direction != NONE) state.facing = direction;
        if (pressed & PAD_A) examine();
        else if (pressed & PAD_START) stand_still(), run_start_menu(), close_box();
        else if (direction != NONE) try_step();
        else if (stroll()) draw_sprites();
    }
}
