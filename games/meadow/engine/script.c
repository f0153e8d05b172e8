/* What things do when they are spoken to. ../generator/scripts.py writes these programs. */
#include "engine.h"

enum { END, SAY, ASK, IF_FLAG, UNLESS_ITEM, SET, GIVE, TAKE, JOIN, BATTLE, HEAL, TRADE, CHEST };

static const u8 *after_text(const u8 *next) {
    while (*next++) {}
    return next;
}

/* A test is followed by the length of a block, which runs only if the test passes. */
static const u8 *branch(const u8 *next, u8 passed) {
    return next + 2 + (passed ? 0 : *(const u16 *)next);
}

void run_script(u8 index) {
    const Thing *thing = &area.things[index];
    const u8 *next = area.data + thing->script;
    state.speaker = index;
    heading = thing->name;
    for (;;) {
        u8 operation = *next++, operand = *next;
        switch (operation) {
        case SAY: say((const char *)next); next = after_text(next); break;
        case ASK: operand = ask((const char *)next); next = branch(after_text(next), !operand); break;
        case IF_FLAG: next = branch(next + 1, state.flags[operand]); break;
        case UNLESS_ITEM: next = branch(next + 1, !state.bag[operand]); break;
        case SET: state.flags[operand] = 1; draw_sprites(); next++; break;
        case GIVE: add_item(operand); tell("You got the @!", rules.items[operand].name, 0); next++; break;
        case TAKE: state.bag[operand]--; next++; break;
        case JOIN:
            create(&state.party[state.party_count], operand, next[1]);
            state.party_count++;
            next += 2;
            break;
        case BATTLE: if (!fight(TRAINER_BATTLE, thing->goods)) return; break;
        case HEAL:
            fade_out();
            heal_party();
            refuge = state.here;
            fade_in();
            break;
        case TRADE: run_shop(thing->goods); break;
        case CHEST: run_chest(); break;
        default: return;
        }
    }
}
