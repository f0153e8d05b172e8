/* Battles. ../rulebook.py has the same formulas. */
#include "engine.h"

#define PICTURE_TILES 36
#define BAR_TILES 8

enum { FIGHT, TEAM, BAG, RUN };
enum { UNDECIDED, TURN_SPENT, ATTACK, OVER };

static Creature *mine, *foe;
static u8 chosen_slot;

void load_picture(u8 slot, u8 picture) {
    load(SCENERY_TILES + (u16)slot * (PICTURE_TILES * 16), &rules.pictures[picture]);
}

/* The slot NONE wipes a picture away. */
void draw_picture(u8 slot, u8 x, u8 y, u8 width) {
    u8 tile = FIRST_SCENERY + slot * PICTURE_TILES, column = 0;
    for (u8 left = PICTURE_TILES; left; left--) {
        put(x + column, y, slot == NONE ? ' ' : tile++);
        if (++column == width) column = 0, y++;
    }
}

static void draw_creature(const Creature *creature, u8 visible) {
    if (creature == foe) draw_picture(visible ? 0 : NONE, 13, PANEL, 6);
    else draw_picture(visible ? 1 : NONE, 1, PANEL + 6, 6);
}

static void draw_gauge(const Creature *creature) {
    u8 x = creature == foe ? 1 : 8, y = creature == foe ? PANEL + 1 : PANEL + 7;
    u8 pixels = ((u16)creature->hp * (BAR_TILES * 8) + creature->max_hp - 1) / creature->max_hp;
    print(x, y, name_of(creature));
    put(x + 8, y, 'L');
    print_number(x + 10, y, creature->level, 2);
    print(x, y + 1, "HP");
    for (u8 tile = 0; tile < BAR_TILES; tile++) {
        u8 filled = pixels > 8 ? 8 : pixels;
        put(x + 3 + tile, y + 1, BAR + filled);
        pixels -= filled;
    }
    print(x, y + 2, rules.type_names[rules.species[creature->species].type]);
    if (creature == mine) print_number(18, y + 2, creature->hp, 3);
}

static void draw_scene(void) {
    open_panel(0);
    draw_gauge(foe);
    draw_creature(foe, foe->hp);
    draw_gauge(mine);
    draw_creature(mine, mine->hp);
}

static void send_out(u8 member) {
    state.active = member;
    mine = &state.party[member];
    load_picture(1, mine->species);
    draw_scene();
    tell("Go, @!", name_of(mine), 0);
}

static u16 damage(const Creature *user, const Creature *target, const Move *move, u8 halves) {
    u16 amount = (u16)(user->level * 2 / 5 + 2) * move->power / 10 * user->attack / target->defense / 5 + 2;
    if (move->type == rules.species[user->species].type) amount += amount / 2;
    return amount * halves / 2;
}

static void strike(Creature *user, Creature *target, u8 slot) {
    const Move *move = &rules.moves[slot == NONE ? 0 : user->moves[slot]];
    u8 halves = rules.chart[move->type][rules.species[target->species].type], critical;
    u16 amount = damage(user, target, move, halves);
    if (slot != NONE) user->pp[slot]--;
    tell(user == foe ? "Foe @ used &!" : "@ used &!", name_of(user), move->name);
    if (((u16)random() * 100 >> 8) >= move->accuracy) {
        say("It missed!");
        return;
    }
    critical = random() < 16;
    if (critical) amount += amount / 2;
    amount = amount * (13 + (random() & 3)) / 16;
    if (!amount) amount = 1;
    if (amount > target->hp) amount = target->hp;
    for (u8 blink = 0; blink < 4; blink++) draw_creature(target, blink & 1), pause(3);
    target->hp -= amount;
    draw_gauge(target);
    if (move->effect == DRAIN) {
        amount = user->hp + amount / 2;
        user->hp = amount > user->max_hp ? user->max_hp : amount;
        draw_gauge(user);
    }
    if (critical) say("A lucky hit!");
    if (halves != 2) say(halves > 2 ? "It hit a weak spot!" : "It barely hurt.");
    if (target->hp) return;
    draw_creature(target, 0);
    tell(target == foe ? "Foe @ fainted!" : "@ fainted!", name_of(target), 0);
}

static u8 has_pp(const Creature *creature) {
    return creature->pp[0] | creature->pp[1] | creature->pp[2] | creature->pp[3];
}

static u8 choose_attack(void) {
    chosen_slot = NONE;
    if (!has_pp(mine)) return ATTACK;
    open_box();
    start_menu();
    for (u8 slot = 0; slot < 4 && mine->moves[slot]; slot++)
        print_move(1 + add_entry(slot), mine->moves[slot], mine->pp[slot]);
    chosen_slot = choose(MOVE_MENU, 1, 1, 1);
    if (chosen_slot == NONE) return UNDECIDED;
    if (mine->pp[chosen_slot]) return ATTACK;
    say("That move has no PP left.");
    return UNDECIDED;
}

static u8 switch_member(u8 prompt) {
    u8 member = choose_member(prompt, "Send out whom?");
    if (member == NONE) return UNDECIDED;
    if (member == state.active || !state.party[member].hp) {
        say("That one cannot go out.");
        return UNDECIDED;
    }
    send_out(member);
    return TURN_SPENT;
}

