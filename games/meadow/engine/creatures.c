/* Stats, growth and medicine. ../rulebook.py has the same formulas. */
#include "engine.h"

const char *name_of(const Creature *creature) {
    return rules.species[creature->species].name;
}

static u8 stat(u8 base, u8 level) {
    return (u16)base * level / 50 + 5;
}

static u16 experience_at(u8 level) {
    return (u16)level * level / 2 * level;
}

static void set_level(Creature *creature, u8 level) {
    const Species *species = &rules.species[creature->species];
    u8 wounds = creature->max_hp - creature->hp;
    creature->level = level;
    creature->max_hp = stat(species->hp, level) + level + 8;
    creature->hp = creature->max_hp - wounds;
    creature->attack = stat(species->attack, level);
    creature->defense = stat(species->defense, level);
    creature->speed = stat(species->speed, level);
}

static void set_move(Creature *creature, u8 slot, u8 move) {
    creature->pp[slot] = move ? rules.moves[move].pp : 0;
    creature->moves[slot] = move;
}

/* It knows the last four moves that it would have learned. */
void create(Creature *creature, u8 species, u8 level) {
    const Species *kind = &rules.species[species];
    u8 learned = 0, next;
    creature->species = species;
    creature->hp = creature->max_hp;
    set_level(creature, level);
    creature->experience = experience_at(level);
    while (learned < 6 && kind->learn_levels[learned] <= level) learned++;
    next = learned > 4 ? learned - 4 : 0;
    for (u8 slot = 0; slot < 4; slot++, next++)
        set_move(creature, slot, next < learned ? kind->learn_moves[next] : 0);
}

void copy_creature(Creature *to, const Creature *from) {
    for (u8 at = 0; at < sizeof(Creature); at++) ((u8 *)to)[at] = ((const u8 *)from)[at];
}

void heal_party(void) {
    for (Creature *member = state.party; member != state.party + state.party_count; member++) {
        member->hp = member->max_hp;
        for (u8 slot = 0; slot < 4; slot++) set_move(member, slot, member->moves[slot]);
    }
}

u8 first_conscious(void) {
    for (u8 member = 0; member < state.party_count; member++)
        if (state.party[member].hp) return member;
    return NONE;
}

u8 knows(const Creature *creature, u8 move) {
    for (u8 slot = 0; slot < 4; slot++)
        if (creature->moves[slot] == move) return 1;
    return 0;
}

static u8 choose_move_to_forget(const Creature *pupil, u8 move) {
    for (;;) {
        u8 slot;
        open_panel("FORGET WHICH MOVE?");
        start_menu();
        for (slot = 0; slot < 4; slot++) print_move(PANEL + 2 + add_entry(slot), pupil->moves[slot], pupil->pp[slot]);
        print(2, PANEL + 2 + add_entry(NONE), "None of them");
        print(1, PANEL + 8, "New:");
        print_move(PANEL + 9, move, rules.moves[move].pp);
        show("@ can learn &, but knows four moves.", name_of(pupil), rules.moves[move].name);
        slot = choose(FORGET, 1, PANEL + 2, 1);
        if (slot == NONE || rules.moves[pupil->moves[slot]].effect != CUT) return slot;
        say("That move is too useful to forget.");
    }
}

/* Returns whether the move was learned. */
u8 teach(u8 member, u8 move) {
    Creature *pupil = &state.party[member];
    u8 slot = 0;
    if (knows(pupil, move)) return 0;
    state.pupil = member;
    state.lesson = move;
    while (slot < 4 && pupil->moves[slot]) slot++;
    if (slot == 4) slot = choose_move_to_forget(pupil, move);
    if (slot == NONE) return 0;
    set_move(pupil, slot, move);
    tell("@ learned &!", name_of(pupil), rules.moves[move].name);
    return 1;
}

void gain_experience(u8 member, u16 amount) {
    Creature *winner = &state.party[member];
    const Species *species = &rules.species[winner->species];
    if (winner->level == MAX_LEVEL) return;
    winner->experience += amount;
    number = amount;
    tell("@ gained # EXP.", species->name, 0);
    while (winner->level < MAX_LEVEL && winner->experience >= experience_at(winner->level + 1)) {
        set_level(winner, winner->level + 1);
        number = winner->level;
        tell("@ grew to level #!", species->name, 0);
        for (u8 lesson = 0; lesson < 6; lesson++)
            if (species->learn_levels[lesson] == winner->level) teach(member, species->learn_moves[lesson]);
    }
}

/* Returns whether the item was used up. */
u8 give_medicine(u8 item, u8 member) {
    Creature *patient = &state.party[member];
    const Item *medicine = &rules.items[item];
    u8 gain = patient->max_hp - patient->hp;
    if (medicine->role == REVIVES) gain = patient->hp ? 0 : gain / 2;
    else if (!patient->hp) gain = 0;
    else if (gain > medicine->amount) gain = medicine->amount;
    if (!gain) {
        say("It would do no good.");
        return 0;
    }
    patient->hp += gain;
    state.bag[item]--;
    number = gain;
    tell("@ got # HP back.", name_of(patient), 0);
    return 1;
}