static u8 throw_net(u8 item) {
    u16 whole = (u16)foe->max_hp * 3, chance = (whole - 2 * foe->hp) * 16 / whole * rules.items[item].amount / 16;
    draw_scene();
    if (state.battle != WILD_BATTLE || state.party_count + state.store_count == PARTY_SIZE + STORE_SIZE) {
        say(state.battle == WILD_BATTLE ? "You have no room for it." : "That one has a keeper!");
        return UNDECIDED;
    }
    state.bag[item]--;
    draw_creature(foe, 0);
    tell("You threw a @!", rules.items[item].name, 0);
    if (random() >= chance) {
        draw_creature(foe, 1);
        say("It wriggled free!");
        return TURN_SPENT;
    }
    if (state.party_count < PARTY_SIZE) {
        copy_creature(&state.party[state.party_count], foe);
        state.party_count++;
        tell("@ joined your team!", name_of(foe), 0);
    } else {
        copy_creature(&state.store[state.store_count], foe);
        state.store_count++;
        tell("@ will wait for you at the inn.", name_of(foe), 0);
    }
    return OVER;
}

static u8 use_bag(void) {
    u8 item = choose_item(), member;
    if (item == NONE) return UNDECIDED;
    if (rules.items[item].role == CAPTURES) return throw_net(item);
    if (rules.items[item].role > CAPTURES) {
        say("This is not the time for that.");
        return UNDECIDED;
    }
    member = choose_member(PARTY_MENU, "Use it on whom?");
    return member != NONE && give_medicine(item, member) ? TURN_SPENT : UNDECIDED;
}

static u8 flee(void) {
    if (state.battle != WILD_BATTLE) {
        say("There is no running from a match!");
        return UNDECIDED;
    }
    if (mine->speed >= foe->speed || random() < 160) {
        say("You got away.");
        return OVER;
    }
    say("It cut you off!");
    return TURN_SPENT;
}

static u8 choose_action(void) {
    u8 action = UNDECIDED;
    while (action == UNDECIDED) {
        u8 command = choose_word(COMMAND, "FIGHT/TEAM/BAG/RUN/");
        if (command == FIGHT) action = choose_attack();
        if (command == RUN) action = flee();
        if (command == TEAM || command == BAG) {
            action = command == TEAM ? switch_member(PARTY_MENU) : use_bag();
            if (action != OVER) draw_scene();
        }
    }
    return action;
}

static u16 haste(const Creature *creature, u8 slot) {
    return creature->speed + (slot != NONE && rules.moves[creature->moves[slot]].effect == FIRST ? 256 : 0);
}

static void play_turn(u8 attacking) {
    u8 foe_slot = NONE;
    if (has_pp(foe)) do foe_slot = random() & 3; while (!foe->pp[foe_slot]);
    if (attacking && haste(mine, chosen_slot) >= haste(foe, foe_slot)) {
        strike(mine, foe, chosen_slot);
        attacking = 0;
    }
    if (foe->hp) strike(foe, mine, foe_slot);
    if (attacking && mine->hp) strike(mine, foe, chosen_slot);
}

static void meet_foe(u8 index) {
    state.foe = index;
    foe = &state.foes[index];
    load_picture(0, foe->species);
    draw_scene();
}

static void announce_foe(void) {
    if (state.battle == WILD_BATTLE) tell("A wild @ leaps out!", name_of(foe), 0);
    else tell("@ sends out &!", area.things[state.speaker].name, name_of(foe));
}

/* Returns 0 if the whole team fainted. */
static u8 play_battle(void) {
    for (;;) {
        u8 action = choose_action();
        if (action == OVER) return 1;
        play_turn(action == ATTACK);
        if (!foe->hp) {
            u16 amount = (u16)rules.species[foe->species].experience * foe->level / 7;
            gain_experience(state.active, state.battle == WILD_BATTLE ? amount : amount + amount / 2);
            if (state.foe + 1 == state.foe_count) return 1;
            meet_foe(state.foe + 1);
            announce_foe();
        } else if (!mine->hp) {
            if (first_conscious() == NONE) return 0;
            while (switch_member(REPLACE) == UNDECIDED) {}
        }
    }
}

/* `foes` holds species and levels in turn. Returns 0 after a blackout. */
u8 fight(u8 kind, const u8 *foes) {
    const char *speaker_name = heading;
    u8 survived;
    heading = 0;
    for (state.foe_count = 0; state.foe_count < MAX_FOES && *foes != NONE; foes += 2)
        create(&state.foes[state.foe_count++], foes[0], foes[1]);
    state.active = first_conscious();
    mine = &state.party[state.active];
    state.battle = kind;
    fade_out();
    load_picture(1, mine->species);
    meet_foe(0);
    open_box();
    fade_in();
    announce_foe();
    survived = play_battle();
    if (!survived) say("Your whole team has fainted. All goes dark...");
    else if (kind == TRAINER_BATTLE) {
        number = (u16)foe->level * 20;
        earn(number);
        say("You won # coins!");
    }
    fade_out();
    state.battle = NO_BATTLE;
    load(SCENERY_TILES, &rules.terrain);
    if (survived) return_to_field(), heading = speaker_name;
    else black_out();
    return survived;
}
